/**
 * One figure on the screen, with its heading, zoom, read-out and summary.
 * @import {Axis, Box, Figure, Range, Zoom} from "./model.js"
 * @import {Window} from "./gestures.js"
 */
import { init } from "echarts/core";
import { button, element } from "../dom.js";
import { layOut } from "./chart.js";
import { scaled, watchGestures } from "./gestures.js";
import { cellAt } from "./image.js";
import { fractionOf, imageOf, mainPanel, valueAt } from "./model.js";
import { readOut } from "./readout.js";
import { screenTheme } from "./theme.js";

const KEYS = "Arrow keys read values, plus and minus zoom, Shift with an arrow moves, 0 resets.";
const DRAG = "Drag to zoom, Shift-drag to move, double-click to reset";

/**
 * The part of an axis in a window, within its limits; null if it is too small to tell its ends apart.
 * @param {Axis} axis
 * @param {Range} window
 * @param {Range} limits
 * @returns {Range | null}
 */
function narrowed(axis, [from, to], [least, most]) {
  const inward = Math.max(0, fractionOf(axis, least) - from) - Math.max(0, to - fractionOf(axis, most));
  const [low, high] = [Math.max(valueAt(axis, from + inward), least), Math.min(valueAt(axis, to + inward), most)];
  return high - low > 1e-12 * Math.max(Math.abs(low), Math.abs(high)) ? [low, high] : null;
}

export class Plot {
  #canvas = element("div");
  #chart;
  #heading = element("h2");
  #summary = element("p", { className: "summary" });
  #readout = element("span", { className: "readout" });
  #cursor = element("div", { className: "cursor", hidden: true });
  #marks = element("div");
  #surface = element(
    "div",
    { className: "surface", tabIndex: 0, role: "img" },
    this.#canvas,
    this.#marks,
    this.#cursor,
  );
  #resetButton = button("Reset", () => this.#zoomTo({}), "quiet small");
  #resizes = new ResizeObserver(() => this.#surface.clientWidth !== this.#width && this.draw());
  /** @type {Box[]} */
  #boxes = [];
  #width = 0;
  /** @type {Zoom} */
  #zoom = {};
  #figure;
  #onZoom;
  /** The panel that the pointer was last over. */
  #aimed = -1;
  /** @type {string | undefined} */
  #marked;

  /**
   * @param {Figure} figure
   * @param {(range: Range | null) => void} onZoom Asks Python for another range of an axis that has `limits`.
   * @param {(name: string) => void} [onRow] Is told which named row of an image was clicked.
   */
  constructor(figure, onZoom, onRow) {
    this.#figure = figure;
    this.#onZoom = onZoom;
    this.#chart = init(this.#canvas, null, { width: 1, height: 1 });
    /** @type {(sign: string, name: string, factor: number) => HTMLElement} */
    const zoomButton = (sign, name, factor) =>
      Object.assign(
        button(sign, () => this.#zoomBy(scaled(factor)), "quiet small sign"),
        { ariaLabel: name, title: `${name}. ${DRAG}` },
      );
    const tools = [this.#readout, zoomButton("−", "Zoom out", 2), zoomButton("+", "Zoom in", 0.5), this.#resetButton];
    const bar = element("div", { className: "heading" }, this.#heading, ...tools);
    this.#resetButton.ariaLabel = "Reset zoom";
    this.element = element("figure", {}, bar, this.#surface, element("figcaption", {}, this.#summary));
    this.element.dataset.key = figure.key;
    this.#resizes.observe(this.#surface);
    watchGestures(this.#surface, {
      box: () => this.#frame(),
      square: () => this.#isMap(),
      zoom: (window) => this.#zoomBy(window),
      reset: () => this.#zoomTo({}),
      point: (across, top) => this.#point(across, top),
      aim: (left, top) => {
        const holds = (/** @type {Box} */ { x, y, width, height }) =>
          left >= x && left <= x + width && top >= y && top <= y + height;
        if (this.#boxes.some(holds)) this.#aimed = this.#boxes.findIndex(holds);
      },
      tap: (across, up) => {
        const panel = this.seen.panels[this.#active()];
        const image = imageOf(panel);
        const name = image && cellAt(image, valueAt(panel.x, across), valueAt(panel.y, up))?.name;
        if (name !== undefined) onRow?.(name);
      },
      leave: () => {
        this.#cursor.hidden = true;
        this.#readout.textContent = "";
      },
    });
  }

  /**
   * @param {Figure} figure
   * @param {Range | undefined} range The range that Python was last asked for, which may be newer than the figure.
   */
  show(figure, range) {
    const [old, panel] = [mainPanel(this.#figure), mainPanel(figure)];
    const same = JSON.stringify([old.x, old.y.label]) === JSON.stringify([panel.x, panel.y.label]);
    this.#zoom = panel.x.limits ? { x: range } : same ? this.#zoom : {};
    this.#figure = figure;
    this.#heading.textContent = figure.heading;
    this.#summary.textContent = figure.summary;
    this.#surface.ariaLabel = `${figure.heading}. ${KEYS}`;
    this.#readout.textContent = "";
    this.draw();
  }

  /** The figure as it is seen, zoom included. @returns {Figure} */
  get seen() {
    const main = mainPanel(this.#figure);
    /** @type {(axis: Axis, range?: Range | false) => Axis} */
    const within = (axis, range) => (range ? { ...axis, low: range[0], high: range[1] } : axis);
    const panels = this.#figure.panels.map((panel) => ({
      ...panel,
      x: within(panel.x, (panel.column === main.column || this.#isTiled()) && this.#zoom.x),
      y: within(panel.y, (panel.row === main.row || Boolean(imageOf(panel))) && this.#zoom.y),
    }));
    return { ...this.#figure, panels };
  }

  draw() {
    const width = this.#surface.clientWidth;
    this.#width = width;
    this.#resetButton.disabled = !this.#zoom.x;
    if (!width) return;
    const [theme, { aspect, rows }] = [screenTheme(), this.#figure];
    const tallest = Number.parseFloat(getComputedStyle(this.#surface).getPropertyValue("--tallest"));
    const least =
      theme.size *
      Math.max(18, 5 + rows.length * (rows.length > 8 ? 3.6 : 5), rows.filter((row) => row > 0.3).length > 1 ? 26 : 0);
    const height = Math.round(Math.max(Math.min(width * aspect, tallest), least));
    this.element.classList.toggle("tall", height > innerHeight * 0.7);
    const { option, boxes } = layOut(this.seen, width, height, theme);
    this.#boxes = boxes;
    if (width !== this.#chart.getWidth() || height !== this.#chart.getHeight()) this.#chart.resize({ width, height });
    this.#chart.setOption(option, { notMerge: true });
    this.mark(this.#marked);
  }

  /** Points at the row of this name in each image. @param {string | undefined} name */
  mark(name) {
    this.#marked = name;
    const marks = this.seen.panels.flatMap((panel, index) => {
      const [image, box] = [imageOf(panel), this.#boxes[index]];
      const row = image?.rows.indexOf(name ?? "") ?? -1;
      if (!image || !box || row < 0) return [];
      const up = fractionOf(panel.y, image.y[0] + ((row + 0.5) / image.shape[0]) * (image.y[1] - image.y[0]));
      const mark = element("div", { className: "mark", hidden: up < 0 || up > 1 });
      Object.assign(mark.style, { left: `${box.x + box.width}px`, top: `${box.y + (1 - up) * box.height}px` });
      return [mark];
    });
    this.#marks.replaceChildren(...marks);
  }

  dispose() {
    this.#resizes.disconnect();
    this.#chart.dispose();
    this.element.remove();
  }

  /** Whether the main panel is an image. Its fellows, and the curves that go with them, then all zoom together. */
  #isTiled() {
    return Boolean(imageOf(mainPanel(this.#figure)));
  }

  /** The panel that gestures act on. */
  #active() {
    return this.#isTiled() && this.#figure.panels[this.#aimed] ? this.#aimed : this.#figure.main;
  }

  #isMap() {
    return this.#figure.panels[this.#active()].layers.some(({ type }) => type === "regions" || type === "image");
  }

  /** The active panel of a map, else all the panels that share its x axis. @returns {Box} */
  #frame() {
    const main = this.#boxes[this.#active()];
    if (this.#isMap() || this.#isTiled()) return main;
    const y = Math.min(...this.#boxes.map((box) => box.y));
    return { ...main, y, height: Math.max(...this.#boxes.map((box) => box.y + box.height)) - y };
  }

  /** @param {Window} window */
  #zoomBy(window) {
    const [whole, seen] = [mainPanel(this.#figure), mainPanel(this.seen)];
    const x = narrowed(seen.x, window.x, whole.x.limits ?? [whole.x.low, whole.x.high]);
    const y = this.#isMap() ? narrowed(seen.y, window.y, [whole.y.low, whole.y.high]) : this.#zoom.y;
    if (x && y !== null) this.#zoomTo({ x, y });
  }

  /** @param {Zoom} zoom */
  #zoomTo(zoom) {
    this.#zoom = zoom;
    this.draw();
    if (mainPanel(this.#figure).x.limits) this.#onZoom(zoom.x ?? null);
  }

  /** @type {(across: number, top: number | null) => void} */
  #point(across, top) {
    const [figure, frame] = [this.seen, this.#frame()];
    const under = figure.panels.find((panel, index) => {
      const box = this.#boxes[index];
      const lined = panel.layers.some((layer) => layer.type === "line");
      return lined && box.x === frame.x && top !== null && top >= box.y && top <= box.y + box.height;
    });
    const up = this.#isMap() ? Math.max(0, Math.min(1, top === null ? 0.5 : 1 - (top - frame.y) / frame.height)) : null;
    this.#readout.ariaLive = top === null ? "polite" : "off";
    this.#readout.textContent = readOut((up === null && under) || figure.panels[this.#active()], across, up);
    this.#cursor.hidden = false;
    const line = { left: `${frame.x + across * frame.width}px`, top: `${frame.y}px`, height: `${frame.height}px` };
    Object.assign(this.#cursor.style, line);
  }
}
