/**
 * The export dialog: pictures, numbers, the methods paragraph, code and the link.
 * @import {Python} from "./python.js"
 * @import {Result} from "./result.js"
 * @import {Plot} from "./plot/plot.js"
 */
import { attempt, byId, bytesOf, copy, openAbout, SAVED, save } from "./dom.js";
import { labelsOf, relabelled } from "./plot/model.js";
import { finestResolution, toPdf, toPng, toSvg } from "./plot/picture.js";
import { saveCsv, sheetsOf } from "./sheet.js";

const status = byId("export-status");
const form = byId("picture-form", HTMLFormElement);
const choice = byId("export-figure", HTMLSelectElement);
const preview = byId("export-preview", HTMLImageElement);
const [title, x, y, width, height, font, dpi] = ["title", "x", "y", "width", "height", "font", "dpi"].map((name) =>
  byId(`export-${name}`, HTMLInputElement),
);

/** @type {(python: Python, result: Result, quantity: () => object) => void} */
export function setUpExport(python, result, quantity) {
  /** What was typed for each figure, by its `identity`. @type {Map<string, string[]>} */
  const edits = new Map();
  /** A typed title goes with every figure. Like all that was typed, it ends with the column or the data. */
  let titled = { owner: quantity(), view: "", text: "" };
  let code = Promise.resolve("");
  const seen = () => /** @type {Plot} */ (result.plots.get(choice.value)).seen;
  const figure = () => relabelled(seen(), { title: title.value, x: x.value, y: y.value });

  function page() {
    const wrong = [width, height, font, dpi].find((input) => !input.validity.valid);
    if (wrong) throw new Error(`${wrong.labels?.[0].textContent?.trim()} must be from ${wrong.min} to ${wrong.max}.`);
    return { width: width.valueAsNumber, height: height.valueAsNumber, points: font.valueAsNumber };
  }

  const showPreview = () =>
    attempt(status, "", async () => {
      const picture = toSvg(figure(), page());
      URL.revokeObjectURL(preview.src);
      preview.src = URL.createObjectURL(picture);
    });

  const identity = () => JSON.stringify([seen().key, seen().aspect, labelsOf(seen())]);

  function chooseFigure() {
    const { aspect, rows } = seen();
    const labels = labelsOf(seen());
    const fitting = Math.min(Math.max(Math.round((width.valueAsNumber || 140) * aspect), 60, 12 * rows.length), 240);
    const own = [labels.title, labels.x, labels.y, String(fitting)];
    [title.value, x.value, y.value, height.value] = edits.get(identity()) ?? own;
    title.value = titled.text || title.value;
    return showPreview();
  }

  byId("export-open").onclick = async () => {
    const report = await openAbout(byId("export", HTMLDialogElement), status, result);
    if (!report) return;
    choice.replaceChildren(
      ...[...report.figures, ...(report.detail?.figures ?? [])].map(({ key, heading }) => new Option(heading, key)),
    );
    byId("export-npz").hidden = !report.arrays;
    byId("methods-text").textContent = report.methods;
    byId("python-text").textContent = "";
    byId("export-texts").hidden = report.view === "learn";
    if (titled.owner !== quantity() || titled.view !== report.view) {
      titled = { owner: quantity(), view: report.view, text: "" };
      edits.clear();
    }
    chooseFigure();
    if (report.view === "learn") return;
    code = python.demand("export", { format: "python" }, "code").then(({ text }) => text);
    byId("python-text").textContent = await code.catch((error) => error.message);
  };
  form.oninput = ({ target }) => {
    if (target === choice) return chooseFigure();
    if (target === title) titled.text = title.value;
    edits.set(
      identity(),
      [title, x, y, height].map(({ value }) => value),
    );
    showPreview();
  };
  form.onsubmit = (event) => event.preventDefault();

  const name = () => (choice.value === "main" ? result.report?.view : choice.value);
  /** @type {Record<string, () => Promise<unknown>>} */
  const savers = {
    svg: async () => save(`${name()}.svg`, toSvg(figure(), page())),
    pdf: async () => save(`${name()}.pdf`, await toPdf(figure(), page())),
    async png() {
      const used = Math.min(dpi.valueAsNumber, finestResolution(page()));
      save(`${name()}.png`, await toPng(figure(), page(), used));
      if (used < dpi.valueAsNumber) return `Drawn at ${used} dpi: phones allow 16.7 million pixels. SVG has no limit.`;
    },
    csv: () => saveCsv(python, sheetsOf(result.report)[0].key),
    json: async () => {
      const { text } = await python.demand("export", { format: "json" });
      save(`${result.report?.view}.json`, new Blob([text], { type: "application/json" }));
    },
    npz: async () => {
      const { base64 } = await python.demand("export", { format: "npz" });
      save(`${result.report?.view}.npz`, new Blob([bytesOf(base64)]));
    },
  };
  for (const [format, saver] of Object.entries(savers)) {
    byId(`export-${format}`).onclick = () => attempt(status, SAVED, saver);
  }
  for (const copier of document.querySelectorAll("[data-copy]")) {
    const source = byId(copier.getAttribute("data-copy") ?? "");
    const text = () => (source.id === "python-text" ? code : (source.textContent ?? ""));
    copier.addEventListener("click", () => attempt(status, "Copied.", () => copy(text())));
  }
}
