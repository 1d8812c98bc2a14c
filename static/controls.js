/**
 * One control for each kind of field.
 * @import {Field} from "./protocol.js"
 * @typedef {"click" | "type" | "slide" | "pick"} Manner How a change was made, which decides how soon Python is
 *   asked. A pick is the choice of a row in the table of units.
 * @typedef {(value: unknown, manner: Manner) => void} Emit
 * @typedef {{element: HTMLElement, update(field: Field): void}} Control
 */
import { arrange, element } from "./dom.js";

const SLIDER_STEPS = 100;

/** @param {unknown} value */
export const textOf = (value) => (Array.isArray(value) ? value.join(" ") : String(value ?? ""));

/** The control that the user changed last. @type {EventTarget | null} */
let touched = null;
document.addEventListener("input", ({ target }) => {
  touched = target;
});

/** Lets the next answer write into the focused control too. */
export function release() {
  touched = null;
}

/** @type {(input: HTMLInputElement, value: string) => void} What the user is changing is never written over. */
export function fill(input, value) {
  if (input !== touched || input !== document.activeElement) input.value = value;
}

/** @param {Partial<HTMLInputElement>} properties */
export const textBox = (properties) =>
  element("input", { type: "text", autocomplete: "off", spellcheck: false, ...properties });

/** @type {(field: Field) => HTMLElement} */
const labelOf = (field) => element("label", { htmlFor: `option-${field.name}` }, field.label);

/** @type {(field: Field, className: string, children: HTMLElement[]) => HTMLElement} */
const grouped = (field, className, children) =>
  element("fieldset", {}, element("legend", {}, field.label), element("div", { className }, ...children));

/** @type {(field: Field, emit: Emit) => Control} */
function flag(field, emit) {
  const input = element("input", { type: "checkbox", role: "switch", id: `option-${field.name}`, name: field.name });
  input.onchange = () => emit(input.checked, "click");
  return {
    element: element("div", { className: "flag" }, input, labelOf(field)),
    update({ value, automatic, disabled }) {
      input.checked = Boolean(value ?? automatic);
      input.disabled = Boolean(disabled);
    },
  };
}

/** @type {(field: Field, emit: Emit) => Control} */
export function choice(field, emit) {
  const select = element("select", { id: `option-${field.name}`, name: field.name });
  let { choices } = field;
  select.onchange = () => emit(choices[select.selectedIndex].value, "click");
  return {
    element: element("div", {}, labelOf(field), select),
    update(next) {
      if (!select.length || JSON.stringify(next.choices) !== JSON.stringify(choices)) {
        const options = next.choices.map(({ value, label, disabled }) => {
          const words = disabled ? `${label} (not with these options)` : label;
          return element("option", { value: textOf(value), disabled: Boolean(disabled), title: disabled }, words);
        });
        select.replaceChildren(...options);
      }
      choices = next.choices;
      select.value = textOf(next.value);
      select.disabled = Boolean(next.disabled);
    },
  };
}

/** @type {(field: Field, emit: Emit) => Control} */
export function several(field, emit) {
  /** @type {Map<string, HTMLInputElement>} */
  let boxes = new Map();
  const group = grouped(field, "ticks", []);
  const list = /** @type {HTMLElement} */ (group.lastChild);
  const ticked = () => [...boxes].filter(([, box]) => box.checked).map(([value]) => value);
  const labels = new WeakMap();
  return {
    element: group,
    update({ choices, value, automatic }) {
      const chosen = [value ?? automatic].flat().map(textOf);
      const entries = choices.map((choice) => {
        const key = textOf(choice.value);
        const box = boxes.get(key) ?? element("input", { type: "checkbox", name: field.name, value: key });
        if (!labels.has(box)) labels.set(box, element("label", {}, box, choice.label));
        Object.assign(box, { checked: chosen.includes(key), disabled: Boolean(choice.disabled) });
        box.onchange = () => emit(ticked(), "click");
        return /** @type {const} */ ([key, box]);
      });
      boxes = new Map(entries);
      const rows = entries.map(([, box]) => labels.get(box));
      arrange(list, rows);
    },
  };
}

/** @type {(field: Field, emit: Emit) => Control} */
function range(field, emit) {
  const ends = ["from", "to"].map((end) => textBox({ name: field.name, ariaLabel: `${field.label} ${end}` }));
  /** @param {HTMLInputElement} end */
  const typed = (end) => end.value;
  for (const end of ends) end.oninput = () => emit(ends.some(typed) ? ends.map(typed) : null, "type");
  return {
    element: grouped(field, "pair", [ends[0], element("span", { ariaHidden: "true" }, "to"), ends[1]]),
    update({ value, placeholder, disabled }) {
      for (const [index, end] of ends.entries()) {
        fill(end, textOf(Array.isArray(value) ? value[index] : null));
        Object.assign(end, { placeholder: placeholder[index], disabled: Boolean(disabled) });
      }
    },
  };
}

/** @type {(field: Field, emit: Emit) => Control} */
function typed(field, emit) {
  const input = textBox({ id: `option-${field.name}`, name: field.name });
  input.oninput = () => emit(input.value, "type");
  return {
    element: element("div", {}, labelOf(field), input),
    update({ value, placeholder, disabled }) {
      fill(input, textOf(value));
      Object.assign(input, { placeholder, disabled: Boolean(disabled) });
    },
  };
}

/** A switch and, while it is on, the number that goes with it. @type {(field: Field, emit: Emit) => Control} */
function flagOrNumber(field, emit) {
  const toggle = flag(field, emit);
  const amount = { ...field, name: `${field.name}-amount`, label: field.amount ?? "" };
  const box = typed(amount, (text, manner) => emit(String(text).trim() || true, manner));
  box.element.className = "amount";
  toggle.element.append(box.element);
  return {
    element: toggle.element,
    update(next) {
      toggle.update(next);
      box.update({ ...next, value: typeof next.value === "boolean" ? "" : next.value });
      box.element.hidden = !next.value;
    },
  };
}

/** A typed number with a slider under it. @type {(field: Field, emit: Emit) => Control} */
function sliding(field, emit) {
  const { low, high, log } = /** @type {import("./protocol.js").Span} */ (field.slider);
  const whole = field.kind === "integer";
  const few = whole && high - low <= SLIDER_STEPS;
  // Positions are whole numbers: fractional steps need not add up to the end of the scale.
  const steps = few ? high - low : SLIDER_STEPS;
  const [scaled, unscaled] = log && !few ? [Math.log, Math.exp] : [Number, Number];
  const step = (scaled(high) - scaled(low)) / steps;
  const slider = element("input", { type: "range", max: String(steps), ariaLabel: `${field.label}, slider` });
  const box = typed(field, emit);
  const input = /** @type {HTMLInputElement} */ (box.element.lastChild);
  slider.oninput = () => {
    const exact = unscaled(scaled(low) + step * slider.valueAsNumber);
    const rounded = whole && (few || exact < 100) ? Math.round(exact) : Number(exact.toPrecision(whole ? 2 : 3));
    const value = Math.max(low, Math.min(high, rounded));
    slider.ariaValueText = input.value = String(value);
    emit(value, "slide");
  };
  box.element.className = "sliding";
  box.element.append(slider);
  return {
    element: box.element,
    update(next) {
      box.update(next);
      fill(slider, String((scaled(Number(next.value)) - scaled(low)) / step));
      slider.ariaValueText = textOf(next.value);
    },
  };
}

/** @type {Record<string, typeof typed>} */
const KINDS = { flag, "flag or number": flagOrNumber, choice, choices: several, range };

/** @type {(field: Field, emit: Emit) => Control} */
export const controlFor = (field, emit) => (field.slider ? sliding : (KINDS[field.kind] ?? typed))(field, emit);
