/** Runs a Python module inside Pyodide under Node. The one argument is the job of site/toolchain.py. */

import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { HDF5_BINARY, startHdf5 } from "./hdf5.js";
import { LIBRARY, unpack } from "./packs.js";

/** @type {{pyodide: string, packs: string[], mounts: Record<string, string>, argv: string[]}} */
const job = JSON.parse(process.argv[2]);
/** @type {typeof import("pyodide")} */
const { loadPyodide } = await import(pathToFileURL(join(job.pyodide, "pyodide.mjs")).href);

const pyodide = await loadPyodide({
  // Without the columns of each instruction, the bytecode that is compiled here is smaller.
  env: { PYTHONPATH: LIBRARY, PYTHONDONTWRITEBYTECODE: "1", PYTHONNODEBUGRANGES: "1" },
  stdLibURL: job.packs.length ? devNull : undefined,
  async fsInit(files) {
    for (const pack of job.packs) unpack(files, gunzipSync(readFileSync(pack)));
  },
});
if (pyodide.FS.analyzePath(HDF5_BINARY).exists) {
  const script = pathToFileURL(join(job.pyodide, "../h5wasm/dist/esm/hdf5_util.js"));
  await startHdf5(pyodide, (await import(script.href)).default);
}
for (const [inside, outside] of Object.entries(job.mounts)) pyodide.mountNodeFS(inside, outside);
pyodide.FS.chdir(Object.keys(job.mounts)[0]);

const system = pyodide.pyimport("sys");
system.argv = pyodide.toPy(job.argv);
try {
  pyodide.pyimport("runpy").run_module.callKwargs(job.argv[0], { run_name: "__main__" });
} catch (error) {
  const exited = /** @type {{type?: string}} */ (error).type === "SystemExit";
  if (!exited) console.error(String(error));
  process.exitCode = exited ? Number(system.last_exc.code ?? 0) : 1;
}
system.stdout.flush();
