/**
 * The loop of the page: a change by the user, a question to Python, its answer on the screen.
 * @import {Answer, Options} from "./protocol.js"
 * @import {Manner} from "./controls.js"
 * @import {Python} from "./python.js"
 * @import {Input, Workspace} from "./workspace.js"
 */
import { Address } from "./address.js";
import { release } from "./controls.js";
import { DataBox, sizeOf } from "./data-box.js";
import { button, byId } from "./dom.js";
import { Form } from "./form.js";
import { GroupLooks } from "./groups.js";
import { opening } from "./protocol.js";
import { Result } from "./result.js";
import { showLesson, showNotice, showProblem, showReading, showView } from "./surroundings.js";
import { isTuned, Tuner } from "./tuner.js";
import { OFFERS } from "./workspace.js";

/** A half-typed number is often a wrong one. */
const TYPING_MILLISECONDS = 200;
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
  /** The input that the notice on dropped files is about. @type {Input | undefined} */
  #noticed;
  /** Every input that has had one. @type {WeakSet<Input>} */
  #seen = new WeakSet();
  /** What stands around the report, as text to compare. */
  #around = "";
  #sliding = false;
  /** Whether the report on the screen is up to date but for the detail of its table of units. */
  #onlyPicked = false;
  /** Whether that report lacks a slow part, which is asked for next. */
  #provisional = false;
  #typingTimer = 0;
  #address = new Address();
  /** @type {(changes: Options, manner: Manner) => void} */
  setOptions = (changes, manner) => {
    this.#workspace.set(changes, manner !== "click");
    this.#changed(manner);
  };
  result = new Result(this.setOptions);
  #form = new Form(this.setOptions);
  #tuner = new Tuner(this.setOptions);
  #groups = new GroupLooks(this.setOptions, () => this.#workspace.settings.options);
  #box = new DataBox({
    enter: (text, files) => this.move(() => this.#workspace.enter(text, files)),
    drop: (files) => this.#drop(files),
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
    this.#address.enter(this.#workspace.settings);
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

  /** @param {"undo" | "redo"} way */
  travel(way) {
    if (!this.#workspace.history.steps[way].length) return;
    release();
    this.move(() => this.#workspace.travel(way));
  }

  /** @param {string} fragment */
  async follow(fragment) {
    const turn = ++this.#turn;
    this.#address.hold();
    const { input, view } = this.#workspace.saved;
    if (document.body.dataset.state !== "loading") document.body.dataset.state = "busy";
    this.#leave();
    showView(new URLSearchParams(fragment).get("view") ?? view);
    try {
      const link = await this.#python.demand("link", { fragment });
      const merelyPasted = this.#workspace.saved.input !== input && this.#workspace.saved.view === view;
      if (turn !== this.#turn && !merelyPasted) return;
      this.move(() => this.#workspace.openLink(link));
      showNotice(link.notice);
    } catch (error) {
      const again = button("Try again", () => {
        this.#python.revive();
        this.follow(fragment);
      });
      const onward = button("Continue without the link", () => this.move(() => this.#python.revive()));
      const { message, kind } = /** @type {Error & {kind?: string}} */ (error);
      // Only the engine's errors have a kind. A link that Python refused would be refused again.
      if (turn === this.#turn) this.#fail(message, kind ? [again, onward] : [onward]);
    }
  }

  /** Events or tracking join an open recording, and other files replace it. @param {File[]} files */
  async #drop(files) {
    const { input, view } = this.#workspace.saved;
    const replace = () => this.move(() => this.#workspace.enter("", files));
    if (!this.#workspace.hasOwnData || !(view in OFFERS)) return replace();
    document.body.dataset.state = "busy";
    const names = files.map(({ name }) => name);
    const held = input.files.length ? input.files : [new File([input.text], "pasted spikes.txt")];
    const kept = held.filter(({ name }) => !names.includes(name));
    const join = () => this.move(() => this.#workspace.enter("", [...kept, ...files]));
    const { beside } = await this.#python.ask("beside", { names }).catch(() => ({ beside: false }));
    (beside ? join : replace)();
    if (beside) showNotice("The files were added to the recording.", button("Open them alone", replace));
    else showNotice("The files took the place of the recording.", button("Add them to it", join));
    this.#noticed = this.#workspace.saved.input;
  }

  #leave() {
    if (this.#noticed && this.#noticed !== this.#workspace.saved.input) {
      showNotice();
      this.#noticed = undefined;
    }
    this.result.withdraw();
    document.body.classList.add("stale");
    this.#around = "";
    showProblem("");
    const { view, input } = this.#workspace.saved;
    if (view !== document.body.dataset.view) {
      this.#form.show([]);
      this.#groups.show([]);
      this.#tuner.show([], null);
    }
    showView(view);
    this.#box.show(input);
  }

  /** @param {Manner} manner */
  #changed(manner) {
    this.#turn++;
    this.#onlyPicked &&= manner === "pick";
    document.body.classList.remove("provisional");
    document.body.dataset.state = "busy";
    clearTimeout(this.#typingTimer);
    this.#address.enter(this.#workspace.settings);
    for (const [way, steps] of Object.entries(this.#workspace.history.steps)) {
      byId(way, HTMLButtonElement).disabled = !steps.length;
    }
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
        this.#showLink(answer);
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
    const { report, error = "", fields = [] } = answer;
    const unseen = !this.#seen.has(input);
    this.#seen.add(input);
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
    this.#tuner.show(tuned && !empty ? fields : [], report?.slider);
    this.#showLink(answer);
    if (!report) return this.result.withdraw();
    this.result.show(report, this.#workspace.settings.options);
    this.#groups.show(report.groups ?? []);
    this.#provisional = Boolean(report.provisional);
    this.#onlyPicked = Boolean(report.unit_table) && !report.provisional;
    document.body.classList.toggle("provisional", this.#provisional);
    if (this.#provisional && !this.#sliding) this.#slide();
  }

  /** @param {Answer} answer */
  #showLink({ link, unlinked = "" }) {
    const { view, input } = this.#workspace.saved;
    byId("link-text").textContent = link ? new URL(`#${link}`, location.href).href : "";
    byId("unlinked").textContent = unlinked;
    // The address follows examples and lessons. Of the user's own work, not even a setting goes into the history.
    if (this.#turn) this.#address.show(input.example || view === "learn" ? link : undefined);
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
      this.#tuner.show([], null);
    }
    this.#settle("error");
  }

  /** @param {string} state */
  #settle(state) {
    document.body.dataset.state = state;
    document.body.classList.remove("stale");
  }
}
