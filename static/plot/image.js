/**
 * Heat maps. Python sends a byte for each cell: its place on the colour scale, or BLANK.
 * @import {Box, ColorScale, Image} from "./model.js"
 * @import {Theme} from "./theme.js"
 */
import Picture from "zrender/lib/graphic/Image.js";
import { bytesOf, element } from "../dom.js";

const BLANK = 255;
/** @type {WeakMap<Image, Uint8Array>} */
const decoded = new WeakMap();

/** @param {Image} image */
function cellsOf(image) {
  const cells = decoded.get(image) ?? bytesOf(image.values);
  decoded.set(image, cells);
  return cells;
}

/** @type {(width: number, height: number) => CanvasRenderingContext2D} */
export const blankCanvas = (width, height) =>
  /** @type {CanvasRenderingContext2D} */ (element("canvas", { width, height }).getContext("2d"));

/** @type {(box: Box, theme: Theme) => number[]} */
export const dotsOf = (box, theme) =>
  [box.width, box.height].map((length) => Math.max(Math.round(length * theme.density), 1));

/**
 * The pixel for each byte.
 * @param {ColorScale} scale
 * @param {Theme} theme
 */
function colorsOf(scale, theme) {
  const stops = scale.diverging ? theme.diverging : theme.sequential;
  /** @type {(stop: number, channel: number) => number} */
  const level = (stop, channel) => Number.parseInt(`${stops[stop]}ff`.slice(1 + 2 * channel, 3 + 2 * channel), 16);
  const channels = new Uint8ClampedArray(4 * (BLANK + 1));
  for (let index = 0; index < 4 * BLANK; index++) {
    const at = ((index >> 2) / (BLANK - 1)) * (stops.length - 1);
    const [from, to] = [level(Math.floor(at), index % 4), level(Math.ceil(at), index % 4)];
    channels[index] = from + (to - from) * (at % 1);
  }
  return new Uint32Array(channels.buffer);
}

/**
 * The part of an image within a box. Cells keep sharp edges; those smaller than a dot are averaged.
 * @param {Image} image
 * @param {number[]} edges In pixels: those of `image.x`, then those of `image.y`.
 * @param {Box} box
 * @param {Theme} theme
 */
export function drawImage(image, edges, box, theme) {
  const [[rows, columns], cells, colors] = [image.shape, cellsOf(image), colorsOf(image.scale, theme)];
  const picture = new ImageData(columns, rows);
  const dots = new Uint32Array(picture.data.buffer);
  for (let index = 0; index < dots.length; index++) dots[index] = colors[cells[index]];
  const [width, height] = dotsOf(box, theme);
  const [left, right] = edges.slice(0, 2).map((edge) => ((edge - box.x) * width) / box.width);
  const [first, last] = edges.slice(2).map((edge) => ((edge - box.y) * height) / box.height);

  /** @type {(source: HTMLCanvasElement, height: number, scale: number[], shift: number[]) => HTMLCanvasElement} */
  function stretched(source, height, [across, down], [x, y]) {
    const target = blankCanvas(width, height);
    target.imageSmoothingEnabled = Math.abs(across * down) < 1;
    target.imageSmoothingQuality = "high";
    target.setTransform(across, 0, 0, down, x, y);
    target.drawImage(source, 0, 0);
    return target.canvas;
  }
  const small = blankCanvas(columns, rows);
  small.putImageData(picture, 0, 0);
  const wide = stretched(small.canvas, rows, [(right - left) / columns, 1], [left, 0]);
  const whole = stretched(wide, height, [1, (last - first) / rows], [0, first]);
  return new Picture({ style: { image: whole, ...box, opacity: image.opacity } });
}

/** @type {(image: Image) => Image} The image's scale as one row, from 0 to 1. */
export function rampOf(image) {
  const values = btoa(String.fromCharCode(...Array(BLANK).keys()));
  return { ...image, values, shape: [1, BLANK], x: [0, 1], y: [0, 1], opacity: 1 };
}

/**
 * The cell at a point: its row's name, and its place on the scale from 0 to 1, or null if it is blank.
 * @param {Image} image
 * @param {number} x
 * @param {number} y
 */
export function cellAt(image, x, y) {
  const shares = [(y - image.y[0]) / (image.y[1] - image.y[0]), (x - image.x[0]) / (image.x[1] - image.x[0])];
  if (shares.some((share) => share < 0 || share > 1)) return undefined;
  const [row, column] = image.shape.map((count, side) => Math.min(Math.floor(shares[side] * count), count - 1));
  const byte = cellsOf(image)[row * image.shape[1] + column];
  return { name: image.rows.at(row), shade: byte === BLANK ? null : byte / (BLANK - 1) };
}
