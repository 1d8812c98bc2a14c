/** Downloads the worker's assets. The page does this for the worker, which itself makes no request at all. */

/**
 * What the build wrote into the page. The one-file build has no version, and each asset's content in place of its URL.
 * @typedef {{size: number} & ({url: string} | {base64: string})} Entry
 * @type {{version: string | null, assets: Record<string, Entry>, deferred: Record<string, string>, pdf: string}}
 */
export const manifest = JSON.parse(document.getElementById("engine-manifest")?.textContent ?? "");

/** The assets that every start needs, in the order that it needs them. */
export const STARTING = ["interpreter", "library", "numpy", "app"];

/** In a sandboxed frame that lacks "allow-same-origin", even the page's own files count as another site's. */
const isWithoutOrigin = window.origin === "null";

/** Absent in the one-file build, and where the browser allows no service worker (plain HTTP, some private windows). */
export const workers = manifest.version && !isWithoutOrigin ? navigator.serviceWorker : undefined;

const STALL_MILLISECONDS = 60_000;
const ADVICE = isWithoutOrigin
  ? "This frame lacks “allow-same-origin”. Open the page in a tab of its own, or put kde-offline.html in the frame"
  : "Check the connection";

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** Keeps each asset once it has arrived, so that a new worker starts without the network. */
export class Assets {
  /** @type {Map<string, Promise<Uint8Array<ArrayBuffer>>>} */
  #downloads = new Map();
  /** @type {Map<string, number>} */
  #received = new Map();
  /** Called whenever more bytes have arrived. */
  onData = () => {};

  /** Bytes of the starting assets: so far, and in all. */
  get progress() {
    const received = STARTING.reduce((sum, name) => sum + (this.#received.get(name) ?? 0), 0);
    return { received, total: STARTING.reduce((sum, name) => sum + manifest.assets[name].size, 0) };
  }

  /**
   * The asset, still compressed. After a failure, the next call tries again.
   * @param {string} name
   */
  get(name) {
    const download =
      this.#downloads.get(name) ??
      this.#download(name).catch((error) => {
        this.#downloads.delete(name);
        throw new Error(`the file "${name}" did not load (${error.message}). ${ADVICE}`);
      });
    this.#downloads.set(name, download);
    return download;
  }

  /** @param {string} name */
  async #download(name) {
    const entry = manifest.assets[name];
    if ("base64" in entry) {
      this.#received.set(name, entry.size);
      return decode(entry.base64);
    }
    const { url, size } = entry;
    const stall = new AbortController();
    const watch = () => setTimeout(() => stall.abort(new Error("no data for a minute")), STALL_MILLISECONDS);
    let watchdog = watch();
    try {
      const response = await fetch(url, { signal: stall.signal, priority: "low" });
      if (!response.ok || !response.body) throw new Error(`HTTP status ${response.status}`);
      const reader = response.body.getReader();
      // Not a Blob, whose bytes travel to another process and back.
      const content = new Uint8Array(size);
      let received = 0;
      for (let part = await reader.read(); !part.done; part = await reader.read()) {
        clearTimeout(watchdog);
        watchdog = watch();
        if (received + part.value.length <= size) content.set(part.value, received);
        received += part.value.length;
        this.#received.set(name, received);
        this.onData();
      }
      if (received !== size) throw new Error(`${received} bytes in place of ${size}`);
      return content;
    } finally {
      clearTimeout(watchdog);
    }
  }
}
