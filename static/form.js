/**
 * The form, made from the fields that Python declares and kept in step with each answer.
 * @import {Field, Options} from "./protocol.js"
 * @import {Control, Manner} from "./controls.js"
 */
import { controlFor } from "./controls.js";
import { arrange, byId, element } from "./dom.js";
import { reveal } from "./panel.js";
import { baseName } from "./protocol.js";
import { roleControlFor } from "./roles.js";

/** @type {Record<string, string>} */
const PLACES = {
  roles: "role-controls",
  "other roles": "other-role-controls",
  sheet: "sheet-controls",
  data: "data-controls",
  reading: "reading-controls",
  common: "options",
  more: "options-more",
  figure: "options-figure",
};

/** Whether the user gave a role, or the reader proposed one that most tables do not have. @param {Field} field */
const isInForce = ({ value, automatic, rare }) => Boolean(value ?? (rare && automatic));

/** A role that is in force is never out of sight, and nor is the choice of a sheet. @param {Field} field */
function placeOf(field) {
  if (baseName(field.name) === "sheet") return PLACES.sheet;
  return field.section === "other roles" && isInForce(field) ? PLACES.roles : PLACES[field.section];
}

/**
 * A field's hint, or else why it or some of its choices are disabled. That is folded: nothing is wrong.
 * @param {HTMLElement} holder
 * @param {Field} field
 */
function explain(holder, { hint, disabled, choices }) {
  const refusal = disabled || choices.find((choice) => choice.disabled)?.disabled;
  const question = disabled ? "Why is this greyed out?" : "Why are some greyed out?";
  if (hint || !refusal) holder.textContent = hint ?? "";
  else if (holder.textContent !== question + refusal) {
    holder.replaceChildren(element("details", {}, element("summary", {}, question), refusal));
  }
}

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
      explain(row.reason, field);
      for (const input of row.control.element.querySelectorAll("input, select")) {
        input.ariaInvalid = field.wrong ? "true" : null;
      }
      return /** @type {const} */ ([key, row]);
    });
    this.#rows = new Map(rows);
    const focused = document.activeElement; // Its control may move to another place.
    for (const place of Object.values(PLACES)) {
      const here = rows.filter(([, { field }]) => placeOf(field) === place).map(([, row]) => row.control.element);
      arrange(byId(place), here);
      reveal(byId(place).querySelector("[aria-invalid]"));
    }
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  }

  /** @param {Field} field */
  #row(field) {
    const reason = element("div", { className: "hint reason", id: `reason-${field.name}` });
    /** @type {import("./controls.js").Emit} */
    const emit = (value, manner) => this.#change({ ...row.field.keep, [field.name]: value }, manner);
    const row = {
      field,
      reason,
      control: roleControlFor(field, emit) ?? controlFor(field, emit),
    };
    row.control.element.append(reason);
    for (const input of row.control.element.querySelectorAll("input, select")) {
      input.setAttribute("aria-describedby", reason.id);
      input.setAttribute("aria-description", field.help);
    }
    return row;
  }
}
