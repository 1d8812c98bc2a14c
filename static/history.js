/**
 * The earlier states of the workspace, for Undo and Redo. States share their texts and files, so a step costs little.
 * @import {Saved} from "./workspace.js"
 */
import { opening } from "./protocol.js";

const MOST_STEPS = 500;
/** Keys or slider moves that follow each other sooner than this are one step. */
const PAUSE_MILLISECONDS = 1000;

/** @type {(a: Saved, b: Saved) => boolean} */
const alike = (a, b) =>
  a.input.text === b.input.text &&
  a.input.files.length === b.input.files.length &&
  a.input.files.every((file, index) => file === b.input.files[index]) &&
  JSON.stringify([a.input.example, a.lesson, a.options]) === JSON.stringify([b.input.example, b.lesson, b.options]);

export class UndoHistory {
  /** @type {{undo: Saved[], redo: Saved[]}} */
  steps = { undo: [], redo: [] };
  #run = { name: "", time: 0 };

  /**
   * Keeps the state from before a change. The oldest go once their texts are more than the page would take at once.
   * @param {Saved} before
   * @param {string} [run] Names what is being typed or dragged.
   */
  record(before, run = "") {
    const { undo } = this.steps;
    const time = performance.now();
    if (!run || run !== this.#run.name || time - this.#run.time > PAUSE_MILLISECONDS) undo.push(before);
    this.#run = { name: run, time };
    this.steps.redo = [];
    const held = () => [...new Set(undo.map(({ input }) => input))].reduce((sum, { text }) => sum + text.length, 0);
    while (undo.length > MOST_STEPS || held() > opening.mostBytes) undo.shift();
  }

  /**
   * The nearest state in one direction that differs from the present one, or else that.
   * @param {"undo" | "redo"} way
   * @param {Saved} present
   */
  travel(way, present) {
    this.#run.name = "";
    let state = this.steps[way].pop();
    while (state && alike(state, present)) state = this.steps[way].pop();
    if (state) this.steps[way === "undo" ? "redo" : "undo"].push(present);
    return state ?? present;
  }
}
