/**
 * The controls of the row of roles: the values, the columns of groups, and the row filter.
 * @import {Field, Filterable} from "./protocol.js"
 * @import {Control, Emit} from "./controls.js"
 */
import { choice, fill, several, textBox, textOf } from "./controls.js";
import { arrange, button, element } from "./dom.js";
import { replaced, tickedClauses, typedClauses } from "./filter.js";

/** Pixels that a menu keeps from the right edge of the screen. */
const MARGIN = 8;
const OPEN_MENUS = "details.menu[open]";
document.addEventListener("pointerdown", ({ target }) => {
  for (const menu of document.querySelectorAll(OPEN_MENUS)) {
    if (!menu.contains(/** @type {Node} */ (target))) menu.removeAttribute("open");
  }
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(OPEN_MENUS);
  if (key !== "Escape" || !menu) return;
  menu.removeAttribute("open");
  menu.querySelector("summary")?.focus();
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
  const holder = element("div", { className: "panel" }, panel);
  const details = element("details", { className: "menu" }, summary, holder);
  details.ontoggle = () => {
    const room = document.documentElement.clientWidth - MARGIN - summary.getBoundingClientRect().left;
    holder.style.left = `${Math.min(room - holder.offsetWidth, 0)}px`;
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

/** @type {(field: Field) => Field} A role shows the column that it has, whether that was proposed or chosen. */
function asTaken(field) {
  const [taken] = [field.value ?? field.automatic].flat();
  return { ...field, value: field.choices.some(({ value }) => value === taken) ? taken : field.value };
}

/** @type {(field: Field, emit: Emit) => Control} */
function single(field, emit) {
  const picker = choice(field, emit);
  return { element: picker.element, update: (next) => picker.update(asTaken(next)) };
}

/** A picker for each column of a role, and a button for one more. @type {(field: Field, emit: Emit) => Control} */
function combined(field, emit) {
  let current = field;
  /** @type {unknown[]} */
  let names = [];
  let isAdding = false;
  /** @type {Control[]} */
  const pickers = [];
  /** @param {number} place */
  const pickerAt = (place) => {
    const own = place ? { ...field, name: `${field.name}-${place + 1}`, label: "and" } : field;
    pickers[place] ??= choice(own, (value, manner) => {
      isAdding = false;
      const all = [...names.slice(0, place), value, ...names.slice(place + 1)];
      emit(value || place ? [...new Set(all.filter(Boolean))] : value, manner);
    });
    return pickers[place];
  };
  const add = button("+", () => {
    isAdding = true;
    update(current);
    pickerAt(names.length).element.querySelector("select")?.focus();
  });
  const purpose = `Add a column to ${field.label}`;
  Object.assign(add, { className: "quiet add", ariaLabel: purpose, title: purpose });
  const row = element("div", { className: "combined" });

  /** @param {Field} next */
  function update(next) {
    current = next;
    names = [next.value ?? next.automatic].flat().filter(Boolean);
    const spare = next.choices.filter(({ value }) => value && !names.includes(value));
    const shown = Array.from({ length: Math.max(names.length + Number(isAdding), 1) }, (_, place) => pickerAt(place));
    shown[0].update(asTaken(next));
    for (let place = 1; place < shown.length; place++) {
      const own = next.choices.filter(({ value }) => value && value === names[place]);
      const choices = [{ value: null, label: "None", disabled: "" }, ...own, ...spare];
      shown[place].update({ ...next, choices, value: names[place] ?? null });
    }
    add.hidden = isAdding || !names.length || !spare.length;
    const holders = shown.map((picker) => picker.element);
    arrange(row, holders);
    if (add.parentElement !== holders.at(-1)) holders.at(-1)?.append(add);
  }
  return { element: element("div", { className: "combined" }, row), update };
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
  const retype = () => change(column, typedClauses(column, ends[0].value, ends[1].value), "type");
  for (const end of ends) end.oninput = retype;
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
  if (!field.section.endsWith("roles")) return undefined;
  if (field.kind === "choices") return columns(field, emit);
  if (field.kind !== "choice") return undefined;
  return field.joins ? combined(field, emit) : single(field, emit);
}
