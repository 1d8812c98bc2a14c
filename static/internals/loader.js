/** Starts Pyodide in a worker from our own packs, which its loader does not provide for. */
import { loadPyodide } from "pyodide";
// @ts-expect-error The package declares no types for this file.
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { LIBRARY, unpack } from "./packs.js";
import { prepareForSnapshot } from "./snapshot.js";

/**
 * Told without Pyodide's help, since after a crash every use of it throws.
 * @param {unknown} error
 * @returns {error is import("pyodide/ffi").PythonError}
 */
export const isFromPython = (error) => error instanceof Error && error.name === "PythonError";

/**
 * @param {() => Promise<Response>} interpreter The WebAssembly module.
 * @param {Promise<Uint8Array>[]} packs Inflated: Python's own library, and with a snapshot all that it has imported.
 * @param {(error: Error) => void} fail Hears of a failure to compile the interpreter.
 * @param {{make: boolean, stored?: import("./snapshot.js").Snapshot}} snapshot
 */
export async function startPyodide(interpreter, packs, fail, { make, stored }) {
  // Pyodide's loader fetches the interpreter and a zipped library. Ours comes as packs, so that zip is empty.
  self.fetch = async (url) => (String(url).endsWith(".wasm") ? interpreter() : new Response(""));
  // Module workers do not start from a file on disk. Pyodide refuses any other kind, which it knows by this function.
  Object.assign(self, { importScripts: undefined });
  // When the interpreter cannot be compiled, the loader only warns, and never settles.
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = (...parts) => {
    const instance = instantiate(...parts);
    instance.catch(fail);
    return instance;
  };
  const pyodide = await loadPyodide({
    indexURL: "pyodide://runtime/",
    packageBaseUrl: "pyodide://runtime/",
    lockFileContents: /** @type {import("pyodide").Lockfile} */ ({ info, packages: {} }),
    createPyodideModule(program) {
      const onRuntimeInitialized = () => (make || stored) && prepareForSnapshot(program, stored);
      return createPyodideModule(Object.assign(program, { onRuntimeInitialized }));
    },
    _makeSnapshot: make,
    _loadSnapshot: stored?.memory,
    env: { PYTHONPATH: LIBRARY },
    async fsInit(files) {
      for (const pack of packs) unpack(files, await pack);
    },
  });
  Reflect.deleteProperty(self, "fetch");
  return pyodide;
}

/** @type {(pyodide: import("pyodide").PyodideAPI, packs: Uint8Array[]) => void} */
export function install(pyodide, packs) {
  for (const pack of packs) unpack(pyodide.FS, pack);
  pyodide.pyimport("sys").path_importer_cache.clear(); // Python remembers what each folder held
}
