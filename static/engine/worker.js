/** Runs Python. Made from a blob, because only then does the page's content security policy bind it too. */

import { addLazyFile } from "../internals/files.js";
import { startHdf5 } from "../internals/hdf5.js";
import createHdf5 from "../internals/hdf5-script.js";
import { install, isFromPython, startPyodide } from "../internals/loader.js";
import { storedSnapshot, storeSnapshot } from "../internals/snapshot.js";
import { inflate, inflated } from "./inflate.js";

/** @import { Attachments, FromWorker, ToWorker } from "./messages.js" */

const PROGRESS_MILLISECONDS = 50;
/** Past this many bytes in all, files are not copied into Python, which then reads only what it needs of them. */
const MOST_COPIED = 32e6;
/** The largest file that the page reads whole, for a worker that cannot read it in parts. */
const MOST_HANDED_OVER = 1e9;
const FILES = "/files";

/** @type {Map<string, {resolve(content: Uint8Array<ArrayBuffer>): void, reject(error: Error): void}>} */
const awaited = new Map();
/** @type {Set<string>} */
const installed = new Set();
/** @type {import("pyodide").PyodideAPI} */
let pyodide;
/** @type {{start(deferred: string): void, warm_up(): void, answer(...args: unknown[]): string}} */
let bridge;

/** @param {FromWorker} message */
const send = (message) => self.postMessage(message);

/**
 * An asset that the page has sent or will send.
 * @param {string} name
 * @returns {Promise<Uint8Array<ArrayBuffer>>}
 */
const asset = (name) => new Promise((resolve, reject) => awaited.set(name, { resolve, reject }));

/** @param {ToWorker & {type: "start"}} order */
async function start({ deferred, version, snapshot }) {
  send({ type: "running" });
  const interpreter = asset("interpreter");
  const library = asset("library").then(inflated);
  const others = ["numpy", "app"].map(asset);
  const make = snapshot === "make";
  const stored = snapshot === "use" ? await storedSnapshot(version) : undefined;
  // Without a snapshot, Python starts while the other packs are still on their way.
  const early = [library, ...(make || stored ? others.splice(0) : [])];
  const compiled = async () => inflate(await interpreter, "application/wasm");
  pyodide = await startPyodide(compiled, early, fail, { make, stored });
  send({ type: "progress", message: "Loading NumPy", fraction: 0.8 });
  install(pyodide, await Promise.all(others));
  bridge = pyodide.pyimport("bridge");
  if (!stored) await withPacks(() => bridge.start(deferred));
  if (make) {
    bridge.warm_up();
    await storeSnapshot(version, pyodide);
  }
  send({ type: "answer", answer: stored ? "restored" : "" });
}

/**
 * Call Python, and again whenever it has stopped to ask for a pack.
 * @template T
 * @param {() => T} call
 * @returns {Promise<T>}
 */
async function withPacks(call) {
  try {
    return call();
  } catch (error) {
    if (!(isFromPython(error) && error.type === "PackNeeded")) throw error;
    const needed = error.message.trim().split(" ").at(-1) ?? "";
    if (installed.has(needed)) throw error;
    // The spare modules come along, so that the new package's own imports are not interrupted halfway.
    const names = [...new Set([needed, "spare"])].filter((name) => !installed.has(name));
    const packs = Promise.all(names.map(asset));
    for (const name of names) send({ type: "need", name });
    install(pyodide, await packs);
    if (needed === "h5wasm") await startHdf5(pyodide, createHdf5);
    for (const name of names) installed.add(name);
    return withPacks(call);
  }
}

/**
 * A function that reads a part of a file. WebKit lets no worker do so in a page from disk: there the page reads it all.
 * @param {string} name The file's name among the attachments.
 * @param {Blob} file
 */
async function readerOf(name, file) {
  /** @type {(position: number, count: number) => Uint8Array} */
  const read = (position, count) =>
    new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(position, position + count)));
  try {
    read(0, 1);
    return read;
  } catch (error) {
    if (file.size > MOST_HANDED_OVER) {
      // What is so large in a folder is raw voltages, which are never read.
      if (name.includes("/")) return read;
      const advice = "From the one-file build, Safari opens files of up to 1 GB; the hosted page has no such limit.";
      throw new DOMException(`The file cannot be read (${/** @type {Error} */ (error).name}). ${advice}`);
    }
  }
  send({ type: "unreadable", name });
  const bytes = await asset(name);
  return /** @type {typeof read} */ ((position, count) => bytes.subarray(position, position + count));
}

/**
 * Each attachment as text, as bytes, or as the path of a file that stays on disk. A folder's files always stay.
 * @param {Attachments} attachments
 */
async function contentsOf(attachments) {
  const files = Object.values(attachments).filter((value) => value instanceof File);
  const large = files.reduce((sum, file) => sum + file.size, 0) > MOST_COPIED;
  if (files.length) {
    if (pyodide.FS.analyzePath(FILES).exists) pyodide.FS.unmount(FILES);
    pyodide.FS.mkdirTree(FILES);
    pyodide.FS.mount(pyodide.FS.filesystems.MEMFS, {}, FILES);
  }
  const contents = new Map();
  for (const [name, value] of Object.entries(attachments)) {
    if (value instanceof File && (large || value.name.includes("/"))) {
      const path = `${FILES}/${value.name.includes("/") ? "folders" : contents.size}/${value.name}`;
      if (!pyodide.FS.analyzePath(path).exists) addLazyFile(pyodide.FS, path, value.size, await readerOf(name, value));
      contents.set(name, { path });
    } else contents.set(name, value instanceof Blob ? (await readerOf(name, value))(0, value.size) : value);
  }
  return contents;
}

/**
 * @param {string} request
 * @param {Attachments} attachments
 */
async function respond(request, attachments) {
  const contents = await contentsOf(attachments);
  let last = { message: "", time: 0 };
  /** @type {(message: string, fraction?: number) => void} */
  const progress = (message, fraction) => {
    if (message === last.message && performance.now() - last.time < PROGRESS_MILLISECONDS) return;
    last = { message, time: performance.now() };
    send({ type: "progress", message, fraction: fraction ?? null });
  };
  send({ type: "answer", answer: await withPacks(() => bridge.answer(request, contents, progress)) });
}

/**
 * Python outlives its own exceptions, but for a lack of memory, and a file that could not be read. Nothing else is safe.
 * @param {Error} error
 */
function fail(error) {
  const trace = String(error?.message ?? error).trim();
  const fatal = isFromPython(error) ? error.type.endsWith("MemoryError") : !(error instanceof DOMException);
  send({ type: "failure", reason: trace.split("\n").at(-1) ?? "", trace, fatal });
}

self.onmessage = (/** @type {MessageEvent<ToWorker>} */ { data }) => {
  if (data.type === "start") start(data).catch(fail);
  else if (data.type === "request") respond(data.request, data.attachments).catch(fail);
  else {
    if (data.type === "asset") awaited.get(data.name)?.resolve(data.content);
    else awaited.get(data.name)?.reject(new DOMException(data.reason, "NetworkError"));
    awaited.delete(data.name);
  }
};
self.onunhandledrejection = (event) => {
  event.preventDefault();
  fail(event.reason);
};
