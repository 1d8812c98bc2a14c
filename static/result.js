/**
 * A report on the page: facts, figures, notes and tables.
 * @import {Detail, Note, Options, Report, Sheet} from "./protocol.js"
 * @import {Figure} from "./plot/model.js"
 * @import {Manner} from "./controls.js"
 */
import { arrange, button, byId, element, tableOf } from "./dom.js";
import { Plot } from "./plot/plot.js";
import { darkScheme } from "./plot/theme.js";
import { SortableUnits } from "./unit-table.js";

/** A click on a figure may be the first half of a double click, which must not find the page scrolled away. */
const DOUBLE_CLICK_MILLISECONDS = 350;
/** A p-value or a q-value with its sign, such as "p < 0.001". */
const CHANCE = /(\b[pq] [<=>] [\d.]*\d)/;
const output = byId("bandwidth", HTMLOutputElement);

/** @param {Sheet} sheet */
function titled(sheet) {
  const section = element("section", {}, element("h2", {}, sheet.title), tableOf(sheet));
  section.dataset.key = sheet.key;
  const rest = `The first ${sheet.rows.length} of ${sheet.total.toLocaleString("en")} rows. The data sheet has them all.`;
  if (sheet.total > sheet.rows.length) section.append(element("p", { className: "hint" }, rest));
  return section;
}

/** @param {string | undefined} topic The page of the manual that explains a finding. One file holds no manual. */
function helpOn(topic) {
  if (!topic || byId("manual").hidden) return [];
  const about = "How this was found";
  return [
    element("a", { className: "why", href: `manual/${topic}.html`, target: "_blank", ariaLabel: about, title: about }),
  ];
}

/** A sentence in pieces, so that no line ends within a p-value. @param {string} sentence */
function withChancesWhole(sentence) {
  const pieces = sentence.split(CHANCE);
  return pieces.map((piece) => (CHANCE.test(piece) ? element("span", { className: "unbroken" }, piece) : piece));
}

/** Shows the first item alone, and gives each a button that leads to the next. @param {HTMLElement[]} items */
function oneAtATime(items) {
  const buttons = items.map((item, place) => {
    const following = (place + 1) % items.length;
    const turn = () => {
      item.hidden = true;
      items[following].hidden = false;
      buttons[following].focus({ preventScroll: true });
    };
    item.hidden = place > 0;
    return button(`Next (${place + 1} of ${items.length})`, turn, "quiet small next");
  });
  if (items.length > 1) for (const [place, item] of items.entries()) item.append(buttons[place]);
  return items;
}

export class Result {
  /** @type {Map<string, Plot>} */
  plots = new Map();
  /** @type {Report | undefined} */
  report;
  #change;
  #units = new SortableUnits((name) => this.#pick(name));
  #scrollTimer = 0;

  /** @param {(changes: Options, manner: Manner) => void} change */
  constructor(change) {
    this.#change = change;
    byId("main-figure").ondblclick = () => clearTimeout(this.#scrollTimer);
    const toolbar = byId("toolbar");
    const measure = () => byId("result").style.setProperty("--toolbar-height", `${toolbar.offsetHeight}px`);
    new ResizeObserver(measure).observe(toolbar);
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
    for (const value of document.querySelectorAll("#bandwidth, #facts dd:not(:has(output)), .findings li, #sentence")) {
      value.textContent = "";
    }
  }

  /**
   * @param {Report} report
   * @param {Options} options
   */
  show(report, options) {
    this.report = report;
    this.#showFacts(report);
    const lists = { question: byId("questions"), caution: byId("cautions"), remark: byId("notes") };
    const focused = Object.values(lists).find((list) => list.contains(document.activeElement));
    for (const [weight, list] of Object.entries(lists)) {
      const notes = weight === "question" ? report.questions : report.notes.filter((note) => note.weight === weight);
      const items = notes.map((note) => this.#item(note));
      list.replaceChildren(...(weight === "remark" ? items : oneAtATime(items)));
    }
    byId("tables").replaceChildren(...report.tables.map(titled));
    byId("sheet-open").hidden = report.sheets.length + report.tables.length === 0;
    byId("unit-table").hidden = !report.unit_table;
    if (report.unit_table) this.#units.show(report.unit_table);
    const kept = [...report.figures, ...(report.detail?.figures ?? [])];
    this.#dropPlots((key) => !kept.some((figure) => figure.key === key));
    const leading = report.view === "learn" ? report.figures.length : 1;
    this.#showFigures("main-figure", report.figures.slice(0, leading), options);
    this.#showFigures("figures", report.figures.slice(leading), options);
    if (report.detail) this.showDetail(report.detail, true);
    else this.plots.get("main")?.mark(undefined);
    // A remedy's button goes with its note. The keyboard carries on from the same place.
    const onward = focused?.querySelector("li:not([hidden]) button") ?? byId("result");
    if (focused && onward instanceof HTMLElement) onward.focus({ preventScroll: true });
  }

  /**
   * @param {Detail} detail
   * @param {boolean} current Whether its row is still the chosen one.
   */
  showDetail(detail, current) {
    if (!this.report) return;
    const { figures } = this.report;
    this.report = { ...this.report, detail };
    this.#dropPlots((key) => ![...figures, ...detail.figures].some((figure) => figure.key === key));
    byId("detail-heading").textContent = detail.heading;
    byId("detail-findings").replaceChildren(...withChancesWhole(detail.findings.join(" ")));
    this.#showFigures("detail-figures", detail.figures, {});
    if (current) this.#mark(detail.name);
  }

  /** @param {string} name */
  #mark(name) {
    this.#units.mark(name);
    this.plots.get("main")?.mark(name);
  }

  /** @param {string} name */
  #pick(name) {
    if (!this.report?.unit_table) return;
    this.#mark(name);
    this.#change({ [this.report.unit_table.option]: name }, "pick");
  }

  /** @param {string} name */
  #pickInFigure(name) {
    this.#pick(name);
    clearTimeout(this.#scrollTimer);
    const reveal = () => byId("detail").scrollIntoView({ block: "nearest", behavior: "smooth" });
    this.#scrollTimer = window.setTimeout(reveal, DOUBLE_CLICK_MILLISECONDS);
  }

  /** @param {Note} note */
  #item({ text, action, remedy, answers }) {
    const offers = Object.entries({ ...(action && { [action]: remedy }), ...answers });
    const buttons = offers.map(([label, options]) => button(label, () => this.#change(options, "click")));
    return element("li", {}, element("span", {}, text), ...(buttons.length ? [element("div", {}, ...buttons)] : []));
  }

  /** @param {Report} report */
  #showFacts({ facts, findings, topics = [], slider, headline, questions, view }) {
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
    // Only the first finding stands above the figure, so that the figure stays on the first screen.
    const items = findings.map((finding, place) =>
      element("li", {}, ...withChancesWhole(finding), ...helpOn(topics[place])),
    );
    byId("sentence").textContent = findings.length || questions.length || view === "learn" ? "" : headline;
    byId("findings").replaceChildren(...items.slice(0, 1));
    byId("further-findings").replaceChildren(...items.slice(1));
    byId("minor-facts").replaceChildren(...listed("minor"));
  }

  /** @type {(place: string, figures: Figure[], options: Options) => void} */
  #showFigures(place, figures, options) {
    const plots = figures.map((figure) => {
      const change = (/** @type {Options} */ ranges) => this.#change(ranges, "slide");
      const onRow = (/** @type {string} */ name) => figure.key === "main" && this.#pickInFigure(name);
      const plot = this.plots.get(figure.key) ?? new Plot(figure, change, onRow);
      this.plots.set(figure.key, plot);
      return plot;
    });
    arrange(
      byId(place),
      plots.map((plot) => plot.element),
    );
    for (const [index, plot] of plots.entries()) plot.show(figures[index], options);
  }

  /** @param {(key: string) => boolean} unwanted */
  #dropPlots(unwanted) {
    for (const [key, plot] of this.plots) {
      if (!unwanted(key)) continue;
      plot.dispose();
      this.plots.delete(key);
    }
  }

  #redraw() {
    for (const plot of this.plots.values()) plot.draw();
  }
}
