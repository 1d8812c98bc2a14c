/** One Python process in a worker, from its start to its end. */

import { manifest, STARTING, workers } from "./assets.js";
import { inflated, URGENT } from "./inflate.js";

/** @import { Assets } from "./assets.js" */
/** @import { Attachments, FromWorker, SnapshotUse, ToWorker } from "./messages.js" */
/** @typedef {(message: string, fraction: number | null) => void} ProgressListener */

const START_MILLISECONDS = 90_000;

/** Why a request has no answer. The message is written for users. */
export class EngineError extends Error {
  /**
   * @param {"superseded" | "stopped" | "crashed" | "failed"} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

export class Python {
  /** @type {Worker | undefined} */
  #worker;
  /** Settles when the worker runs and has been given all that it needs to start. @type {Promise<unknown> | undefined} */
  supplied;
  /** Whether it started from a snapshot. */
  restored = false;
  /** How long the start took, without its downloads. */
  startMilliseconds = 0;
  /** Hears of the stages of the start. @type {ProgressListener} */
  onStage = () => {};
  /**
   * Whoever waits for the worker now: first for its start, then for each answer.
   * @type {{resolve(answer: string): void, reject(error: Error): void, onProgress?: ProgressListener} | undefined}
   */
  #waiting;
  /** Those of the last call. @type {Attachments} */
  #attachments = {};

  /**
   * @param {Assets} assets
   * @param {SnapshotUse} [snapshot] One is kept only where a service worker keeps the app.
   */
  constructor(assets, snapshot = workers?.controller ? "use" : "none") {
    this.assets = assets;
    this.snapshot = snapshot;
    /** Resolves when Python is ready for a call, or with the reason why it will never be. */
    this.started = this.#start().catch((/** @type {Error} */ error) => error);
  }

  async #start() {
    let watchdog = 0;
    let downloaded = 0;
    try {
      const manner = await new Promise((resolve, reject) => {
        this.#waiting = { resolve, reject, onProgress: (...stage) => this.onStage(...stage) };
        const downloads = Promise.all(STARTING.map((name) => this.assets.get(name)));
        this.supplied = Promise.all([this.#spawn(), downloads]).catch(reject);
        downloads.then(() => {
          downloaded = performance.now();
          const silent = () => reject(new Error("it gave no sign of life. The device may be short of memory"));
          watchdog = window.setTimeout(silent, START_MILLISECONDS);
        }, reject);
      });
      this.restored = manner === "restored";
      this.startMilliseconds = performance.now() - downloaded;
    } finally {
      clearTimeout(watchdog);
    }
  }

  /**
   * The answer to one request, as JSON. Only one call may run at a time.
   * @param {unknown} request
   * @param {Attachments} attachments
   * @param {ProgressListener} onProgress
   * @returns {Promise<string>}
   */
  call(request, attachments, onProgress) {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject, onProgress };
      this.#attachments = attachments;
      this.#send({ type: "request", request: JSON.stringify(request), attachments });
    });
  }

  /** End the process at once, whatever it is doing. What waited for it never settles. */
  end() {
    this.#waiting = undefined;
    this.#worker?.terminate();
  }

  async #spawn() {
    // The build puts the worker's text before this script: fetching it would leave it waiting behind the first drawing.
    const url = URL.createObjectURL(new Blob([Reflect.get(globalThis, "workerSource")], { type: "text/javascript" }));
    this.#worker = new Worker(url);
    this.#worker.onmessage = (event) => this.#receive(event.data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      const reason = event.message || "the browser ended the worker";
      this.#receive({ type: "failure", reason, trace: reason, fatal: true });
    };
    const deferred = JSON.stringify(manifest.deferred);
    this.#send({ type: "start", deferred, version: manifest.version ?? "", snapshot: this.snapshot });
    for (const name of STARTING) this.#supply(name);
    await new Promise((resolve) => {
      for (const sign of ["message", "error"]) this.#worker?.addEventListener(sign, resolve, { once: true });
    });
    URL.revokeObjectURL(url);
  }

  /** @param {string} name */
  async #supply(name) {
    try {
      const asset = await this.assets.get(name);
      if (URGENT.includes(name)) return this.#send({ type: "asset", name, content: asset });
      await this.supplied;
      const content = await inflated(asset);
      this.#worker?.postMessage({ type: "asset", name, content }, [content.buffer]);
    } catch (error) {
      this.#send({ type: "missing", name, reason: /** @type {Error} */ (error).message });
    }
  }

  /** @param {string} name An attachment that the worker cannot read by itself. */
  async #supplyFile(name) {
    try {
      const file = /** @type {Blob} */ (this.#attachments[name]);
      const content = new Uint8Array(await file.arrayBuffer());
      this.#worker?.postMessage({ type: "asset", name, content }, [content.buffer]);
    } catch (error) {
      this.#send({ type: "missing", name, reason: /** @type {Error} */ (error).message });
    }
  }

  /** @param {ToWorker} message */
  #send(message) {
    this.#worker?.postMessage(message);
  }

  /** @param {FromWorker} message */
  #receive(message) {
    const waiting = this.#waiting;
    if (!waiting) return;
    if (message.type === "need") {
      waiting.onProgress?.("Loading a library for its first use", null);
      this.#supply(message.name);
    } else if (message.type === "unreadable") this.#supplyFile(message.name);
    else if (message.type === "progress") waiting.onProgress?.(message.message, message.fraction);
    else if (message.type === "failure") {
      console.error(message.trace);
      waiting.reject(new EngineError(message.fatal ? "crashed" : "failed", message.reason));
    } else if (message.type === "answer") waiting.resolve(message.answer);
  }
}
