/**
 * Questions to Python about the current input, with their progress and the Stop button.
 * @import {Input, Workspace} from "./workspace.js"
 */
import { byId } from "./dom.js";
import { Engine } from "./engine/index.js";

/** Work that ends sooner than this shows no progress, which would only flicker. */
const PATIENCE_MILLISECONDS = 400;

const status = byId("status");
const bar = byId("progress", HTMLProgressElement);
const stop = byId("stop");

/** @type {(message: string, fraction?: number | null) => void} No fraction: no bar. Null: a bar without an end. */
function announce(message, fraction) {
  if (!message && !status.textContent) return;
  status.textContent = message;
  bar.hidden = fraction === undefined;
  if (typeof fraction === "number") bar.value = fraction;
  else bar.removeAttribute("value");
}

export class Python {
  #workspace;
  #state = "loading";
  /** The input that the worker holds. @type {Input | undefined} */
  #sent;
  #open = 0;
  #timer = 0;
  /** @type {[string, number | null]} */
  #stage = ["Working", null];
  #engine = new Engine({
    onStatus: ({ state, message, fraction }) => {
      this.#state = state;
      if (state === "ready") this.#showWork();
      else announce(message, state === "loading" ? fraction : undefined);
    },
    onRestart: () => this.#forget(),
  });

  /** @param {Workspace} workspace */
  constructor(workspace) {
    this.#workspace = workspace;
    stop.onclick = () => this.#engine.stop();
  }

  /**
   * Sends a request with the settings as they are when Python is free. Rejects with an EngineError.
   * @param {string} action
   * @param {object} [details]
   * @param {string} [channel] A question supersedes earlier ones on its channel.
   * @returns {Promise<any>}
   */
  async ask(action, details = {}, channel = action) {
    if (this.#open++ === 0) this.#timer = window.setTimeout(() => this.#loseTimer(), PATIENCE_MILLISECONDS);
    try {
      return await this.#engine.request(() => ({ action, ...this.#workspace.settings, ...details }), {
        channel,
        attachments: () => (["link", "beside"].includes(action) ? {} : this.#unsent()),
        onProgress: (message, fraction) => {
          this.#stage = [message, fraction];
          this.#showWork();
        },
      });
    } catch (error) {
      if (/** @type {{kind?: string}} */ (error).kind === "failed") this.#forget();
      throw error;
    } finally {
      if (--this.#open === 0) {
        this.#stage = ["Working", null];
        this.#loseTimer();
      }
    }
  }

  /**
   * As `ask`, but an answer that reports bad input rejects too.
   * @type {(action: string, details: object, channel?: string) => Promise<any>}
   */
  async demand(action, details, channel) {
    const answer = await this.ask(action, details, channel);
    if (answer.error) throw new Error(answer.error);
    return answer;
  }

  /** Starts Python again if it could not start. */
  revive() {
    if (this.#state === "failed") this.#engine.restart();
  }

  #forget() {
    this.#sent = undefined;
  }

  /** @returns {Record<string, string | File>} */
  #unsent() {
    const { input, view } = this.#workspace.saved;
    if (input === this.#sent || view === "learn") return {};
    this.#sent = input;
    const files = input.files.map((file, index) => [`file:${index}:${file.name}`, file]);
    return { text: input.text, ...Object.fromEntries(files) };
  }

  #loseTimer() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#showWork();
  }

  #showWork() {
    const long = this.#open > 0 && !this.#timer && this.#state === "ready";
    stop.hidden = !long;
    document.body.classList.toggle("waiting", long);
    if (long) announce(`${this.#stage[0]}…`, this.#stage[1]);
    else if (this.#state === "ready") announce("");
  }
}
