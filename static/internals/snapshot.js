/**
 * Python's memory after the app was imported and tried on made-up numbers, from which a later start skips that work.
 * It is made by a worker that never sees any input, and kept among this version's files.
 */
import { LIBRARY } from "./packs.js";

/** The compiled modules that the app loads for a first answer. Pyodide's snapshots know nothing of these. */
const COMPILED = ["numpy/_core/_multiarray_umath", "numpy/linalg/_umath_linalg", "numpy/fft/_pocketfft_umath"];
const ADDRESS = `${location.origin}/python-snapshot`;

/** @typedef {{memory: Uint8Array, layout: string | null}} Snapshot */

/** Where those modules lie, and in which browser. A snapshot fits only the layout that it was made in. */
let layout = "";

/** @param {string} version */
async function cacheOf(version) {
  const name = (await caches.keys()).find((each) => each.endsWith(` ${version}`));
  return name ? caches.open(name) : undefined;
}

/** @type {(version: string) => Promise<Snapshot | undefined>} */
export async function storedSnapshot(version) {
  const stored = await (await cacheOf(version))?.match(ADDRESS);
  return stored && { memory: new Uint8Array(await stored.arrayBuffer()), layout: stored.headers.get("Layout") };
}

/** @type {(version: string, pyodide: import("pyodide").PyodideAPI) => Promise<void>} */
export async function storeSnapshot(version, pyodide) {
  const memory = /** @type {Uint8Array<ArrayBuffer>} */ (pyodide.makeMemorySnapshot());
  await (await cacheOf(version))?.put(ADDRESS, new Response(memory, { headers: { Layout: layout } }));
}

/**
 * Load the compiled modules before Python runs, so that they lie in the same place at every start.
 * @param {any} program Pyodide's Emscripten module.
 * @param {Snapshot} [snapshot] The one to restore, unless one is to be made.
 */
export function prepareForSnapshot(program, snapshot) {
  for (const name of COMPILED) {
    program.loadDynamicLibrary(`${LIBRARY}/${name}.cpython-314-wasm32-emscripten.so`, { nodelete: true }, {});
  }
  layout = `${program._malloc(1)} ${program.wasmTable.length} ${navigator.userAgent}`;
  if (snapshot && snapshot.layout !== layout) throw new Error("The snapshot was made before the browser changed.");
  if (snapshot) program.growMemory(snapshot.memory.length);
  // The objects of JavaScript that Python holds. Pyodide's own list expects its event loop too.
  const { API } = program;
  API.getExpectedKeys = () => [null, API.config.jsglobals, API.public_api, {}];
}
