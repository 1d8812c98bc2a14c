/**
 * Figures as Python sends them. `kde_core.figure.model` describes each field.
 *
 * @typedef {[number, number]} Range
 * @typedef {{label: string, low: number, high: number, log: boolean, ticks: [number, string][] | null,
 *   limits: Range | null, calendar?: [number, number, boolean] | null, asinh?: number | null,
 *   period?: number | null}} Axis
 * @typedef {(number | null)[]} Values
 * @typedef {"solid" | "dashed" | "dotted" | "long" | "dashdot"} Dash
 * @typedef {"circle" | "diamond" | "square" | "triangle"} Marker
 * @typedef {{name: string, color: number, opacity: number}} Styled
 * @typedef {Styled & {type: "line", x: Values, y: Values, dash: Dash, width: number}} Line
 * @typedef {Styled & {type: "area", x: Values, low: Values, high: Values}} Area
 * @typedef {Styled & {type: "points", x: Values, y: Values, size: number, marker: Marker, labels: string[]}} Points
 * @typedef {Styled & {type: "segments", x: Values, low: Values, high: Values, width: number}} Segments
 * @typedef {Styled & {type: "regions", rings: {x: Values, y: Values}[]}} Regions
 * @typedef {Styled & {type: "rule", axis: "x" | "y", at: number, label: string, dash: Dash}} Rule
 * @typedef {{label: string, low: number, high: number, diverging: boolean}} ColorScale
 * @typedef {Styled & {type: "image", values: string, shape: [number, number], x: Range, y: Range, scale: ColorScale,
 *   rows: string[]}} Image
 * @typedef {Styled & {type: "stencil", marked: string, shape: [number, number], x: Range, y: Range}} Stencil
 * @typedef {Line | Area | Points | Segments | Regions | Rule | Image | Stencil} Layer
 * @typedef {{x: Axis, y: Axis, layers: Layer[], row: number, column: number, title: string,
 *   title_at: "beside" | "above", equal?: boolean}} Panel
 * @typedef {{option: string, label: string, low: number, high: number}} Grip
 * @typedef {{key: string, heading: string, summary: string, panels: Panel[], title: string, rows: number[],
 *   columns: number[], aspect: number, main: number, grips?: Grip[], colors?: Record<number, string>}} Figure
 * @typedef {{x?: Range, y?: Range}} Zoom
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */

/**
 * Where a value lies along an axis: 0 at its low end, 1 at its high end.
 * @param {Axis} axis
 * @param {number} value
 */
export function fractionOf({ low, high, log, asinh }, value) {
  if (asinh) {
    const start = Math.asinh(low / asinh);
    return (Math.asinh(value / asinh) - start) / (Math.asinh(high / asinh) - start);
  }
  return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

/**
 * The inverse of `fractionOf`.
 * @param {Axis} axis
 * @param {number} fraction
 */
export function valueAt({ low, high, log, asinh }, fraction) {
  if (asinh) return asinh * Math.sinh((1 - fraction) * Math.asinh(low / asinh) + fraction * Math.asinh(high / asinh));
  return log ? low * (high / low) ** fraction : low + (high - low) * fraction;
}

/**
 * The figure with a different title and axis labels. The y label goes to the tallest panel of the first column.
 * @param {Figure} figure
 * @param {{title: string, x: string, y: string}} labels
 * @returns {Figure}
 */
export function relabelled(figure, labels) {
  const old = labelsOf(figure);
  /** @type {(panel: Panel, side: "x" | "y") => Axis} */
  const renamed = (panel, side) =>
    panel[side].label === old[side] && (old[side] || panel === mainPanel(figure))
      ? { ...panel[side], label: labels[side] }
      : panel[side];
  const panels = figure.panels.map((panel) => ({ ...panel, x: renamed(panel, "x"), y: renamed(panel, "y") }));
  return { ...figure, title: labels.title, panels };
}

/** @param {Figure} figure */
export function labelsOf(figure) {
  const first = figure.panels.filter((panel) => panel.column === 0);
  const y = mainPanel(figure).y.label || first.find((panel) => panel.y.label)?.y.label;
  return { title: figure.title, x: first.findLast((panel) => panel.x.label)?.x.label ?? "", y: y ?? "" };
}

/** @param {Panel} panel */
export const imageOf = (panel) => panel.layers.find((layer) => layer.type === "image");

/** Whether both axes are places, which zoom together. @param {Panel} panel */
export const isMap = (panel) => panel.layers.some(({ type }) => type === "regions" || type === "image");

/** @param {Figure} figure */
export const mainPanel = ({ panels, main }) => panels[main];
