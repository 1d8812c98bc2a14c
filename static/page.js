/**
 * The loop of the page: a change by the user, a question to Python, its answer on the screen.
 * @import {Answer, Options} from "./protocol.js"
 * @import {Manner} from "./controls.js"
 * @import {Python} from "./python.js"
 * @import {Input, Workspace} from "./workspace.js"
 */
import { DataBox, sizeOf } from "./data-box.js";
import { button, byId } from "./dom.js";
import { Form } from "./form.js";
import { opening } from "./protocol.js";
import { Result } from "./result.js";
import { showLesson, showProblem, showReading, showView } from "./surroundings.js";
import { isTuned, Tuner } from "./tuner.js";

/** A half-typed number is often a wrong one. */
const TYPING_MILLISECONDS = 200;
/** Browsers limit how often the address may change. */
const ADDRESS_MILLISECONDS = 400;
const INVITATION = "Paste numbers into the box, open a file, or choose an example.";

export class Page {
  #workspace;
  #python;
  /** Counts the user's changes. Only the answer to the last one makes the page ready. */
  #turn = 0;
  /** @type {Manner} */
  #lastManner = "click";
  /** The input of the last answer. @type {Input | undefined} */
  #answered;
  /** What stands around the report, as text to compare. */
  #around = "";
  #sliding = false;
  /** Whether the report on the screen is up to date but for the detail of its roster. */
  #onlyPicked = false;
  /** Whether that report lacks a slow part, which is asked for next. */
  #provisional = false;
  #typingTimer = 0;
  #addressTimer = 0;
  /** @type {(changes: Options, manner: Manner) => void} */
  setOptions = (changes, manner) => {
    this.#workspace.set(changes);
    this.#changed(manner);
  };
  result = new Result(this.setOptions);
  #form = new Form(this.setOptions);
  #tuner = new Tuner(this.setOptions);
  #box = new DataBox({
    enter: (text, files) => this.move(() => this.#workspace.enter(text, files)),
    example: (example) => this.move(() => this.#workspace.openExample(example)),
  });

  /**
   * @param {Workspace} workspace
   * @param {Python} python
   */
  constructor(workspace, python) {
    this.#workspace = workspace;
    this.#python = python;
    this.#box.show(workspace.saved.input);
  }

  /** Shows the answer made at build time, and asks for the same from Python. */
  open() {
    this.#show(opening.answer, "loading");
    this.#analyse();
  }

  /**
   * Makes a change after which the answer on the screen is about something else: other data, or another view.
   * @param {() => void} change
   */
  move(change) {
    change();
    this.#leave();
    this.#changed("click");
  }

  /** @param {string} fragment */
  async follow(fragment) {
    const turn = ++this.#turn;
    clearTimeout(this.#addressTimer);
    const { input, view } = this.#workspace.saved;
    if (document.body.dataset.state !== "loading") document.body.dataset.state = "busy";
    this.#leave();
    showView(new URLSearchParams(fragment).get("view") ?? view);
    try {
      const link = await this.#python.demand("link", { fragment });
      const merelyPasted = this.#workspace.saved.input !== input && this.#workspace.saved.view === view;
      if (turn === this.#turn || merelyPasted) this.move(() => this.#workspace.openLink(link));
    } catch (error) {
      const onward = button("Continue without the link", () => this.move(() => this.#python.revive()));
      if (turn === this.#turn) this.#fail(/** @type {Error} */ (error).message, [onward]);
    }
  }

  #leave() {
    this.result.withdraw();
    document.body.classList.add("stale");
    this.#around = "";
    showProblem("");
    const { view, input } = this.#workspace.saved;
    if (view !== document.body.dataset.view) {
      this.#form.show([]);
      this.#tuner.show(undefined, null);
    }
    showView(view);
    this.#box.show(input);
    byId("undo").hidden = !this.#workspace.replaced;
  }

  /** @param {Manner} manner */
  #changed(manner) {
    this.#turn++;
    this.#onlyPicked &&= manner === "pick";
    document.body.classList.remove("provisional");
    document.body.dataset.state = "busy";
    clearTimeout(this.#typingTimer);
    clearTimeout(this.#addressTimer);
    if (manner === "type") this.#typingTimer = window.setTimeout(() => this.#analyse(), TYPING_MILLISECONDS);
    else if (manner === "click") this.#analyse();
    else if (!this.#sliding) this.#slide();
    this.#lastManner = manner;
  }

  /** A drag outruns Python. Each answer is drawn as it comes, and then the newest position is asked for. */
  async #slide() {
    this.#sliding = true;
    let turn;
    do {
      turn = this.#turn;
      await this.#analyse();
    } while (this.#provisional || (turn !== this.#turn && ["slide", "pick"].includes(this.#lastManner)));
    this.#sliding = false;
  }

  async #analyse() {
    const turn = this.#turn;
    const { input, view } = this.#workspace.saved;
    const bytes = input.text.length;
    if (view !== "learn" && bytes > opening.mostBytes) {
      return this.#fail(
        `The input is ${sizeOf(bytes)}, and the limit is ${sizeOf(opening.mostBytes)}. Open a part of it.`,
      );
    }
    try {
      const [action, hasty] = [this.#onlyPicked ? "detail" : "analyse", !this.#provisional];
      this.#provisional = false;
      /** @type {Answer} */
      const answer = await this.#python.ask(action, { hasty }, "analyse");
      if (answer.detail) {
        if (this.#onlyPicked) this.result.showDetail(answer.detail, turn === this.#turn);
        if (turn !== this.#turn) return;
        this.#showLink(answer.link);
        this.#settle("ready");
      } else if (turn === this.#turn) {
        this.#show(answer, answer.report ? (answer.report.provisional ? "busy" : "ready") : "error");
      } else if (answer.report && this.result.report && this.#lastManner === "slide") {
        this.result.show(answer.report, this.#workspace.settings.options);
      }
    } catch (error) {
      if (turn !== this.#turn) return;
      const again = button("Try again", () => this.move(() => this.#python.revive()));
      this.#fail(/** @type {Error} */ (error).message, [again]);
    }
  }

  /** @type {(answer: Answer, state: string) => void} */
  #show(answer, state) {
    const { view, input } = this.#workspace.saved;
    const { report, error = "", fields = [], link } = answer;
    const unseen = input !== this.#answered;
    this.#answered = input;
    const better = unseen && answer.reading && this.#workspace.betterView(answer.reading.view);
    if (better) return this.move(() => this.#workspace.openView(better, true));
    this.#settle(state);
    const empty = view !== "learn" && !input.example && !this.#workspace.hasOwnData;
    const tuned = view === "learn" ? undefined : fields.find(isTuned);
    const others = fields.filter((field) => field !== tuned);
    // Touching the rest of the page would cost a slider step as much as its figures do.
    const around = JSON.stringify([error, answer.reading, answer.lesson, others]);
    if (around !== this.#around || this.#lastManner !== "slide") {
      showProblem(empty ? INVITATION : error, { calm: empty });
      showLesson(answer, (lesson) => this.move(() => this.#workspace.openLesson(lesson)));
      byId("reading").hidden = empty;
      if (!empty && view !== "learn") showReading(answer, view, (other) => this.openView(other));
      this.#form.show(others);
    }
    this.#around = around;
    this.#tuner.show(empty ? undefined : tuned, report?.slider);
    if (!report) return this.result.withdraw();
    this.result.show(report, this.#workspace.settings.options);
    this.#provisional = Boolean(report.provisional);
    this.#onlyPicked = Boolean(report.roster) && !report.provisional;
    document.body.classList.toggle("provisional", this.#provisional);
    this.#showLink(link);
    if (this.#provisional && !this.#sliding) this.#slide();
  }

  /** @param {string | undefined} link */
  #showLink(link) {
    const { view, input } = this.#workspace.saved;
    byId("link-text").textContent = new URL(`#${link}`, location.href).href;
    // The address follows examples and lessons. Of the user's own work, not even a setting goes into the history.
    const address = input.example || view === "learn" ? `#${link}` : location.href.split("#")[0];
    if (this.#turn) {
      this.#addressTimer = window.setTimeout(
        () => history.replaceState(history.state, "", address),
        ADDRESS_MILLISECONDS,
      );
    }
  }

  /** @param {string} view */
  openView(view) {
    this.move(() => this.#workspace.openView(view));
  }

  /** @type {(message: string, actions?: HTMLElement[]) => void} */
  #fail(message, actions) {
    this.#onlyPicked = false;
    this.result.withdraw();
    this.#around = "";
    showProblem(message, { actions });
    if (this.#answered !== this.#workspace.saved.input) {
      byId("reading").hidden = true;
      this.#tuner.show(undefined, null);
    }
    this.#settle("error");
  }

  /** @param {string} state */
  #settle(state) {
    document.body.dataset.state = state;
    document.body.classList.remove("stale");
  }
}
