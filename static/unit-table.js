/**
 * A table that sorts by any column, and in which a click or the arrow keys choose a row.
 * @import {UnitTable} from "./protocol.js"
 */
import { button, byId, tableOf } from "./dom.js";

const holder = byId("unit-rows");
/** @type {Record<string, number>} */
const STEPS = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };

export class SortableUnits {
  /** @type {UnitTable | undefined} */
  #units;
  /** The rows by name, in their first order. @type {Map<string, HTMLTableRowElement>} */
  #rows = new Map();
  #sorting = { heading: "", sign: 1 };
  #chosen = "";
  #choose;

  /** @param {(name: string) => void} choose */
  constructor(choose) {
    this.#choose = choose;
    holder.onclick = ({ target }) => this.#pick(target instanceof Element && target.closest("tbody tr"));
    holder.onkeydown = (event) => {
      const [step, row] = [STEPS[event.key], this.#rows.get(this.#chosen)];
      if (!step || !row || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      const rows = row.parentElement?.children ?? [];
      this.#pick(rows[Math.max(0, Math.min(row.sectionRowIndex + step, rows.length - 1))]);
    };
  }

  /** A table with the same rows and columns only has its cells rewritten, which keeps focus and scroll. */
  show(/** @type {UnitTable} */ units) {
    const frame = (/** @type {UnitTable | undefined} */ sheet) => JSON.stringify([sheet?.header, sheet?.total]);
    const names = [...this.#rows.keys()];
    const alike = frame(units) === frame(this.#units) && units.rows.every(([name], row) => name === names[row]);
    const old = this.#units?.rows ?? [];
    this.#units = units;
    byId("unit-table-heading").textContent = units.title;
    if (!alike) this.#build(units);
    for (const [index, row] of alike ? [...this.#rows.values()].entries() : []) {
      for (const [column, text] of units.rows[index].entries()) {
        if (text !== old[index][column]) row.cells[column].textContent = text;
      }
    }
    this.#sort();
  }

  /** Marks a row as the chosen one, and scrolls the table to it if it is new. @param {string} name */
  mark(name) {
    const [old, row] = [this.#rows.get(this.#chosen), this.#rows.get(name)];
    if (!row || row.ariaSelected === "true") return;
    this.#chosen = name;
    if (old) Object.assign(old, { ariaSelected: "false", tabIndex: -1 });
    Object.assign(row, { ariaSelected: "true", tabIndex: 0 });
    const [scroller, place] = [holder.children[0], row.getBoundingClientRect()];
    const top = scroller.getBoundingClientRect().top + (holder.querySelector("thead")?.offsetHeight ?? 0);
    const bottom = scroller.getBoundingClientRect().top + scroller.clientHeight;
    scroller.scrollTop += Math.min(place.top - top, 0) + Math.max(place.bottom - bottom, 0);
  }

  /** @param {Element | null | false} row */
  #pick(row) {
    const name = [...this.#rows].find(([, each]) => each === row)?.[0];
    if (name === undefined) return;
    const changed = name !== this.#chosen;
    this.mark(name);
    this.#rows.get(name)?.focus({ preventScroll: true });
    if (changed) this.#choose(name);
  }

  /** @param {UnitTable} units */
  #build(units) {
    const scroller = tableOf(units);
    const table = /** @type {HTMLTableElement} */ (scroller.firstChild);
    scroller.removeAttribute("tabindex");
    Object.assign(table, { role: "grid", ariaLabel: units.title, ariaReadOnly: "true" });
    for (const [column, heading] of units.header.entries()) {
      const turn = () => {
        this.#sorting = { heading, sign: heading === this.#sorting.heading ? -this.#sorting.sign : 1 };
        this.#sort();
        scroller.scrollTop = 0;
      };
      table.rows[0].cells[column].replaceChildren(button(heading, turn, "sorter"));
    }
    this.#rows = new Map([...table.tBodies[0].rows].map((row, index) => [units.rows[index][0], row]));
    holder.replaceChildren(scroller);
  }

  /** Empty cells come last either way. */
  #sort() {
    const { heading, sign } = this.#sorting;
    const column = this.#units?.header.indexOf(heading) ?? -1;
    const [ranks, rows] = [this.#units?.ranks[column] ?? [], [...this.#rows.values()]];
    const place = (/** @type {number} */ row) => sign * (ranks[row] ?? sign * rows.length);
    const sorted = [...rows.keys()].sort((a, b) => place(a) - place(b)).map((row) => rows[row]);
    const body = holder.querySelector("tbody");
    if (sorted.some((row, index) => row !== body?.rows[index])) body?.replaceChildren(...sorted);
    for (const [index, cell] of holder.querySelectorAll("th").entries()) {
      cell.ariaSort = index !== column ? null : sign > 0 ? "ascending" : "descending";
    }
  }
}
