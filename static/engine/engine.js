/** Gives Python one request at a time, drops stale ones, and replaces a worker that is stuck or has crashed. */

import { firstPython } from "./launch.js";
import { EngineError, Python } from "./python.js";

/** @import { Attachments } from "./messages.js" */
/** @import { ProgressListener } from "./python.js" */
/** @typedef {{state: "loading" | "ready" | "failed", message: string, fraction: number | null}} Status */
/** @typedef {"stopped" | "crashed" | "superseded" | "retry"} RestartReason */
/**
 * @typedef {object} RequestOptions
 * @property {Attachments | (() => Attachments)} [attachments] text and files, which do not pass through JSON
 * @property {string} [channel] a request supersedes earlier ones on its channel
 * @property {ProgressListener} [onProgress]
 */
/** @typedef {RequestOptions & {request: unknown, resolve(answer: any): void, reject(error: unknown): void}} Job */

/** A superseded job may go on for as long as the last start took, which a new worker would cost again, and at least this. */
const STALE_MILLISECONDS = 2000;

/** @type {<T>(value: T | (() => T)) => T} */
const evaluate = (value) => (value instanceof Function ? value() : value);

export class Engine {
  /** Counts the workers started. What was sent to an earlier one is gone. */
  generation = 0;
  #listeners;
  #assets = firstPython.assets;
  #python = firstPython;
  /** @type {Status} */
  #status = { state: "loading", message: "", fraction: null };
  /** @type {Map<string, Job>} */
  #waiting = new Map();
  /** @type {Job | undefined} */
  #running;
  /** Set while the running job is superseded. */
  #staleTimer = 0;

  /** @param {{onStatus?(status: Status): void, onRestart?(reason: RestartReason): void}} [listeners] */
  constructor(listeners = {}) {
    this.#listeners = listeners;
    this.#assets.onData = () => this.#reportDownload();
    this.#start();
  }

  /**
   * The answer of `app.handle`. Rejects with an EngineError.
   * @param {unknown} request JSON data; this and the attachments may be functions, called when Python is free
   * @param {RequestOptions} [options]
   * @returns {Promise<any>}
   */
  request(request, { channel = "main", ...options } = {}) {
    return new Promise((resolve, reject) => {
      if (this.#status.state === "failed") throw new EngineError("failed", this.#status.message);
      const superseded = new EngineError("superseded", "A newer request took this one's place.");
      this.#waiting.get(channel)?.reject(superseded);
      this.#waiting.set(channel, { ...options, request, channel, resolve, reject });
      if (this.#running?.channel === channel && !this.#staleTimer) {
        this.#running.reject(superseded);
        const patience = Math.max(STALE_MILLISECONDS, this.#python.startMilliseconds);
        this.#staleTimer = window.setTimeout(() => this.restart("superseded"), patience);
      }
      this.#next();
    });
  }

  /** End the running job and drop the waiting ones. */
  stop() {
    this.#dropWaiting(new EngineError("stopped", "Stopped."));
    if (this.#running) this.restart("stopped");
  }

  /**
   * Replace the worker. Waiting jobs go to the new one.
   * @param {RestartReason} [reason]
   */
  restart(reason = "retry") {
    this.#running?.reject(new EngineError("stopped", "Stopped."));
    this.#finish();
    this.#python.end();
    this.#python = new Python(this.#assets);
    this.#start();
    this.#listeners.onRestart?.(reason);
  }

  /** @returns {Promise<void>} */
  async #start() {
    this.generation += 1;
    this.#status = { state: "loading", message: "", fraction: null };
    queueMicrotask(() => this.#reportDownload());
    const python = this.#python;
    python.onStage = (message, fraction) => this.#report({ state: "loading", message, fraction });
    const error = await python.started;
    if (python !== this.#python) return;
    if (error) {
      python.end();
      if (python.snapshot === "use") {
        this.#python = new Python(this.#assets, "none");
        return this.#start();
      }
      const message = `Python could not start: ${error.message}.`;
      this.#report({ state: "failed", message, fraction: null });
      this.#dropWaiting(new EngineError("failed", message));
      return;
    }
    this.#report({ state: "ready", message: "Ready", fraction: 1 });
    this.#next();
  }

  async #next() {
    const [entry] = this.#waiting;
    if (!entry || this.#running || this.#status.state !== "ready") return;
    const [channel, job] = entry;
    this.#waiting.delete(channel);
    this.#running = job;
    try {
      const answer = await this.#python.call(evaluate(job.request), evaluate(job.attachments) ?? {}, (...progress) => {
        if (!this.#staleTimer) job.onProgress?.(...progress);
      });
      if (!this.#staleTimer) job.resolve(JSON.parse(answer));
    } catch (error) {
      const { kind, message: reason } = /** @type {EngineError} */ (error);
      if (kind === "crashed") {
        const advice = "It was restarted, and your input is kept. Try fewer values or a lighter method.";
        job.reject(new EngineError("crashed", `Python crashed or ran out of memory (${reason}). ${advice}`));
        return this.restart("crashed");
      }
      job.reject(new EngineError("failed", `The analysis failed: ${reason}`));
    }
    this.#finish();
    this.#next();
  }

  #finish() {
    clearTimeout(this.#staleTimer);
    this.#staleTimer = 0;
    this.#running = undefined;
  }

  /** @param {EngineError} error */
  #dropWaiting(error) {
    for (const job of this.#waiting.values()) job.reject(error);
    this.#waiting.clear();
  }

  #reportDownload() {
    if (this.#status.state !== "loading") return;
    const { received, total } = this.#assets.progress;
    const sizes = `${(received / 1e6).toFixed(1)} of ${(total / 1e6).toFixed(1)} MB`;
    const done = received === total;
    const message = done ? "Starting Python" : `Loading Python: ${sizes}`;
    if (message !== this.#status.message) {
      // The download is the first half of the bar; the worker reports the rest.
      this.#report({ state: "loading", message, fraction: received / total / 2 });
    }
  }

  /** @param {Status} status */
  #report(status) {
    this.#status = status;
    this.#listeners.onStatus?.(status);
  }
}
