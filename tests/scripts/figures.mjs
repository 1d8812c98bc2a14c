/** Small figures, in the form in which Python sends them. */

export const theme = {
  series: ["#00f", "#f80"],
  ink: "#000",
  muted: "#888",
  text: "#444",
  grid: "#eee",
  font: "sans-serif",
  size: 12,
};

export const axis = (low, high, more = {}) => ({
  label: "",
  low,
  high,
  log: false,
  ticks: null,
  limits: null,
  ...more,
});

export function line(x, y, more = {}) {
  return { type: "line", name: "", color: 0, opacity: 1, dash: "solid", width: 1, x, y, ...more };
}

export function panel(more = {}) {
  return { x: axis(0, 10), y: axis(0, 1), layers: [], row: 0, column: 0, title: "", title_at: "above", ...more };
}

export const figure = (panels, more = {}) => ({ title: "", panels, rows: [1], columns: [1], main: 0, ...more });
