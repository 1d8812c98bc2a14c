/**
 * Ranges on a figure whose ends can be dragged, or moved with the arrow keys.
 * @import {Axis, Box, Grip} from "./model.js"
 * @import {Options} from "../protocol.js"
 */
import { arrange, element } from "../dom.js";
import { fractionOf, valueAt } from "./model.js";

/** An end moves in round steps, of which about so many span the axis. */
const STEPS = 200;
const ROW_PIXELS = 20;

/**
 * A range with one end moved to the round value nearest to `value`. It stays on the axis, and off the other ranges.
 * @type {(grips: Grip[], grip: Grip, end: "low" | "high", value: number, axis: Axis) => Grip}
 */
export function moved(grips, grip, end, value, axis) {
  const step = stepOf(axis);
  const before = grips.filter((other) => other.high <= grip.low).map((other) => other.high);
  const after = grips.filter((other) => other.low >= grip.high).map((other) => other.low);
  const least = end === "low" ? Math.max(axis.low, ...before) : grip.low + step;
  const most = end === "high" ? Math.min(axis.high, ...after) : grip.high - step;
  const inside = Math.max(least, Math.min(most, Math.round(value / step) * step));
  return { ...grip, [end]: Number(inside.toPrecision(12)) };
}

/** @param {Axis} axis */
const stepOf = ({ low, high }) => 10 ** Math.round(Math.log10((high - low) / STEPS));

export class Grips {
  element = element("div", { className: "grips" });
  /** The bars by option. They are kept, so that an end keeps the focus. @type {Map<string, HTMLElement>} */
  #bars = new Map();
  /** @type {Grip[]} */
  #grips = [];
  /** @type {{whole: Axis, seen: Axis, box: Box} | undefined} */
  #frame;
  #change;

  /** @param {(changes: Options) => void} change */
  constructor(change) {
    this.#change = change;
  }

  /** @type {(grips: Grip[], whole: Axis, seen: Axis, box: Box) => void} */
  show(grips, whole, seen, box) {
    this.#grips = grips;
    this.#frame = { whole, seen, box };
    this.#bars = new Map(grips.map((grip) => [grip.option, this.#bars.get(grip.option) ?? this.#bar(grip)]));
    arrange(this.element, [...this.#bars.values()]);
    this.#place();
  }

  #place() {
    if (!this.#frame) return;
    const { whole, seen, box } = this.#frame;
    for (const [row, grip] of this.#grips.entries()) {
      const bar = /** @type {HTMLElement} */ (this.#bars.get(grip.option));
      const [from, to] = [grip.low, grip.high].map((value) => Math.max(0, Math.min(1, fractionOf(seen, value))));
      const left = `${box.x + from * box.width}px`;
      Object.assign(bar.style, { left, width: `${(to - from) * box.width}px`, top: `${box.y + row * ROW_PIXELS}px` });
      for (const [index, handle] of bar.querySelectorAll("[role=slider]").entries()) {
        const now = index ? grip.high : grip.low;
        Object.assign(handle, { ariaValueNow: now, ariaValueMin: whole.low, ariaValueMax: whole.high, title: now });
      }
    }
  }

  /** @param {Grip} grip */
  #bar({ option, label }) {
    const handles = /** @type {const} */ (["low", "high"]).map((end) => this.#handle(option, label, end));
    const bar = element("div", {}, handles[0], element("span", {}, label), handles[1]);
    bar.dataset.option = option;
    return bar;
  }

  /** @type {(option: string, label: string, end: "low" | "high") => HTMLElement} */
  #handle(option, label, end) {
    const ariaLabel = `${label} window, ${end === "low" ? "start" : "end"}`;
    const handle = element("div", { role: "slider", tabIndex: 0, ariaLabel });
    const own = () => /** @type {Grip} */ (this.#grips.find((grip) => grip.option === option));
    const send = () => this.#change({ [option]: [own().low, own().high] });
    const moveTo = (/** @type {number} */ value) => {
      if (!this.#frame) return;
      const next = moved(this.#grips, own(), end, value, this.#frame.whole);
      this.#grips = this.#grips.map((grip) => (grip.option === option ? next : grip));
      this.#place();
    };
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => {
      if (!this.#frame || !handle.hasPointerCapture(event.pointerId)) return;
      const { seen, box } = this.#frame;
      moveTo(valueAt(seen, (event.clientX - this.element.getBoundingClientRect().left - box.x) / box.width));
    };
    handle.onpointerup = send;
    handle.onkeydown = (event) => {
      const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!steps || !this.#frame) return;
      event.preventDefault();
      moveTo(own()[end] + steps * stepOf(this.#frame.whole));
      send();
    };
    return handle;
  }
}
