/**
 * The form, made from the fields that Python declares and kept in step with each answer.
 * @import {Field, Options} from "./protocol.js"
 * @import {Control, Manner} from "./controls.js"
 */
import { controlFor } from "./controls.js";
import { arrange, byId, element } from "./dom.js";
import { baseName } from "./protocol.js";

/** @type {Record<string, string>} */
const PLACES = {
  data: "data-controls",
  reading: "reading-controls",
  common: "options",
  more: "options-more",
  figure: "options-figure",
};

/** @param {Field} field */
const placeOf = (field) => (["file", "sheet"].includes(baseName(field.name)) ? PLACES.data : PLACES[field.section]);

export class Form {
  /** @type {Map<string, {field: Field, control: Control, reason: HTMLElement}>} */
  #rows = new Map();
  #change;

  /** @param {(changes: Options, manner: Manner) => void} change */
  constructor(change) {
    this.#change = change;
  }

  /** @param {Field[]} fields */
  show(fields) {
    const rows = fields.map((field) => {
      const key = JSON.stringify([field.name, field.kind, field.label, field.slider]);
      const row = Object.assign(this.#rows.get(key) ?? this.#row(field), { field });
      row.control.update(field);
      row.control.element.title = field.help;
      const refusals = new Set([field.disabled, ...field.choices.map((choice) => choice.disabled)]);
      row.reason.textContent = field.hint || [...refusals].find(Boolean) || "";
      return /** @type {const} */ ([key, row]);
    });
    this.#rows = new Map(rows);
    for (const place of Object.values(PLACES)) {
      const here = rows.filter(([, { field }]) => placeOf(field) === place).map(([, row]) => row.control.element);
      arrange(byId(place), here);
    }
  }

  /** @param {Field} field */
  #row(field) {
    const reason = element("p", { className: "hint reason", id: `reason-${field.name}` });
    const row = {
      field,
      reason,
      control: controlFor(field, (value, manner) => this.#change({ ...row.field.keep, [field.name]: value }, manner)),
    };
    row.control.element.append(reason);
    for (const input of row.control.element.querySelectorAll("input, select")) {
      input.setAttribute("aria-describedby", reason.id);
      input.setAttribute("aria-description", field.help);
    }
    return row;
  }
}
