/** A figure as a file for a paper. @import {Figure} from "./model.js" */
import "zrender/lib/canvas/canvas.js";
import "zrender/lib/svg/svg.js";
import { init } from "zrender/lib/zrender.js";
import { element } from "../dom.js";
import { manifest } from "../engine/assets.js";
import { layOut } from "./chart.js";
import { paperTheme } from "./theme.js";

/** @typedef {{width: number, height: number, points: number}} Page Millimetres, and the text's size in points. */

const MILLIMETRES_PER_INCH = 25.4;
const PIXELS_PER_INCH = 96;
/** A little under the 4096 by 4096 at which iOS caps a canvas; past that, it draws nothing. */
const MOST_PIXELS = 16.7e6;

/**
 * Draws the figure off the screen and hands over the element that holds it.
 * @template Result
 * @param {Figure} figure
 * @param {Page} page
 * @param {{renderer: "svg" | "canvas", devicePixelRatio?: number}} renderer
 * @param {(holder: HTMLElement, width: number, height: number) => Result} take
 */
function offScreen(figure, page, renderer, take) {
  const [width, height] = [page.width, page.height].map((length) => (length / MILLIMETRES_PER_INCH) * PIXELS_PER_INCH);
  const holder = document.createElement("div");
  const surface = init(holder, { ...renderer, width, height });
  try {
    const { drawing, boxes } = layOut(figure, width, height, paperTheme((page.points / 72) * PIXELS_PER_INCH));
    if (boxes.some((box) => box.width <= 0 || box.height <= 0)) {
      throw new Error("The figure does not fit. Make it larger, or the text smaller.");
    }
    surface.setBackgroundColor("#ffffff");
    surface.add(drawing);
    surface.flush();
    return take(holder, width, height);
  } finally {
    surface.dispose();
  }
}

/** @type {(figure: Figure, page: Page) => SVGSVGElement} */
function drawing(figure, page) {
  return offScreen(figure, page, { renderer: "svg" }, (holder, width, height) => {
    const svg = /** @type {SVGSVGElement} */ (holder.querySelector("svg"));
    svg.removeAttribute("style");
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    svg.setAttribute("width", `${page.width}mm`);
    svg.setAttribute("height", `${page.height}mm`);
    // Drawing programs and word processors ignore dominant-baseline.
    for (const text of svg.querySelectorAll("text")) {
      text.removeAttribute("dominant-baseline");
      text.setAttribute("dy", "0.35em");
    }
    const description = document.createElementNS(svg.namespaceURI, "desc");
    description.textContent = figure.summary;
    svg.prepend(description);
    return /** @type {SVGSVGElement} */ (svg.cloneNode(true));
  });
}

/** @type {(figure: Figure, page: Page) => Blob} */
export function toSvg(figure, page) {
  const markup = new XMLSerializer().serializeToString(drawing(figure, page)).replace(/(?![\t\n\r])\p{Cc}/gu, "");
  return new Blob(['<?xml version="1.0" encoding="UTF-8"?>\n', markup], { type: "image/svg+xml" });
}

/** Runs the script that writes PDF. The one-file build holds its text, and a host serves it as a file. */
async function runPdfScript() {
  const text = document.getElementById("pdf-source")?.textContent;
  if (text) return document.head.append(element("script", { text }));
  const script = element("script", { src: manifest.pdf });
  const loaded = new Promise((resolve) => Object.assign(script, { onload: resolve, onerror: resolve }));
  document.head.append(script);
  await loaded;
}

/** The writer of PDF is a script of its own, which is loaded when it is first needed. */
async function pdfWriter() {
  const scope = /** @type {{pdfOf?: typeof import("./pdf.js").pdfOf}} */ (globalThis);
  if (!scope.pdfOf) await runPdfScript();
  if (!scope.pdfOf) throw new Error("The part that writes PDF did not load. Check the connection, or save SVG.");
  return scope.pdfOf;
}

/** @type {(figure: Figure, page: Page) => Promise<Blob>} */
export const toPdf = async (figure, page) => (await pdfWriter())(drawing(figure, page), page);

/** @param {Page} page The most dots per inch at which its PNG fits a canvas. */
export const finestResolution = ({ width, height }) =>
  Math.floor(Math.sqrt(MOST_PIXELS / (width * height)) * MILLIMETRES_PER_INCH);

/** @type {(figure: Figure, page: Page, dotsPerInch: number) => Promise<Blob>} */
export async function toPng(figure, page, dotsPerInch) {
  const [width, height] = [page.width, page.height].map((mm) => Math.round((mm / MILLIMETRES_PER_INCH) * dotsPerInch));
  const canvas = new OffscreenCanvas(width, height);
  offScreen(figure, page, { renderer: "canvas", devicePixelRatio: dotsPerInch / PIXELS_PER_INCH }, (holder) => {
    const drawn = /** @type {HTMLCanvasElement} */ (holder.querySelector("canvas"));
    canvas.getContext("2d")?.drawImage(drawn, 0, 0, width, height);
  });
  const png = await canvas.convertToBlob({ type: "image/png" });
  const afterHeader = 33;
  return new Blob([png.slice(0, afterHeader), resolutionChunk(dotsPerInch), png.slice(afterHeader)], png);
}

/**
 * PNG's pHYs chunk, by which other programs place the picture at its size in millimetres. A canvas writes none.
 * @param {number} dotsPerInch
 */
function resolutionChunk(dotsPerInch) {
  const chunk = new Uint8Array(21);
  const fields = new DataView(chunk.buffer);
  fields.setUint32(0, 9);
  chunk.set(new TextEncoder().encode("pHYs"), 4);
  for (const at of [8, 12]) fields.setUint32(at, Math.round((dotsPerInch / MILLIMETRES_PER_INCH) * 1000));
  chunk[16] = 1;
  let checksum = ~0;
  for (const byte of chunk.subarray(4, 17)) {
    checksum ^= byte;
    for (let bit = 0; bit < 8; bit++) checksum = (checksum >>> 1) ^ (checksum & 1 ? 0xedb88320 : 0);
  }
  fields.setInt32(17, ~checksum);
  return chunk;
}
