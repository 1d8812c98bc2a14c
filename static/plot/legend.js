/**
 * A legend whose keys are small drawings of the layers themselves.
 * @import {Axis, Figure, Image, Layer} from "./model.js"
 * @import {Mark} from "./layers.js"
 * @import {Theme} from "./theme.js"
 */
import { rampOf } from "./image.js";
import { drawLayer, text, textHeight, textWidth, wrapped } from "./layers.js";
import { imageOf } from "./model.js";
import { ticksOf } from "./ticks.js";

/** @type {Axis} */
const UNIT = { label: "", low: 0, high: 1, log: false, ticks: null, limits: null };
/** How much wider bold text is at most. */
const BOLD = 1.12;

/**
 * A specimen of a layer that fills the unit square.
 * @param {Layer} layer
 * @returns {Layer}
 */
function specimen(layer) {
  switch (layer.type) {
    case "line":
      return { ...layer, x: [0, 1], y: [0.5, 0.5] };
    case "rule":
      return { ...layer, axis: "y", at: 0.5 };
    case "points":
      return { ...layer, x: [0.5], y: [0.5], size: 7, opacity: 1 };
    case "segments":
      return { ...layer, x: [0.5], low: [0], high: [1] };
    default:
      return { ...layer, type: "area", x: [0, 1], low: [0, 0], high: [1, 1] };
  }
}

/**
 * An image's scale with its label, at the right end of a line.
 * @param {Image} image
 * @param {{x: number, y: number, width: number}} room
 * @param {Theme} theme
 */
function colorBar(image, room, theme) {
  const { label, low, high } = image.scale;
  const width = Math.min(theme.size * 13, room.width * 0.45);
  const box = { x: room.x + room.width - width, y: room.y + theme.size * 0.2, width, height: theme.size * 0.8 };
  const ticks = ticksOf({ ...UNIT, low, high }, width / (theme.size * 3.2)).map(([value, words]) => {
    const x = box.x + (width * (value - low)) / (high - low);
    return text(words, x, box.y + theme.size * 1.5, theme, { align: "center", fontSize: theme.size * 0.9 });
  });
  const name = text(label, box.x - theme.size * 0.7, box.y + box.height / 2, theme, { align: "right" });
  return [drawLayer(rampOf(image), { x: UNIT, y: UNIT }, box, theme).path, name, ...ticks];
}

/**
 * The colour bar and the legend, flowing from a top left corner over as many lines as it needs.
 * @param {Figure} figure
 * @param {{x: number, y: number, width: number}} room
 * @param {Theme} theme
 */
function drawLegend(figure, room, theme) {
  const named = figure.panels.flatMap((panel) => panel.layers).filter((layer) => layer.name);
  const [keyWidth, gap] = [theme.size * 1.8, theme.size * 0.3];
  /** @type {Mark[]} */
  const marks = [];
  const image = figure.panels.map(imageOf).find(Boolean);
  const barHeight = image ? theme.size * 2 : 0;
  if (image) marks.push(...colorBar(image, room, theme));
  let [x, y, bottom] = [room.x, room.y + barHeight, room.y + barHeight];
  for (const name of new Set(named.map((layer) => layer.name))) {
    const words = wrapped(name, room.width - keyWidth - 5, theme);
    const width = keyWidth + 5 + textWidth(words, theme);
    if (x > room.x && x + width > room.x + room.width) [x, y] = [room.x, bottom];
    bottom = Math.max(bottom, y + textHeight(words, theme) + gap);
    const box = { x, y: y + theme.size * 0.1, width: keyWidth, height: theme.size * 0.8 };
    const kinds = new Map(named.filter((layer) => layer.name === name).map((layer) => [layer.type, layer]));
    if (kinds.size > 1) kinds.delete("segments");
    for (const layer of kinds.values()) marks.push(drawLayer(specimen(layer), { x: UNIT, y: UNIT }, box, theme).path);
    marks.push(text(words, x + keyWidth + 5, y + textHeight(words, theme) / 2 - 1, theme));
    x += width + theme.size * 1.2;
  }
  return { marks, height: bottom - room.y };
}

/**
 * All that stands above the panels: the title, the colour bar and the legend.
 * @param {Figure} figure
 * @param {number} width
 * @param {Theme} theme
 */
export function drawHead(figure, width, theme) {
  const large = { ...theme, size: theme.size * 1.15 };
  const title = wrapped(figure.title, (width - theme.size) / BOLD, large);
  const y = textHeight(title, large) + (title ? theme.size * 0.7 : 0) + 2;
  const x = theme.size * (width > theme.size * 40 ? 4 : 0.5);
  const { marks, height } = drawLegend(figure, { x, y, width: width - theme.size * 1.4 - x }, theme);
  const style = /** @type {const} */ ({ align: "center", fill: theme.ink, fontWeight: "bold" });
  return { marks: [...marks, ...(title ? [text(title, width / 2, y / 2, large, style)] : [])], height: y + height };
}
