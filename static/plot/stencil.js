/**
 * Marks too many to draw one by one. Python sends a bit for each cell of a fine grid.
 * @import {Box, Stencil} from "./model.js"
 * @import {Theme} from "./theme.js"
 */
import Picture from "zrender/lib/graphic/Image.js";
import { bytesOf } from "../dom.js";
import { blankCanvas, dotsOf } from "./image.js";
import { colorOf } from "./theme.js";

/** The opacity, of 255, of a dot that holds any mark at all. */
const FAINTEST = 60;

/**
 * The first cell under each dot along one side, and the one after its last.
 * @param {number} dots
 * @param {number} cells
 * @param {number[]} edges Those of the first and the last cell, as fractions of the side.
 */
function spans(dots, cells, [first, last]) {
  return Array.from({ length: dots }, (_, dot) => {
    const ends = [dot, dot + 1].map((edge) => Math.round((cells * (edge / dots - first)) / (last - first)));
    const start = Math.min(...ends);
    return [Math.max(start, 0), Math.min(Math.max(...ends, start + 1), cells)];
  });
}

/**
 * The part of a stencil within a box. Each dot is as strong as its share of marked cells.
 * @param {Stencil} stencil
 * @param {number[]} edges In pixels: those of `stencil.x`, then those of `stencil.y`.
 * @param {Box} box
 * @param {Theme} theme
 */
export function drawStencil(stencil, edges, box, theme) {
  const [[rows, columns], bits, [width, height]] = [stencil.shape, bytesOf(stencil.marked), dotsOf(box, theme)];
  const shares = edges.map((edge, index) => (index < 2 ? (edge - box.x) / box.width : (edge - box.y) / box.height));
  const across = spans(width, columns, shares.slice(0, 2));
  const picture = new ImageData(width, height);
  for (const [y, [top, bottom]] of spans(height, rows, shares.slice(2)).entries()) {
    for (let x = 0; x < width && top < bottom; x++) {
      const [left, right] = across[x];
      let count = 0;
      for (let start = top * columns; start < bottom * columns; start += columns) {
        for (let cell = start + left; cell < start + right; cell++) count += (bits[cell >> 3] >> (cell & 7)) & 1;
      }
      const share = count / ((bottom - top) * (right - left));
      if (count) picture.data[4 * (y * width + x) + 3] = FAINTEST + (255 - FAINTEST) * share;
    }
  }
  const context = blankCanvas(width, height);
  context.putImageData(picture, 0, 0);
  Object.assign(context, { globalCompositeOperation: "source-in", fillStyle: colorOf(theme, stencil.color) });
  context.fillRect(0, 0, width, height);
  return new Picture({ style: { image: context.canvas, ...box, opacity: stencil.opacity } });
}
