/**
 * A report on the page: facts, figures, notes and tables.
 * @import {Note, Options, Report, Sheet} from "./protocol.js"
 * @import {Figure, Range} from "./plot/model.js"
 * @import {Manner} from "./controls.js"
 */
import { arrange, button, byId, element, tableOf } from "./dom.js";
import { Plot } from "./plot/plot.js";
import { darkScheme } from "./plot/theme.js";

const output = byId("bandwidth", HTMLOutputElement);

/** @param {Sheet} sheet */
function titled(sheet) {
  const section = element("section", {}, element("h2", {}, sheet.title), tableOf(sheet));
  section.dataset.key = sheet.key;
  const rest = `The first ${sheet.rows.length} of ${sheet.total.toLocaleString("en")} rows. The data sheet has them all.`;
  if (sheet.total > sheet.rows.length) section.append(element("p", { className: "hint" }, rest));
  return section;
}

export class Result {
  /** @type {Map<string, Plot>} */
  plots = new Map();
  /** @type {Report | undefined} */
  report;
  #change;

  /** @param {(changes: Options, manner: Manner) => void} change */
  constructor(change) {
    this.#change = change;
    darkScheme.addEventListener("change", () => this.#redraw());
    window.addEventListener("beforeprint", () => this.#redraw());
  }

  /** The report, unless it is about to be replaced. */
  get settled() {
    return document.body.dataset.state === "busy" ? undefined : this.report;
  }

  /** Takes the numbers down until `show`. */
  withdraw() {
    this.report = undefined;
    output.removeAttribute("data-value");
    for (const value of document.querySelectorAll("#bandwidth, #facts dd:not(:has(output)), #findings li")) {
      value.textContent = "";
    }
  }

  /**
   * @param {Report} report
   * @param {Range | undefined} zoom
   */
  show(report, zoom) {
    this.report = report;
    this.#showFacts(report);
    const lists = { caution: byId("cautions"), remark: byId("notes") };
    const focused = Object.values(lists).find((list) => list.contains(document.activeElement));
    for (const [weight, list] of Object.entries(lists)) {
      list.replaceChildren(...report.notes.filter((note) => note.weight === weight).map((note) => this.#item(note)));
    }
    byId("tables").replaceChildren(...report.tables.map(titled));
    byId("sheet-open").hidden = report.sheets.length + report.tables.length === 0;
    this.#showFigures(report, zoom);
    // A remedy's button goes with its note. The keyboard carries on from the same place.
    if (focused) (focused.querySelector("button") ?? byId("result")).focus({ preventScroll: true });
  }

  /** @param {Note} note */
  #item({ text, action, remedy, answers }) {
    const offers = Object.entries({ ...(action && { [action]: remedy }), ...answers });
    const buttons = offers.map(([label, options]) => button(label, () => this.#change(options, "click")));
    return element("li", {}, element("span", {}, text), ...(buttons.length ? [element("div", {}, ...buttons)] : []));
  }

  /** @param {Report} report */
  #showFacts({ facts, findings, slider }) {
    const own = facts.find((fact) => fact.role === "bandwidth");
    const holder = byId("bandwidth-fact");
    holder.hidden = !own;
    byId("bandwidth-label").textContent = own?.label ?? "Bandwidth";
    output.value = own?.text ?? "";
    if (slider) output.dataset.value = String(slider.value);
    else output.removeAttribute("data-value");
    /** @param {string} role */
    const listed = (role) =>
      facts
        .filter((fact) => fact.role === role)
        .map(({ label, text }) => element("div", {}, element("dt", {}, label), element("dd", {}, text)));
    arrange(byId("facts"), [holder, ...listed("major")]);
    byId("findings").replaceChildren(...findings.map((finding) => element("li", {}, finding)));
    byId("minor-facts").replaceChildren(...listed("minor"));
  }

  /** @type {(report: Report, zoom: Range | undefined) => void} */
  #showFigures({ figures, view }, zoom) {
    /** @param {Figure} figure */
    const plotFor = (figure) =>
      this.plots.get(figure.key) ?? new Plot(figure, (range) => this.#change({ zoom: range }, "slide"));
    const plots = figures.map(plotFor);
    for (const plot of this.plots.values()) if (!plots.includes(plot)) plot.dispose();
    this.plots = new Map(figures.map((figure, index) => [figure.key, plots[index]]));
    const elements = plots.map((plot) => plot.element);
    const leading = view === "learn" ? elements.length : 1;
    arrange(byId("main-figure"), elements.slice(0, leading));
    arrange(byId("figures"), elements.slice(leading));
    for (const [index, plot] of plots.entries()) plot.show(figures[index], zoom);
  }

  #redraw() {
    for (const plot of this.plots.values()) plot.draw();
  }
}
