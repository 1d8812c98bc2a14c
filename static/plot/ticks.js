/** Round positions along an axis, and numbers as labels. @import {Axis} from "./model.js" */

const RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const LEAST_PLAIN = 0.9999e-4;
/** Asked for so many ticks, an even axis gets two at least. */
const ENOUGH_FOR_TWO = 4;
const LOG_STEPS = [
  [1, 2, 3, 5, 7],
  [1, 2, 5],
  [1, 3],
];

/**
 * A number with the digits that show a difference of `step`.
 * @param {number} value
 * @param {number} step
 * @param {number} [largest] The greatest size among the numbers beside it, so that small ones are written alike.
 */
export function label(value, step, largest = Math.abs(value)) {
  if (Math.abs(value) < step / 2) return "0";
  const size = Math.floor(Math.log10(Math.abs(value)) + 1e-12);
  const digits = Math.min(Math.max(size - Math.floor(Math.log10(step) + 1e-9) + 1, 1), 17);
  const plain = largest >= LEAST_PLAIN && (size < 6 || digits > Math.min(size - 4, 4)) && size < 21;
  const text = plain ? value.toFixed(Math.max(digits - size - 1, 0)) : power(value.toExponential(digits - 1));
  return text.replace("-", "−");
}

/** @param {string} exponential */
function power(exponential) {
  const [mantissa, exponent] = exponential.split("e");
  const raised = [...String(Number(exponent))].map((digit) => RAISED[Number(digit)] ?? "⁻").join("");
  return `${mantissa === "1" ? "" : `${mantissa}×`}10${raised}`;
}

/**
 * About `count` ticks with their labels, unless the axis brings its own.
 * @param {Axis} axis
 * @param {number} count
 * @returns {[number, string][]}
 */
export function ticksOf(axis, count) {
  const { low, high, log, asinh, ticks } = axis;
  const [least, most] = low < high ? [low, high] : [high, low];
  const slack = log ? 0 : (most - least) * 1e-9;
  const all = ticks ?? (log && most / least > 5 ? logTicks(least, most, count) : linearTicks(least, most, count));
  const shown = all.filter(([value]) => value >= least - slack && value <= most + slack);
  // A lone tick gives an axis no scale.
  if (!ticks && shown.length === 1 && count < ENOUGH_FOR_TWO) return ticksOf(axis, Math.max(count, 2) + 1);
  if (!asinh || !ticks?.length) return shown;
  // Zoomed in between its own ticks, an asinh axis is nearly even. Where they are too many, its 0 stays.
  if (shown.length < 2) return ticksOf({ ...axis, ticks: null }, count);
  const zero = shown.findIndex(([value]) => value === 0);
  return shown.length > 1.5 * count && shown.length > 4 ? shown.filter((_, index) => (index - zero) % 2 === 0) : shown;
}

/** @type {(low: number, high: number, count: number) => [number, string][]} */
function linearTicks(low, high, count) {
  const rough = (high - low) / Math.max(count, 2);
  if (!(rough > 0)) return [];
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((factor) => factor * 1.4 >= rough / decade) ?? 10);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil((high - low) / step) + 2 }, (_, index) => {
    const value = (first + index) * step;
    return [value, label(value, step, Math.max(-low, high))];
  });
}

/** @type {(low: number, high: number, count: number) => [number, string][]} */
function logTicks(low, high, count) {
  const room = Math.max(count, 2) / Math.log10(high / low);
  const factors = LOG_STEPS.find((steps) => steps.length * 0.8 <= room) ?? (high / low < 20 ? [1, 3] : [1]);
  const stride = Math.max(Math.round(1 / room), 1);
  /** @type {[number, string][]} */
  const ticks = [];
  for (let exponent = Math.floor(Math.log10(low) / stride) * stride; exponent <= Math.log10(high); exponent += stride) {
    for (const factor of factors) ticks.push([factor * 10 ** exponent, label(factor * 10 ** exponent, 10 ** exponent)]);
  }
  return ticks;
}
