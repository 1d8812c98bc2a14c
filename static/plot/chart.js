/**
 * A figure laid out as one drawing, the same for the screen and for export.
 * @import {Box, Figure, Panel} from "./model.js"
 * @import {Mark} from "./layers.js"
 * @import {Theme} from "./theme.js"
 */
import Rect from "zrender/lib/graphic/shape/Rect.js";
import { drawXAxis, drawYAxis, LABEL_MARGIN } from "./axes.js";
import { drawLayer, group, LINE, placeLabels, shortened, text, textHeight, textWidth, wrapped } from "./layers.js";
import { drawHead } from "./legend.js";
import { fractionOf, mainPanel } from "./model.js";
import { ticksOf } from "./ticks.js";

/** The share of a figure's height up to which a row grows for its labels, and which the other rows keep at least. */
const MOST_FOR_LABELS = 0.45;
/** The room of a named tick, in heights of its label. It makes up for the gaps between rows. */
const TICK_SPACING = 1.15;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number);

/**
 * Starts and lengths of parts that share a stretch in proportion.
 * @param {number[]} shares
 * @param {number} start
 * @param {number} length
 * @param {number[]} gaps The room before each part.
 */
function divide(shares, start, length, gaps) {
  const unit = (length - sum(gaps)) / sum(shares);
  let next = start;
  return shares.map((share, index) => {
    const part = { start: next + gaps[index], length: share * unit };
    next = part.start + part.length;
    return part;
  });
}

/**
 * A tick's label wrapped to a width, or to the least greater one at which it needs no more than so many lines.
 * @type {(label: string, width: number, lines: number, theme: Theme) => string}
 */
function fitted(label, width, lines, theme) {
  const words = wrapped(label, width, theme);
  return words.split("\n").length > Math.max(lines, 1) ? fitted(label, width * 1.1, lines, theme) : words;
}

/**
 * The rows' shares of a height, after a low row has grown to hold all its named ticks.
 * @type {(figure: Figure, tall: number, labelWidth: number, theme: Theme) => number[]}
 */
function sharesWithLabels({ rows, panels }, tall, labelWidth, theme) {
  const needs = rows.map((_, row) => {
    const ticks = panels.find((panel) => panel.row === row)?.y.ticks ?? [];
    const heights = ticks.map(([, label]) => textHeight(wrapped(label, labelWidth, theme), theme));
    const need = (Math.max(0, ...heights) * ticks.length * TICK_SPACING) / tall;
    return Math.min(need, MOST_FOR_LABELS);
  });
  const shares = rows.map((share) => share / sum(rows));
  const isLow = shares.map((share, row) => share < needs[row]);
  const left = 1 - sum(needs.map((need, row) => (isLow[row] ? need : 0)));
  const others = sum(shares.map((share, row) => (isLow[row] ? 0 : share)));
  return left < MOST_FOR_LABELS
    ? rows
    : shares.map((share, row) => (isLow[row] ? needs[row] : (share * left) / others));
}

/**
 * The labels along one side, each with its middle; neighbours with the same label share one.
 * @param {{label: string, start: number, length: number}[]} parts
 */
function sharedLabels(parts) {
  const named = parts.filter(({ label }) => label).sort((a, b) => a.start - b.start);
  return named.flatMap(({ label, start }, index) => {
    if (named[index - 1]?.label === label) return [];
    const last = named.find((_, later) => later >= index && named[later + 1]?.label !== label) ?? named[index];
    return [{ label, middle: (start + last.start + last.length) / 2 }];
  });
}

/**
 * @param {Figure} figure
 * @param {number} width
 * @param {number} height
 * @param {Theme} usual
 * @returns {{drawing: Mark, boxes: Box[]}} The boxes are the panels', in pixels.
 */
export function layOut(figure, width, height, usual) {
  const theme = { ...usual, chosen: figure.colors };
  const { panels } = figure;
  const { size } = theme;
  const head = drawHead(figure, width, theme);
  const top = head.height + size * 0.55;
  /** @type {(label: string) => string} */
  const across = (label) => wrapped(label, width - size * 7, theme);
  /** @type {(label: string) => string} */
  const upright = (label) => wrapped(label, height - top - size * 2, theme);
  /** @type {(labels: string[]) => number} */
  const depth = (labels) => Math.max(size * LINE, ...labels.map((label) => textHeight(label, theme)));
  const [footDepth, sideDepth] = [
    depth(panels.map(({ x }) => across(x.label))),
    depth(panels.map(({ y }) => upright(y.label))),
  ];
  const bare = panels.every(({ x, y }) => x.ticks?.length === 0 && y.ticks?.length === 0);
  const tall = height - top - (bare ? 0 : size * 2.35 + footDepth);
  const gap = size * (figure.rows.length > 4 ? 0.3 : 0.9);
  const labelTheme = figure.rows.length > 4 ? { ...theme, size: size * 0.85 } : theme;

  const names = panels.map(({ title, title_at }) => (title_at === "beside" ? wrapped(title, width / 4, theme) : ""));
  const fits = panels.every(
    ({ row }, index) => textHeight(names[index], theme) < (tall * figure.rows[row]) / sum(figure.rows),
  );
  const columnWidth = (width - size * 6) / figure.columns.length;
  const headings = panels.map(({ title }, index) =>
    fits && names[index] ? "" : wrapped(shortened(title, 1.6 * columnWidth, labelTheme), columnWidth, labelTheme),
  );
  const right = width - size - Math.max(size * 0.4, ...names.map((name) => (fits ? textWidth(name, theme) : 0)));
  const above = figure.rows.map((_, row) => {
    const depths = headings.map((words, index) => (panels[index].row === row ? textHeight(words, labelTheme) : 0));
    return (row ? gap : 0) + Math.max(...depths.map((depth) => depth && depth + size * 0.25));
  });
  const labelWidth = width / 4.5;
  const shares = sharesWithLabels(figure, tall, labelWidth, theme);
  let rows = divide(shares, top, tall, above);

  const yTicks = panels.map(({ y, row }) => {
    const ticks = ticksOf(y, Math.min(rows[row].length / (size * 3.6), 7));
    const lines = Math.floor(rows[row].length / ticks.length / (size * LINE));
    return ticks.map(
      ([value, label]) => /** @type {[number, string]} */ ([value, fitted(label, labelWidth, lines, theme)]),
    );
  });
  const widest = Math.max(size, ...yTicks.flat().map(([, label]) => textWidth(label, theme)));
  let left = bare ? size : size * 0.85 + sideDepth + widest + LABEL_MARGIN;
  const before = figure.columns.map((_, column) => (column ? Math.max(gap, Math.min(size * 0.9, width / 80)) : 0));
  let columns = divide(figure.columns, left, right - left, before);
  const main = mainPanel(figure);
  if (main.equal) {
    const wanted = (main.x.high - main.x.low) / (main.y.high - main.y.low);
    const excess = columns[main.column].length / rows[main.row].length / wanted;
    const spare = (right - left - sum(before)) * Math.max(1 - 1 / excess, 0);
    columns = divide(figure.columns, left + spare / 2, right - left - spare, before);
    rows = divide(shares, top, tall - (tall - sum(above)) * Math.max(1 - excess, 0), above);
    left += spare / 2;
  }
  const boxes = panels.map(({ row, column }) => ({
    x: columns[column].start,
    y: rows[row].start,
    width: columns[column].length,
    height: rows[row].length,
  }));

  /** @type {Mark[]} */
  const paths = [];
  /** @type {Mark[]} */
  const texts = [...head.marks];
  const centred = /** @type {const} */ ({ align: "center", fill: theme.ink });
  /** @param {Panel} panel */
  const isLowest = (panel) => !panels.some((other) => other.column === panel.column && other.row > panel.row);
  /** @type {(words: string, middle: number, start: number, end: number) => number} */
  function inside(words, middle, start, end) {
    const half = (textWidth(words, theme) + size) / 2;
    return Math.min(Math.max(middle, start + half), end - half);
  }
  const sides = panels.filter(({ column }) => !column).map(({ y, row }) => ({ label: y.label, ...rows[row] }));
  for (const { label, middle } of sharedLabels(sides)) {
    const x = left - widest - LABEL_MARGIN - size * 0.6 - sideDepth / 2;
    const y = inside(upright(label), middle, head.height, height);
    texts.push(text(upright(label), x, y, theme, centred).attr({ rotation: Math.PI / 2 }));
  }
  const foot = sum(Object.values(rows[rows.length - 1])) + size * 2.1 + footDepth / 2;
  const feet = panels.filter(isLowest).map(({ x, column }) => ({ label: x.label, ...columns[column] }));
  for (const { label, middle } of sharedLabels(feet)) {
    texts.push(text(across(label), inside(across(label), middle, 0, width), foot, theme, centred));
  }
  const axes = panels.flatMap((panel, index) => {
    const box = boxes[index];
    const lowest = isLowest(panel);
    const leftmost = !panels.some((other) => other.row === panel.row && other.column < panel.column);
    const layers = panel.layers.map((layer) => drawLayer(layer, panel, box, labelTheme));
    const clipped = group(layers.map((layer) => layer.path));
    clipped.setClipPath(new Rect({ shape: { ...box, y: box.y - 1, height: box.height + 2 } }));
    paths.push(clipped);
    const labels = layers.flatMap((layer) => layer.labels);
    const raised = box.y - (size * 0.25 + textHeight(headings[index], labelTheme)) / 2;
    const middle = Math.min(box.x + box.width / 2, width - textWidth(headings[index], labelTheme) / 2);
    if (headings[index]) texts.push(text(headings[index], middle, raised, labelTheme, centred));
    else if (names[index]) texts.push(text(names[index], right + size / 2, box.y + box.height / 2, theme));
    texts.push(...placeLabels(labels, box, labelTheme));
    const longest = Math.max(0, ...ticksOf(panel.x, 8).map(([, label]) => textWidth(label, theme)));
    // The first label of a neighbour to the right reaches into this panel; without one, the picture ends.
    const crowded = panels.some(({ column, x }) => column === panel.column + 1 && x.ticks?.length !== 0);
    const room = Math.max(
      size * (figure.columns.length > 2 ? 2 : 5.5),
      longest * (figure.columns.length > 2 ? 1.2 : 1.8),
    );
    const xTicks = ticksOf(panel.x, Math.min(box.width / room, 9)).filter(([value, label]) => {
      const after = (1 - fractionOf(panel.x, value)) * box.width;
      return crowded ? after > longest - before[1] : after + width - right > textWidth(label, theme) / 2 - 2;
    });
    const xShown = { labels: lowest, line: panel.x.ticks?.length !== 0 };
    const yShown = { labels: leftmost, line: leftmost && yTicks[index].length > 0 };
    return [
      ...drawYAxis(panel.y, yTicks[index], box, yShown, theme),
      ...drawXAxis(panel.x, xTicks, box, xShown, theme),
    ];
  });
  return { drawing: group([...axes, ...paths, ...texts]), boxes };
}
