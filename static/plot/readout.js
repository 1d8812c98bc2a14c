/** The values under the pointer. @import {Axis, ColorScale, Panel, Values} from "./model.js" */
import { cellAt } from "./image.js";
import { fractionOf, imageOf, valueAt } from "./model.js";
import { label } from "./ticks.js";

const MOST_LINES = 4;

/** @type {(axis: Axis, value: number) => number} The least difference that shows around a value. */
const stepAt = (axis, value) => Math.abs(valueAt(axis, fractionOf(axis, value) + 0.001) - value);

/** @type {(axis: Axis, value: number) => string} */
function reading(axis, value) {
  const step = stepAt(axis, value);
  if (!axis.calendar) return step > 0 ? label(value, step) : String(value);
  const [start, unit, dated] = axis.calendar;
  const seconds = start + value * unit;
  const moment = new Date(1000 * (dated ? seconds : Math.abs(seconds))).toJSON() ?? "";
  const end = step * unit < 0.5 ? 23 : step * unit < 30 ? 19 : step * unit < 10800 || !dated ? 16 : 10;
  if (dated) return moment.slice(0, end).replace("T", " ");
  const hours = String(Math.floor(Math.abs(seconds) / 3600)).padStart(2, "0");
  return `${seconds < 0 ? "-" : ""}${hours}${moment.slice(13, end)}`;
}

/** @type {(axis: Axis, value: number) => number} A day may be drawn from before midnight, where 23:00 lies at -1 hour. */
const withinTurn = ({ period, calendar }, value) =>
  period && calendar ? value - period * Math.floor(value / period) : value;

/** The ends of an axis as they would be typed, with no more digits than show. @param {Axis} axis */
export function endsOf(axis) {
  return [axis.low, axis.high].map((end) => {
    const step = 10 ** Math.floor(Math.log10(stepAt(axis, end)));
    return axis.calendar ? reading(axis, end) : Number((Math.round(end / step) * step).toPrecision(15));
  });
}

/**
 * The height of a drawn line at a fraction of the x axis, if it passes there.
 * @param {{x: Values, y: Values}} line
 * @param {Axis} axis
 * @param {number} fraction
 */
function heightAt({ x, y }, axis, fraction) {
  const at = valueAt(axis, fraction);
  const index = x.findIndex((value, next) => value !== null && value >= at && (x[next - 1] ?? Infinity) <= at);
  const [left, right, low, high] = [x[index - 1], x[index], y[index - 1], y[index]];
  if (left == null || right == null || low == null || high == null) return null;
  const [from, to] = [fractionOf(axis, left), fractionOf(axis, right)];
  return to > from ? low + ((high - low) * (fraction - from)) / (to - from) : high;
}

/** @type {(scale: ColorScale, shade: number) => string} The ends of a scale also stand for all beyond them. */
function shadeReading({ label: name, low, high }, shade) {
  const beyond = shade === 1 ? "≥ " : shade === 0 && low ? "≤ " : "";
  return `${name} ${beyond}${label(low + shade * (high - low), (high - low) / 50)}`;
}

/**
 * The position and each line's height there; on a map, given `up`, both coordinates and an image's value.
 * @param {Panel} panel
 * @param {number} across
 * @param {number | null} up
 */
export function readOut(panel, across, up) {
  const x = `x ${reading(panel.x, withinTurn(panel.x, valueAt(panel.x, across)))}`;
  if (up !== null) {
    const [image, y] = [imageOf(panel), valueAt(panel.y, up)];
    const cell = image && cellAt(image, valueAt(panel.x, across), y);
    const row = cell?.name === undefined ? `y ${reading(panel.y, y)}` : `${panel.y.label} ${cell.name}`;
    return [x, row, ...(image && cell?.shade != null ? [shadeReading(image.scale, cell.shade)] : [])].join(" · ");
  }
  const heights = panel.layers.flatMap((layer) => {
    const height =
      layer.type === "line" && (layer.name || layer.dash !== "dashed") ? heightAt(layer, panel.x, across) : null;
    return height === null ? [] : [`${layer.name || panel.title || "y"} ${reading(panel.y, height)}`];
  });
  return [x, ...heights.slice(0, MOST_LINES)].join(" · ");
}
