/**
 * A legend whose keys are small drawings of the layers themselves.
 * @import {Axis, Figure, Layer} from "./model.js"
 * @import {Mark} from "./layers.js"
 * @import {Theme} from "./theme.js"
 */
import { drawLayer, text, textWidth } from "./layers.js";

/** @type {Axis} */
const UNIT = { label: "", low: 0, high: 1, log: false, ticks: null, limits: null };
const LONGEST_NAME = 40;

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
 * The legend, flowing from a top left corner over as many lines as it needs.
 * @param {Figure} figure
 * @param {{x: number, y: number, width: number}} room
 * @param {Theme} theme
 */
export function drawLegend(figure, room, theme) {
  const named = figure.panels.flatMap((panel) => panel.layers).filter((layer) => layer.name);
  const [keyWidth, line] = [theme.size * 1.6, theme.size * 1.45];
  /** @type {Mark[]} */
  const marks = [];
  let [x, y] = [room.x, room.y];
  for (const name of new Set(named.map((layer) => layer.name))) {
    const words = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
    const width = keyWidth + 5 + textWidth(words, theme);
    if (x > room.x && x + width > room.x + room.width) [x, y] = [room.x, y + line];
    const box = { x, y: y + theme.size * 0.1, width: keyWidth, height: theme.size * 0.8 };
    const kinds = new Map(named.filter((layer) => layer.name === name).map((layer) => [layer.type, layer]));
    if (kinds.size > 1) kinds.delete("segments");
    for (const layer of kinds.values()) marks.push(drawLayer(specimen(layer), { x: UNIT, y: UNIT }, box, theme).path);
    marks.push(text(words, x + keyWidth + 5, y + theme.size / 2, theme));
    x += width + theme.size * 1.2;
  }
  return { marks, height: marks.length ? y + line - room.y : 0 };
}
