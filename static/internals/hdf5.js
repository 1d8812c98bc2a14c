/** Gives Python the module `h5wasm`, for kde_core/reading/hdf5/page.py. It calls the layer below h5wasm's classes. */

import { addLazyFile } from "./files.js";
import { LIBRARY } from "./packs.js";

const PATH = "/data/file.h5";
/** The compiled library, as kde_core/site/h5wasm.py packs it. */
export const HDF5_BINARY = `${LIBRARY}/h5wasm.wasm`;

/**
 * @param {import("pyodide").PyodideAPI} pyodide
 * @param {(options: object) => Promise<any>} createModule h5wasm's Emscripten program.
 */
export async function startHdf5(pyodide, createModule) {
  /** HDF5 prints its errors and goes on. Its other handler throws, and so leaves the file open. @type {string[]} */
  const printed = [];
  const h5 = await createModule({
    noInitialRun: true,
    wasmBinary: pyodide.FS.readFile(HDF5_BINARY),
    printErr: (/** @type {string} */ line) => printed.push(line),
  });

  /** @type {(name: string, ...parts: unknown[]) => any} */
  function call(name, ...parts) {
    printed.length = 0;
    const result = h5[name](...parts);
    const cause = printed.findLast((line) => line.includes("(): "));
    if (printed.length) throw new Error(cause?.split("(): ")[1] ?? printed[0]);
    return result;
  }

  /**
   * What HDF5 writes into its memory: as bytes, or as strings if it wrote pointers to them.
   * @param {{size: number, vlen: boolean}} about
   * @param {number} count
   * @param {(pointer: bigint) => void} fill
   */
  function fetched({ size, vlen }, count, fill) {
    const pointer = size * count < h5.MAXIMUM_MEMORY ? h5._malloc(size * count) : 0;
    if (!pointer) throw new Error("a data set is too large");
    try {
      fill(BigInt(pointer));
      const bytes = h5.HEAPU8.slice(pointer, pointer + size * count);
      if (!vlen) return bytes;
      return Array.from(new Uint32Array(bytes.buffer), (text) => [h5.UTF8ToString(text), h5._free(text)][0]);
    } finally {
      h5._free(pointer);
    }
  }

  /** @type {(size: number, read: (position: number, count: number) => Uint8Array) => object} */
  function open(size, read) {
    if (h5.FS.analyzePath(PATH).exists) h5.FS.unlink(PATH);
    addLazyFile(h5.FS, PATH, Number(size), read);
    const file = call("open", PATH, h5.H5F_ACC_RDONLY, false, -1, -1);
    /** @type {(name: string, path: string, ...parts: unknown[]) => any} */
    const ask = (name, path, ...parts) => call(name, file, path, ...parts);
    /** @type {Record<string, (path: string, name: string) => unknown>} */
    const questions = {
      names: (path) => ask("get_names", path, false),
      describe(path) {
        // A link to another file is an error to HDF5, but only a member that is not there to us.
        const type = h5.get_type(file, path);
        return type === h5.H5G_DATASET ? ask("get_dataset_metadata", path) : type === h5.H5G_GROUP ? {} : null;
      },
      describeAttribute: (path, name) =>
        ask("get_attribute_names", path).includes(name) ? ask("get_attribute_metadata", path, name) : null,
      filters: (path) => ask("get_dataset_filters", path).map((/** @type {{id: number}} */ { id }) => id),
      addresses: (path) =>
        ask("get_names", path, false).map((/** @type {string} */ name) => {
          const bytes = Uint8Array.from(ask("create_object_reference", `${path}/${name}`));
          return [Number(new BigUint64Array(bytes.buffer)[0]), `${path}/${name}`];
        }),
    };
    return {
      /** @type {(question: string, path: string, name: string) => string} */
      answer: (question, path, name) => JSON.stringify(questions[question](path, name)),
      /** @type {(path: string, name: string) => unknown} */
      attribute(path, name) {
        const about = ask("get_attribute_metadata", path, name);
        return fetched(about, about.total_size, (pointer) => ask("get_attribute_data", path, name, pointer));
      },
      /** All of a data set, or `count` rows from `start`. @type {(path: string, start?: number, count?: number) => unknown} */
      rows(path, start = 0, count = 0) {
        const about = ask("get_dataset_metadata", path);
        /** @type {number[]} */
        const shape = count ? about.shape.with(0, count) : about.shape;
        const slab = [shape, shape.map((_, axis) => (axis ? 0 : start)), shape.map(() => 1)];
        const parts = slab.map((part) => (count ? part.map(BigInt) : null));
        const total = shape.reduce((product, length) => product * length, 1);
        return fetched(about, total, (pointer) => ask("get_dataset_data", path, ...parts, pointer));
      },
      close: () => h5.close_file(file),
    };
  }

  pyodide.registerJsModule("h5wasm", { open });
}
