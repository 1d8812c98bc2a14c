/**
 * The axes of a panel: their lines, ticks and labels, and the grid.
 * @import {Axis, Box} from "./model.js"
 * @import {Mark} from "./layers.js"
 * @import {Theme} from "./theme.js"
 * @typedef {{at: number, words: string}} Tick `at` is in pixels.
 * @typedef {{line: boolean, labels: boolean}} Shown
 */
import Line from "zrender/lib/graphic/shape/Line.js";
import { text, textHeight, textWidth } from "./layers.js";
import { fractionOf } from "./model.js";

/** Lengths in pixels, chosen by eye: of a tick, from an axis to its labels, and between two labels side by side. */
const TICK_LENGTH = 4;
export const LABEL_MARGIN = 7;
const LABEL_GAP = 6;

/**
 * The x axis, along the bottom of a box.
 * @param {Axis} axis
 * @param {[number, string][]} values
 * @param {Box} box
 * @param {Shown} shown
 * @param {Theme} theme
 * @returns {Mark[]}
 */
export function drawXAxis(axis, values, box, shown, theme) {
  const [bottom, color] = [box.y + box.height, axisColor(theme)];
  const all = placed(axis, values, box.x, box.width);
  const ticks = shown.labels ? uncrowded(all, (words) => textWidth(words, theme) + LABEL_GAP) : [];
  const below = /** @type {const} */ ({ align: "center", verticalAlign: "top" });
  return [
    ...(shown.line ? [hairline(box.x, bottom, box.x + box.width, bottom, color, "round")] : []),
    ...ticks.map(({ at }) => hairline(at, bottom, at, bottom + TICK_LENGTH, color)),
    ...ticks.map(({ at, words }) => text(words, at, bottom + LABEL_MARGIN, theme, below)),
  ];
}

/**
 * The y axis, along the left of a box. Ticks that the axis does not bring itself have grid lines, if the theme has.
 * @type {typeof drawXAxis}
 */
export function drawYAxis(axis, values, box, shown, theme) {
  const [bottom, color] = [box.y + box.height, axisColor(theme)];
  const all = placed(axis, values, bottom, -box.height);
  const grid = theme.grid && !axis.ticks ? all : [];
  const ticks = shown.labels ? uncrowded(all, (words) => textHeight(words, theme)) : [];
  return [
    ...grid.map(({ at }) => hairline(box.x, at, box.x + box.width, at, theme.grid)),
    ...(shown.line ? [hairline(box.x, bottom, box.x, box.y, color, "round")] : []),
    ...ticks.map(({ at }) => hairline(box.x, at, box.x - TICK_LENGTH, at, color)),
    ...ticks.map(({ at, words }) => text(words, box.x - LABEL_MARGIN, at, theme, { align: "right" })),
  ];
}

/**
 * The ticks whose labels fit. One at an end gives way to its neighbour; of the others, the earlier one stays.
 * @param {Tick[]} ticks In their order along the axis.
 * @param {(words: string) => number} lengthOf The room that a label takes along the axis.
 */
export function uncrowded(ticks, lengthOf) {
  /** @type {(a: Tick, b?: Tick) => boolean} */
  const overlap = (a, b) => b !== undefined && Math.abs(a.at - b.at) < (lengthOf(a.words) + lengthOf(b.words)) / 2;
  const wanted = [...ticks];
  if (overlap(ticks[0], ticks[1])) wanted.shift();
  if (wanted.length > 1 && overlap(ticks[ticks.length - 1], ticks.at(-2))) wanted.pop();
  /** @type {Tick[]} */
  const kept = [];
  for (const tick of wanted) {
    if (!overlap(tick, kept.at(-1))) kept.push(tick);
  }
  return kept;
}

/** @type {(axis: Axis, values: [number, string][], start: number, length: number) => Tick[]} From the low end on. */
function placed(axis, values, start, length) {
  const ticks = values.map(([value, words]) => ({ share: Math.max(0, Math.min(1, fractionOf(axis, value))), words }));
  ticks.sort((a, b) => a.share - b.share);
  return ticks.map(({ share, words }) => ({ at: start + share * length, words }));
}

/** @type {(theme: Theme) => string} Grey beside a grid, and ink without one. */
const axisColor = (theme) => (theme.grid ? theme.muted : theme.ink);

/**
 * A line one pixel wide, moved onto the pixels so that it is sharp.
 * @type {(x1: number, y1: number, x2: number, y2: number, stroke: string, lineCap?: CanvasLineCap) => Mark}
 */
function hairline(x1, y1, x2, y2, stroke, lineCap = "butt") {
  return new Line({ shape: { x1, y1, x2, y2 }, style: { stroke, lineCap }, subPixelOptimize: true });
}
