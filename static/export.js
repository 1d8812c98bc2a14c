/**
 * The export dialog: pictures, numbers, the methods paragraph, code and the link.
 * @import {Python} from "./python.js"
 * @import {Result} from "./result.js"
 * @import {Plot} from "./plot/plot.js"
 */
import { attempt, byId, bytesOf, copy, save } from "./dom.js";
import { labelsOf, relabelled } from "./plot/model.js";
import { toPng, toSvg } from "./plot/picture.js";
import { saveCsv, sheetsOf } from "./sheet.js";

const status = byId("export-status");
const form = byId("picture-form", HTMLFormElement);
const choice = byId("export-figure", HTMLSelectElement);
const preview = byId("export-preview", HTMLImageElement);
const [title, x, y, width, height, font, dpi] = ["title", "x", "y", "width", "height", "font", "dpi"].map((name) =>
  byId(`export-${name}`, HTMLInputElement),
);

/** @type {(python: Python, result: Result) => void} */
export function setUpExport(python, result) {
  /** The figure's own labels when the fields were last filled; while they stay, so do the user's edits. */
  let filledFrom = "";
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

  function chooseFigure() {
    const { aspect, key, rows } = seen();
    const labels = labelsOf(seen());
    const source = JSON.stringify([key, aspect, labels]);
    if (source !== filledFrom) {
      [title.value, x.value, y.value] = [labels.title, labels.x, labels.y];
      height.value = String(
        Math.min(Math.max(Math.round((width.valueAsNumber || 140) * aspect), 60, 12 * rows.length), 240),
      );
    }
    filledFrom = source;
    return showPreview();
  }

  byId("export-open").onclick = async () => {
    const report = result.settled;
    if (!report) return;
    choice.replaceChildren(
      ...[...report.figures, ...(report.detail?.figures ?? [])].map(({ key, heading }) => new Option(heading, key)),
    );
    byId("export-npz").hidden = !report.arrays;
    byId("methods-text").textContent = report.methods;
    byId("python-text").textContent = "";
    byId("export-texts").hidden = report.view === "learn";
    byId("export", HTMLDialogElement).showModal();
    await chooseFigure();
    if (report.view === "learn") return;
    const code = await python
      .demand("export", { format: "python" }, "code")
      .catch((error) => ({ text: error.message }));
    byId("python-text").textContent = code.text;
  };
  form.oninput = (event) => (event.target === choice ? chooseFigure() : showPreview());
  form.onsubmit = (event) => event.preventDefault();

  const name = () => (choice.value === "main" ? result.report?.view : choice.value);
  /** @type {Record<string, () => Promise<void>>} */
  const savers = {
    svg: async () => save(`${name()}.svg`, toSvg(figure(), page())),
    png: async () => save(`${name()}.png`, await toPng(figure(), page(), dpi.valueAsNumber)),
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
    byId(`export-${format}`).onclick = () => attempt(status, "Saved.", saver);
  }
  for (const copier of document.querySelectorAll("[data-copy]")) {
    const source = byId(copier.getAttribute("data-copy") ?? "");
    copier.addEventListener("click", () => attempt(status, "Copied.", () => copy(source.textContent ?? "")));
  }
}
