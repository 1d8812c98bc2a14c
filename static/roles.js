/**
 * The controls of the row of roles: the values, one or two columns of groups, and the row filter.
 * @import {Field, Filterable} from "./protocol.js"
 * @import {Control, Emit} from "./controls.js"
 */
import { choice, fill, several, textBox, textOf } from "./controls.js";
import { arrange, button, element } from "./dom.js";
import { replaced, tickedClauses, typedClauses } from "./filter.js";

const OPEN_MENUS = "details.menu[open]";
document.addEventListener("pointerdown", ({ target }) => {
  for (const menu of document.querySelectorAll(OPEN_MENUS)) {
    if (!menu.contains(/** @type {Node} */ (target))) menu.removeAttribute("open");
  }
});

/**
 * A label over a box that shows what is chosen, and opens a panel in which to change it.
 * @param {Field} field
 * @param {HTMLElement} panel
 */
function menu(field, panel) {
  const label = element("span", { className: "label", id: `label-${field.name}` }, field.label);
  const chosen = element("span", { id: `chosen-${field.name}` });
  const summary = element("summary", { id: `option-${field.name}` }, chosen);
  summary.setAttribute("aria-labelledby", `${label.id} ${chosen.id}`);
  const details = element("details", { className: "menu" }, summary, element("div", { className: "panel" }, panel));
  summary.onclick = () =>
    details.classList.toggle("leftwards", summary.getBoundingClientRect().left > innerWidth * 0.45);
  details.onkeydown = ({ key }) => {
    if (key !== "Escape") return;
    details.open = false;
    summary.focus();
  };
  return { element: element("div", {}, label, details), details, chosen };
}

/** Columns to tick. Each also has a button that takes it alone. @type {(field: Field, emit: Emit) => Control} */
function columns(field, emit) {
  const ticks = several(field, emit);
  const { element: holder, details, chosen } = menu(field, ticks.element);
  /** @param {string} name */
  const takeAlone = (name) => {
    details.open = false;
    details.querySelector("summary")?.focus();
    emit([name], "click");
  };
  return {
    element: holder,
    update(next) {
      ticks.update(next);
      chosen.textContent = [next.value ?? next.automatic ?? []].flat().join(", ") || "Choose";
      for (const box of ticks.element.querySelectorAll("input")) {
        if (box.parentElement?.querySelector("button")) continue;
        const alone = button("only", () => takeAlone(box.value));
        box.ariaLabel = box.value;
        box.parentElement?.append(Object.assign(alone, { className: "quiet small", ariaLabel: `Only ${box.value}` }));
      }
    },
  };
}

/** A column, and once there is one, a second to combine it with. @type {(field: Field, emit: Emit) => Control} */
function combined(field, emit) {
  /** @type {unknown[]} */
  let names = [];
  /** @type {(place: number) => Emit} */
  const emitAt = (place) => (value, manner) => {
    const all = names.map((name, at) => (at === place ? value : name));
    const kept = place === names.length ? [...all, value] : all;
    emit(value || place ? [...new Set(kept.filter(Boolean))] : value, manner);
  };
  const first = choice(field, emitAt(0));
  const second = choice({ ...field, name: `${field.name}-2`, label: "and" }, emitAt(1));
  return {
    element: element("div", { className: "combined" }, first.element, second.element),
    update(next) {
      names = [next.value ?? next.automatic].flat().filter(Boolean);
      first.update({ ...next, value: next.value ? names[0] : next.value });
      const others = next.choices.filter(({ value }) => value && value !== names[0]);
      const none = { value: null, label: "None", disabled: "" };
      second.update({ ...next, choices: [none, ...others], value: names[1] ?? null });
      second.element.hidden = !names.length || !others.length || (next.section !== "roles" && names.length < 2);
    },
  };
}

/**
 * The levels of a column to tick, or the ends of its range to type.
 * @param {Filterable} first
 * @param {(column: Filterable, clauses: string[], manner: "click" | "type") => void} change
 */
function filterRow(first, change) {
  let column = first;
  const boxes = first.levels.map(() => element("input", { type: "checkbox" }));
  const ends = first.range ? ["from", "to"].map((end) => textBox({ ariaLabel: `${first.name} ${end}` })) : [];
  for (const box of boxes) {
    box.onchange = () => {
      const ticks = boxes.map((each) => each.checked);
      box.checked ||= !ticks.includes(true); // With no level ticked there would be no rows.
      if (ticks.includes(true)) change(column, tickedClauses(column, ticks), "click");
    };
  }
  for (const end of ends)
    end.oninput = () => change(column, typedClauses(column, ends[0].value, ends[1].value), "type");
  const levels = first.levels.map(({ label }, place) => {
    const ticks = first.levels.map((_, at) => at === place);
    const alone = button("only", () => change(column, tickedClauses(column, ticks), "click"));
    boxes[place].ariaLabel = label;
    Object.assign(alone, { className: "quiet small", ariaLabel: `Only ${label}` });
    return element("label", {}, boxes[place], label, alone);
  });
  const body = first.range
    ? element("div", { className: "pair" }, ends[0], element("span", { ariaHidden: "true" }, "to"), ends[1])
    : element("div", { className: "ticks" }, ...levels);
  return {
    element: element("fieldset", {}, element("legend", {}, first.name), body),
    /** @param {Filterable} next */
    update(next) {
      column = next;
      for (const [place, box] of boxes.entries()) box.checked = next.levels[place].ticked;
      for (const [place, end] of ends.entries()) fill(end, next.range?.[place] ?? "");
    },
  };
}

/** @type {(field: Field, emit: Emit) => Control} */
function filter(field, emit) {
  /** @type {Map<string, ReturnType<typeof filterRow>>} */
  let rows = new Map();
  /** @type {string[]} */
  let clauses = [];
  const list = element("div", { className: "filters" });
  const clear = button("Use all", () => emit(null, "click"));
  const { element: holder, chosen } = menu(field, element("div", {}, list, clear));
  /** @type {Parameters<typeof filterRow>[1]} */
  const change = (column, own, manner) => {
    clauses = replaced(clauses, column, own);
    emit(clauses, manner);
  };
  return {
    element: holder,
    update({ value, columns = [] }) {
      clauses = /** @type {string[] | null} */ (value) ?? [];
      chosen.textContent = clauses.map(textOf).join("; ") || "All";
      clear.disabled = !clauses.length;
      const entries = columns.map((column) => {
        const key = JSON.stringify([column.name, column.levels.map(({ label }) => label)]);
        const row = rows.get(key) ?? filterRow(column, change);
        row.update(column);
        return /** @type {const} */ ([key, row]);
      });
      rows = new Map(entries);
      arrange(
        list,
        entries.map(([, row]) => row.element),
      );
    },
  };
}

/** The control of a role that needs its own. @type {(field: Field, emit: Emit) => Control | undefined} */
export function roleControlFor(field, emit) {
  if (field.kind === "filter") return filter(field, emit);
  if (field.kind === "choices" && field.section === "roles") return columns(field, emit);
  return field.kind === "choice" && field.joins ? combined(field, emit) : undefined;
}
