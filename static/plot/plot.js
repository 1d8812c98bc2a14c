/**
 * One figure on the screen, with its heading, zoom, read-out and summary.
 * @import {Axis, Box, Figure, Range, Zoom} from "./model.js"
 * @import {Options} from "../protocol.js"
 * @import {Window} from "./gestures.js"
 */
import "zrender/lib/canvas/canvas.js";
import { init } from "zrender/lib/zrender.js";
import { button, element } from "../dom.js";
import { layOut } from "./chart.js";
import { scaled, watchGestures } from "./gestures.js";
import { Grips } from "./grips.js";
import { cellAt } from "./image.js";
import { drawHead } from "./legend.js";
import { fractionOf, imageOf, isMap, mainPanel, valueAt } from "./model.js";
import { endsOf, readOut } from "./readout.js";
import { screenTheme } from "./theme.js";

const KEYS = "Arrow keys read values, plus and minus zoom, Shift with an arrow moves, 0 resets.";
const DRAG = "Drag to zoom, Shift-drag to move, double-click to reset";
/** How many times wider than its content an axis can be zoomed out. */
const WIDEST = 100;

/**
 * The range of an axis in a window; null if floats cannot hold it. It stops at the ends of the content, and only
 * zooming out from there goes past them.
 * @param {Axis} axis
 * @param {Range} window
 * @param {Range} content
 * @param {number} widest As a multiple of the content.
 * @returns {Range | null}
 */
export function windowed(axis, [from, to], content, widest) {
  const [first, last] = content.map((end) => fractionOf(axis, end));
  const widens = from < 0 && to > 1 && first > -1e-3 && last < 1 + 1e-3;
  const margin = widens ? ((widest - 1) / 2) * (last - first) : 0;
  const [least, most] = [Math.min(first - margin, 0), Math.max(last + margin, 1)];
  const inward = Math.max(0, least - from) - Math.max(0, to - most);
  const [low, high] = [Math.max(from + inward, least), Math.min(to + inward, most)].map((at) => valueAt(axis, at));
  const finest = Math.max(1e-12 * Math.max(-low, high), axis.calendar ? 0.01 / axis.calendar[1] : 0);
  return high - low > finest && Number.isFinite(axis.log ? high / low : high - low) ? [low, high] : null;
}

/**
 * The least height of a figure's panels, with their x axis.
 * @param {Figure} figure
 * @param {number} width Like the result, in heights of the text.
 */
function linesFor(figure, width) {
  const [{ rows }, main] = [figure, mainPanel(figure)];
  const [onPhone, contoured] = [width < 32, figure.key === "main" && isMap(main) && !imageOf(main)];
  const large = rows.filter((row) => row > 0.3).length + Number(contoured);
  const whole = large > 2 && onPhone ? 28 : large > 1 ? 21 : 13;
  const lanes = (imageOf(main) ? 0 : (main.y.ticks?.length ?? 0)) * (onPhone ? 4.6 : 1.8);
  return 4 + Math.max(whole, rows.length * (rows.length > 8 ? 3.6 : 5), lanes);
}

export class Plot {
  #canvas = element("div");
  #chart;
  #heading = element("h2");
  #summary = element("p", { className: "summary" });
  #readout = element("span", { className: "readout" });
  #cursor = element("div", { className: "cursor", hidden: true });
  #marks = element("div");
  #foot = element("canvas", { className: "foot" });
  #surface = element(
    "div",
    { className: "surface", tabIndex: 0, role: "img" },
    this.#canvas,
    this.#marks,
    this.#cursor,
  );
  #resetButton = button("Show all", () => this.#reset(), "quiet small unzoom");
  #resizes = new ResizeObserver(() => this.#surface.clientWidth !== this.#width && this.draw());
  /** @type {Box[]} */
  #boxes = [];
  #width = 0;
  /** @type {Zoom} */
  #zoom = {};
  /** What the zoom belongs to; it ends when this changes. */
  #basis = "";
  /** Whether the options set the figure's ranges. */
  #ranged = false;
  #figure;
  #change;
  #grips;
  /** The panel that the pointer was last over. */
  #aimed = -1;
  /** @type {string | undefined} */
  #marked;

  /**
   * @param {Figure} figure
   * @param {(changes: Options) => void} change Asks Python for other ranges, of the axes or of the grips.
   * @param {(name: string) => void} [onRow] Is told which named row of an image was clicked.
   */
  constructor(figure, change, onRow) {
    this.#figure = figure;
    this.#change = change;
    this.#grips = new Grips(change);
    this.#chart = init(this.#canvas, { width: 1, height: 1 });
    /** @type {(sign: string, name: string, factor: number) => HTMLElement} */
    const zoomButton = (sign, name, factor) =>
      Object.assign(
        button(sign, () => this.#zoomBy(scaled(factor)), "quiet small sign"),
        { ariaLabel: name, title: `${name}. ${DRAG}` },
      );
    const buttons = [zoomButton("−", "Zoom out", 2), zoomButton("+", "Zoom in", 0.5), this.#resetButton];
    // They follow the surface, whose focus shows them, so that Tab reaches them.
    const tools = element("div", { className: "heading zooming" }, ...buttons);
    const bar = element("div", { className: "heading" }, this.#heading, this.#readout);
    const caption = element("figcaption", {}, this.#summary);
    this.element = element("figure", {}, bar, this.#grips.element, this.#surface, tools, caption);
    this.element.dataset.key = figure.key;
    this.#resizes.observe(this.#surface);
    watchGestures(this.#surface, {
      box: () => this.#frame(),
      square: () => this.#isMap(),
      zoom: (window) => this.#zoomBy(window),
      reset: () => this.#reset(),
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
   * @param {Options} options Those that Python was last given, which may be newer than the figure.
   */
  show(figure, { zoom, y_zoom }) {
    const { x, y } = mainPanel(figure);
    const basis = JSON.stringify(x.limits ? [zoom] : [x, y.label, y_zoom]);
    if (basis !== this.#basis) this.#zoom = {};
    this.#basis = basis;
    this.#ranged = Boolean((x.limits || figure.key === "main") && (zoom || y_zoom));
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
    this.#resetButton.disabled = !this.#zoom.x && !this.#ranged;
    if (!width) return;
    const theme = screenTheme();
    const tallest = Number.parseFloat(getComputedStyle(this.#surface).getPropertyValue("--tallest"));
    const least = drawHead(this.#figure, width, theme).height + theme.size * linesFor(this.#figure, width / theme.size);
    const height = Math.round(Math.max(Math.min(width * this.#figure.aspect, tallest), least));
    const tall = this.element.classList.toggle("tall", height > innerHeight * 0.7);
    const { drawing, boxes } = layOut(this.seen, width, height, theme);
    this.#boxes = boxes;
    if (width !== this.#chart.getWidth() || height !== this.#chart.getHeight()) this.#chart.resize({ width, height });
    this.#chart.clear();
    this.#chart.add(drawing);
    this.#chart.flush();
    this.mark(this.#marked);
    const { grips = [], main } = this.#figure;
    this.#grips.show(grips, mainPanel(this.#figure).x, mainPanel(this.seen).x, boxes[main]);
    if (tall && !mainPanel(this.#figure).equal) this.#showFoot(height);
    else this.#foot.remove();
  }

  /** Lays a copy over the x axis, which stays in sight while the figure is scrolled. @param {number} height */
  #showFoot(height) {
    const drawn = /** @type {HTMLCanvasElement} */ (this.#canvas.querySelector("canvas"));
    const depth = Math.ceil(height - Math.max(...this.#boxes.map((box) => box.y + box.height))) + 1;
    Object.assign(this.#foot, { width: drawn.width, height: Math.round((depth * drawn.height) / height) });
    Object.assign(this.#foot.style, { height: `${depth}px`, marginTop: `${-depth}px` });
    this.#foot.getContext("2d")?.drawImage(drawn, 0, this.#foot.height - drawn.height);
    this.#surface.after(this.#foot);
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
    return isMap(this.#figure.panels[this.#active()]);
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
    const widest = this.#isTiled() ? 1 : WIDEST;
    const x = windowed(seen.x, window.x, whole.x.limits ?? [whole.x.low, whole.x.high], widest);
    const y = this.#isMap() ? windowed(seen.y, window.y, [whole.y.low, whole.y.high], widest) : undefined;
    if (!x || y === null) return;
    this.#zoom = { x, y };
    this.draw();
    if (!whole.x.limits) return;
    const zoom = endsOf(mainPanel(this.seen).x);
    this.#basis = JSON.stringify([zoom]);
    this.#change({ zoom });
  }

  #reset() {
    this.#zoom = {};
    this.draw();
    if (this.#ranged || mainPanel(this.#figure).x.limits) this.#change({ zoom: null, y_zoom: null });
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
