/**
 * Each kind of layer as drawing elements: one path a layer, however many marks it has.
 * @import {Axis, Box, Dash, Layer, Marker, Values} from "./model.js"
 * @import {Theme} from "./theme.js"
 * @import {PathStyleProps} from "zrender/lib/graphic/Path.js"
 * @import {TextStyleProps} from "zrender/lib/graphic/Text.js"
 * @typedef {import("zrender/lib/Element.js").default} Mark
 * @typedef {{runs: number[][], closed?: boolean, radius?: number}} Outline Runs of x, y, x, y, ... in pixels.
 */
import { getBoundingRect } from "zrender/lib/contain/text.js";
import Group from "zrender/lib/graphic/Group.js";
import Path from "zrender/lib/graphic/Path.js";
import Text from "zrender/lib/graphic/Text.js";
import { drawImage } from "./image.js";
import { fractionOf } from "./model.js";
import { drawStencil } from "./stencil.js";
import { colorOf } from "./theme.js";

const FAR = 1e5;
/** The height of a line, over the size of its text. */
export const LINE = 1.15;
/** @type {Record<Dash, number[] | undefined>} */
const DASHES = { solid: undefined, dashed: [6, 4], dotted: [1.5, 3], long: [10, 3], dashdot: [7, 2.5, 2, 2.5] };
/** @type {Record<Marker, number[]>} */
const CORNERS = {
  circle: [],
  diamond: [0, -1.25, 1.25, 0, 0, 1.25, -1.25, 0],
  square: [-0.9, -0.9, 0.9, -0.9, 0.9, 0.9, -0.9, 0.9],
  triangle: [0, -1.2, 1.15, 0.9, -1.15, 0.9],
};

const OutlinePath = Path.extend({
  type: "outline",
  shape: /** @type {Outline} */ ({ runs: [] }),
  buildPath(path, { runs, closed, radius = 0 }) {
    for (const run of runs) {
      path.moveTo(run[0] + radius, run[1]);
      if (radius) path.arc(run[0], run[1], radius, 0, 2 * Math.PI, false);
      for (let index = 2; index < run.length; index += 2) path.lineTo(run[index], run[index + 1]);
      if (closed) path.closePath();
    }
  },
});

/** Marks as one, the later over the earlier. The pointer is left to `gestures.js`. @param {Mark[]} marks */
export function group(marks) {
  const whole = new Group({ silent: true });
  for (const mark of marks) whole.add(mark);
  return whole;
}

/** @type {(words: string, theme: Theme) => number} */
export const textWidth = (words, theme) => getBoundingRect(words, `${theme.size}px ${theme.font}`).width;

/** @type {(words: string, x: number, y: number, theme: Theme, style?: TextStyleProps) => Mark} */
export function text(words, x, y, theme, style = {}) {
  const font = { fontSize: theme.size, fontFamily: theme.font, lineHeight: theme.size * LINE };
  return new Text({ x, y, style: { text: words, fill: theme.text, verticalAlign: "middle", ...font, ...style } });
}

/**
 * Words in lines no longer than a width. A count in brackets stays on one, if it fits.
 * @param {string} words
 * @param {number} width
 * @param {Theme} theme
 */
export function wrapped(words, width, theme) {
  const lines = [""];
  for (const word of words.match(/\([^(]{0,14}\)$|\S+\s*/g) ?? []) {
    for (const part of fittingParts(word, width, theme)) {
      const last = lines[lines.length - 1];
      if (last && textWidth((last + part).trim(), theme) > width) lines.push(part);
      else lines[lines.length - 1] += part;
    }
  }
  return lines.map((line) => line.trim()).join("\n");
}

/**
 * A phrase as a whole if it fits a width, or else as its words. Only a word that is too long falls into letters.
 * @type {(phrase: string, width: number, theme: Theme) => string[]}
 */
function fittingParts(phrase, width, theme) {
  if (textWidth(phrase.trim(), theme) <= width) return [phrase];
  const words = phrase.match(/\S+\s*/g) ?? [];
  return words.length > 1 ? words.flatMap((word) => fittingParts(word, width, theme)) : [...phrase];
}

/** @type {(words: string, theme: Theme) => number} */
export const textHeight = (words, theme) => (words ? words.split("\n").length * theme.size * LINE : 0);

/**
 * Words that fit a width, without their middle if need be: names often differ only at their ends.
 * @type {(words: string, width: number, theme: Theme) => string}
 */
export function shortened(words, width, theme) {
  const letters = [...words];
  const kept = Math.max(Math.floor((letters.length * width) / textWidth(words, theme) / 2) - 1, 1);
  return textWidth(words, theme) > width
    ? `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`
    : words;
}

/** @type {(axis: Axis, start: number, length: number) => (value: number | null) => number} */
function pixels(axis, start, length) {
  return (value) => (value === null ? NaN : Math.max(-FAR, Math.min(FAR, start + length * fractionOf(axis, value))));
}

/**
 * Stretches of indices at which every list has a number.
 * @param {number[][]} lists
 */
function unbroken(...lists) {
  /** @type {number[][]} */
  const stretches = [[]];
  for (const index of lists[0].keys()) {
    if (lists.some((list) => Number.isNaN(list[index]))) stretches.push([]);
    else stretches[stretches.length - 1].push(index);
  }
  return stretches.filter((stretch) => stretch.length);
}

/**
 * A layer's path, and the labels that go with it.
 * @param {Layer} layer
 * @param {{x: Axis, y: Axis}} axes
 * @param {Box} box
 * @param {Theme} theme
 * @returns {{path: Mark, labels: Label[]}}
 * @typedef {{words: string, x: number, y: number, beside: boolean}} Label
 */
export function drawLayer(layer, axes, box, theme) {
  const across = pixels(axes.x, box.x, box.width);
  const up = pixels(axes.y, box.y + box.height, -box.height);
  const color = colorOf(theme, layer.color);
  /** @type {(shape: Outline, style: PathStyleProps, labels?: Label[]) => {path: Mark, labels: Label[]}} */
  const drawn = (shape, style, labels = []) => ({
    path: new OutlinePath({ shape, style: { fill: "none", opacity: layer.opacity, lineJoin: "round", ...style } }),
    labels,
  });
  /** @type {(xs: Values, ys: Values) => number[][]} */
  const joined = (xs, ys) => {
    const [x, y] = [xs.map(across), ys.map(up)];
    return unbroken(x, y).map((stretch) => stretch.flatMap((index) => [x[index], y[index]]));
  };
  switch (layer.type) {
    case "line":
      return drawn(
        { runs: joined(layer.x, layer.y) },
        { stroke: color, lineWidth: layer.width, lineDash: DASHES[layer.dash] },
      );
    case "image":
      return { path: drawImage(layer, [...layer.x.map(across), ...layer.y.map(up)], box, theme), labels: [] };
    case "stencil":
      return { path: drawStencil(layer, [...layer.x.map(across), ...layer.y.map(up)], box, theme), labels: [] };
    case "regions":
      return drawn({ runs: layer.rings.flatMap((ring) => joined(ring.x, ring.y)), closed: true }, { fill: color });
    case "area": {
      const [x, low, high] = [layer.x.map(across), layer.low.map(up), layer.high.map(up)];
      const runs = unbroken(x, low, high).map((stretch) => [
        ...stretch.flatMap((index) => [x[index], high[index]]),
        ...stretch.reverse().flatMap((index) => [x[index], low[index]]),
      ]);
      return drawn({ runs, closed: true }, { fill: color });
    }
    case "segments": {
      const runs = layer.x.map((x, index) => [across(x), up(layer.low[index]), across(x), up(layer.high[index])]);
      return drawn({ runs: runs.filter(isWhole) }, { stroke: color, lineWidth: layer.width });
    }
    case "points": {
      const radius = layer.size / 2;
      const centres = layer.x.map((x, index) => [across(x), up(layer.y[index])]);
      const labels = layer.labels.map((words, index) => {
        return { words, x: centres[index][0], y: centres[index][1] - radius - theme.size * 0.6, beside: false };
      });
      const corners = CORNERS[layer.marker];
      const whole = centres.filter(isWhole);
      const shape = corners.length
        ? { runs: whole.map((at) => corners.map((step, index) => at[index % 2] + step * radius)), closed: true }
        : { runs: whole, radius };
      return drawn(shape, { fill: color }, labels);
    }
    case "rule": {
      const upright = layer.axis === "x";
      const at = upright ? across(layer.at) : up(layer.at);
      const run = upright ? [at, box.y, at, box.y + box.height] : [box.x, at, box.x + box.width, at];
      const label = { words: layer.label, x: run[0], y: run[1] + theme.size * (upright ? 0.7 : -0.7), beside: true };
      return drawn({ runs: [run] }, { stroke: color, lineWidth: 1, lineDash: DASHES[layer.dash] }, [label]);
    }
  }
}

/** @param {number[]} run */
function isWhole(run) {
  return !run.some(Number.isNaN);
}

/**
 * Labels kept inside the panel and moved clear of each other; one that finds no room is left out.
 * @param {Label[]} labels
 * @param {Box} box
 * @param {Theme} theme
 */
export function placeLabels(labels, box, theme) {
  /** @type {{left: number, right: number, y: number}[]} */
  const taken = [];
  const [line, right, bottom] = [theme.size * LINE, box.x + box.width, box.y + box.height];
  return labels.flatMap(({ words, x, y, beside }) => {
    if (!words || !(x >= box.x && x <= right && y >= box.y - 2 * line && y <= bottom)) return [];
    const width = textWidth(words, theme);
    const cramped = y < box.y + line / 4;
    const wanted = beside || cramped ? (x - 8 - width > box.x ? x - 5 - width : x + 5) : x - width / 2;
    const left = Math.max(box.x + 3, Math.min(wanted, right - width));
    const free = [0, 1, 2, 3, 4, 5, 6, 7, 8]
      .map((lines) => Math.max(y, box.y + line / 4) + lines * (beside ? line : -line))
      .filter((at) => at > box.y && at < bottom - line / 2)
      .find(
        (at) => !taken.some((t) => left < t.right + 3 && left + width > t.left - 3 && Math.abs(at - t.y) < line - 1),
      );
    if (free === undefined) return [];
    taken.push({ left, right: left + width, y: free });
    return [text(words, left, free, theme, theme.halo ? { stroke: theme.halo, lineWidth: 3 } : {})];
  });
}
