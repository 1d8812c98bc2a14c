/** A drawing as a PDF in which text stays text. Its font, Arimo, has the widths of the Arial that it was laid out in. */
// @ts-expect-error The bundler gives the fonts in Base64.
import regular from "@expo-google-fonts/arimo/400Regular/Arimo_400Regular.ttf";
// @ts-expect-error
import bold from "@expo-google-fonts/arimo/700Bold/Arimo_700Bold.ttf";
import { jsPDF } from "jspdf";
import { svg2pdf } from "svg2pdf.js";

const FAMILY = "Arimo";

/** @type {(svg: SVGSVGElement, size: {width: number, height: number}) => Promise<Blob>} The size is in millimetres. */
export async function pdfOf(svg, { width, height }) {
  const orientation = width > height ? "landscape" : "portrait";
  const pdf = new jsPDF({ unit: "mm", format: [width, height], orientation, compress: true, putOnlyUsedFonts: true });
  for (const [style, font] of Object.entries({ normal: regular, bold })) {
    pdf.addFileToVFS(`${style}.ttf`, font);
    pdf.addFont(`${style}.ttf`, FAMILY, style);
  }
  const { metadata } = pdf.setFont(FAMILY).getFont();
  for (const text of svg.querySelectorAll("text")) {
    const lacking = [...(text.textContent ?? "")].find((letter) => !metadata.characterToGlyph(letter.codePointAt(0)));
    if (lacking) throw new Error(`The font of the PDF has no “${lacking}”. Change that text, or save SVG or PNG.`);
    const style = text.getAttribute("style") ?? "";
    text.removeAttribute("style");
    text.setAttribute("font-family", FAMILY);
    const size = Number(style.match(/([\d.]+)px/)?.[1]);
    text.setAttribute("font-size", String(size));
    // The converter would take an em for 16 pixels.
    text.setAttribute("dy", String(Number.parseFloat(text.getAttribute("dy") ?? "0") * size));
    text.setAttribute("font-weight", style.includes("bold") ? "bold" : "normal");
  }
  await svg2pdf(svg, pdf, { width, height });
  return pdf.output("blob");
}

Object.assign(globalThis, { pdfOf });
