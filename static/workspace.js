/**
 * What the user has chosen: the input, the view, and each view's options. It knows nothing of the document.
 * @import {Place} from "./address.js"
 * @import {Example, Options, Settings} from "./protocol.js"
 * @typedef {{text: string, files: File[], example?: string}} Input A new object for every change.
 * @typedef {{input: Input, view: string, lesson?: string, options: Record<string, Options>, awaiting?: Options}} Saved
 *   `awaiting` are the options of a link that named no example: they are meant for the data that come next.
 */
import { UndoHistory } from "./history.js";
import { changedOptions, endedBy, only, ownedBy, ownerOf } from "./owners.js";
import { baseName, opening } from "./protocol.js";

/** @param {Input} input */
const isOwn = ({ text, files, example }) => !example && (files.length > 0 || /\S/.test(text));

/** The views that some data call for, each with the words that offer it. @type {Record<string, string>} */
export const OFFERS = {
  rate: "These look like trials: open in Rate",
  population: "This looks like a recording: open in Population",
};

/** @param {string} [name] */
export const exampleNamed = (name) => opening.examples.find((example) => example.name === name);

/**
 * Whether a text is another with a part changed, rather than other data.
 * @param {string} before
 * @param {string} after
 */
function isEdit(before, after) {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return shorter > 0 && 2 * (head + tail) >= before.length;
}

export class Workspace {
  /** @type {Saved} */
  saved = { input: { text: "", files: [] }, view: "density", options: {} };
  history = new UndoHistory();
  /** By view, the examples that the user has looked away from, with their options. @type {Record<string, Example>} */
  #left = {};
  #guessed = false;
  /** By lesson, its options as they were left, for Back and Forward. @type {Record<string, Options>} */
  #lessons = {};
  /** Stands for what is on the axes. It is another object once that is another column, or of other data. */
  quantity = {};

  constructor() {
    this.openView("density");
  }

  /** @returns {Settings} */
  get settings() {
    const { view, lesson, input } = this.saved;
    return { view, lesson, example: input.example, options: this.saved.options[view] ?? {} };
  }

  get hasOwnData() {
    return isOwn(this.saved.input);
  }

  /** Whether leaving would lose any of the user's data, be it only those that Undo or Redo would bring back. */
  get keepsOwnData() {
    const { undo, redo } = this.history.steps;
    return [this.saved, ...undo, ...redo].some(({ input }) => isOwn(input));
  }

  /**
   * @param {Options} changes
   * @param {boolean} gradual Whether they are typed or dragged, so that a run of them is one step to undo.
   */
  set(changes, gradual) {
    this.#remember(gradual ? Object.keys(changes)[0] : "");
    const { view, options } = this.saved;
    if (endedBy(options[view] ?? {}, changes).length) this.quantity = {};
    options[view] = changedOptions(options[view] ?? {}, changes);
    this.saved.awaiting = only(this.saved.awaiting, (name) => !(name in changes));
  }

  /** Back to the defaults, but for the choice of data. */
  reset() {
    this.#remember();
    const { view, options, input } = this.saved;
    const example = exampleNamed(input.example);
    this.saved.awaiting = {};
    options[view] =
      example?.view === view
        ? example.options
        : only(options[view], (name) => opening.choosing.includes(baseName(name)));
  }

  /**
   * The user's own data. An edit or a further file keeps the options; other data keep those that suit any data.
   * @param {string} text
   * @param {File[]} files
   */
  enter(text, files) {
    const { input, view, options } = this.saved;
    const added = input.files.length > 0 && input.files.every((file) => files.includes(file));
    const edited = files.length ? added : isEdit(input.text, text);
    const oneKey = !files.length && Math.abs(text.length - input.text.length) === 1;
    this.#remember(oneKey ? "data" : "");
    this.#left = {};
    const preset = exampleNamed(input.example)?.options ?? {};
    for (const [name, chosen] of Object.entries(options)) {
      /** @param {string} option */
      const general = (option) => ownerOf(option) === "view" && chosen[option] !== preset[option];
      if (name !== "learn") options[name] = only(chosen, (option) => edited || general(option));
    }
    this.saved.input = { text, files };
    if (!edited) this.quantity = {};
    if (view === "learn") return this.openView("density");
    options[view] = { ...options[view], ...this.saved.awaiting };
    if (this.hasOwnData && !edited) this.saved.awaiting = {};
  }

  /** @param {Example} example */
  openExample(example) {
    this.#remember();
    this.#left = {};
    this.#load(example);
  }

  /** @param {Example} example */
  #load({ name, text, view, options }) {
    const { lesson, options: before } = this.saved;
    this.quantity = {};
    this.#guessed = false;
    this.saved = {
      input: { text, files: [], example: name },
      view,
      lesson,
      options: { learn: before.learn, [view]: options },
    };
  }

  /**
   * Shows the user's data in another view or, if they have none, an example that suits it.
   * @param {string} view
   * @param {boolean} [guessed] Whether the page chose the view, and not the user.
   */
  openView(view, guessed = false) {
    this.#guessed = guessed;
    const { input, options } = this.saved;
    const shown = exampleNamed(input.example);
    const example = this.#left[view] ?? exampleNamed(opening.defaults[view]);
    if (example && !this.hasOwnData && shown?.view !== view) {
      if (shown) this.#left[shown.view] = { ...shown, options: options[shown.view] };
      return this.#load(example);
    }
    if (view !== "learn" && this.saved.view !== "learn") {
      options[view] = { ...options[view], ...ownedBy(options[this.saved.view], "input") };
    }
    this.saved.view = view;
  }

  /**
   * The view that new input should move to, if any: files of trials go to Rate and those of many units to
   * Population, and other data come back from there.
   * @param {string} suited The view that suits the input best.
   */
  betterView(suited) {
    const { view, input } = this.saved;
    if (suited === view) return undefined;
    if (!(suited in OFFERS)) return this.#guessed && view !== "density" ? "density" : undefined;
    return input.files.length && (view === "density" || this.#guessed) ? suited : undefined;
  }

  /** @param {Settings} link As Python read it. Data that the user has entered are never replaced. */
  openLink({ view, example: name, lesson, options }) {
    const example = exampleNamed(name);
    if (this.hasOwnData) this.#remember();
    else if (example) this.#load(example);
    else if (view !== "learn") {
      this.saved.input = { text: "", files: [] };
      this.saved.awaiting = options;
    }
    const foreign = example && this.hasOwnData;
    this.#guessed = false;
    Object.assign(this.saved, { view }, lesson && { lesson });
    this.saved.options[view] = foreign ? ownedBy(options, "view") : { ...options };
  }

  /** @param {string} lesson */
  openLesson(lesson) {
    this.#remember();
    this.#leaveLesson();
    Object.assign(this.saved, { view: "learn", lesson });
    this.saved.options.learn = {};
  }

  /** @param {Place} place Where Back or Forward leads. */
  revisit({ view, lesson, step }) {
    this.openView(view);
    if (view !== "learn") return;
    this.#leaveLesson();
    this.saved.options.learn = { ...this.#lessons[lesson ?? ""], step };
    this.saved.lesson = lesson;
  }

  #leaveLesson() {
    this.#lessons[this.saved.lesson ?? ""] = this.saved.options.learn;
  }

  /** @param {"undo" | "redo"} way */
  travel(way) {
    const { input } = this.saved;
    this.saved = this.history.travel(way, this.saved);
    if (this.saved.input !== input) this.quantity = {};
  }

  /** @param {string} [run] */
  #remember(run) {
    this.history.record({ ...this.saved, options: { ...this.saved.options } }, run);
  }
}
