/**
 * Colours and type of figures. The palettes are those of `kde_core.figure.palette`.
 * @typedef {{series: string[], ink: string, muted: string, text: string, grid: string, halo?: string, font: string,
 *   size: number, sequential: string[], diverging: string[], density: number, chosen?: Record<number, string>}} Theme
 *   `density`: dots to a pixel. `chosen`: the user's colours, by the number of their series.
 */
import { opening } from "../protocol.js";

const SCREEN_FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Helvetica, Arial, sans-serif';

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @returns {Theme} */
export function screenTheme() {
  const size = Math.round(Number.parseFloat(getComputedStyle(document.documentElement).fontSize) * 0.78);
  const colors = darkScheme.matches
    ? { ...opening.palettes.dark, text: "#b4bdc9", grid: "#262e3a", halo: "#181f29" }
    : { ...opening.palettes.light, text: "#4a5565", grid: "#edf0f4", halo: "#ffffff" };
  return { ...colors, font: SCREEN_FONT, size, density: devicePixelRatio };
}

/**
 * Black on white without grid lines, whatever the screen shows.
 * @param {number} size Text height in CSS pixels.
 * @returns {Theme}
 */
export function paperTheme(size) {
  const font = "Arial, Helvetica, sans-serif";
  return { ...opening.palettes.paper, text: "#000000", grid: "", font, size, density: 4 };
}

/**
 * @param {Theme} theme
 * @param {number} slot A series' number, or -1 for ink and -2 for grey.
 */
export function colorOf(theme, slot) {
  if (theme.chosen?.[slot]) return theme.chosen[slot];
  return slot >= 0 ? theme.series[slot % theme.series.length] : slot === -1 ? theme.ink : theme.muted;
}
