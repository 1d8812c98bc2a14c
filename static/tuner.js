/**
 * The switch between methods, and the bandwidth slider on a log scale with its typed value.
 * @import {Field, Options, Slider} from "./protocol.js"
 * @import {Manner} from "./controls.js"
 */
import { fill, release } from "./controls.js";
import { byId, element } from "./dom.js";

/** So many digits keep what was typed, and drop the rounding error of a product. */
const EXACT_DIGITS = 12;
const slider = byId("slider", HTMLInputElement);
const typed = byId("typed", HTMLInputElement);
const optimal = byId("optimal", HTMLButtonElement);

/** @param {number} value */
const short = (value) => Number(value.toPrecision(4));

/**
 * A bandwidth as the box shows it, in a unit of this size. What is no positive number stays as it is.
 * @type {(given: unknown, size: number) => string}
 */
const shownIn = (given, size) => String(size !== 1 && Number(given) > 0 ? short(Number(given) / size) : given);

/**
 * What was typed in a unit of this size, in the data's unit. Anything else is left for Python to read or refuse.
 * @type {(text: string, size: number) => string | number}
 */
function typedIn(text, size) {
  const number = Number(text.replace(",", "."));
  return size !== 1 && number > 0 ? Number((number * size).toPrecision(EXACT_DIGITS)) : text;
}

/** @param {Field} field */
export const isTuned = (field) => field.name === "bandwidth" && field.kind === "number" && !field.slider;

export class Tuner {
  /** The last value that the slider gave. While it is in force the scale must not move under the user's hand. */
  #slid = NaN;
  #span = { low: 0, high: Infinity };
  /** What the slider sets beside the bandwidth: groups with widths of their own keep their proportions. */
  #along = {};
  /** What any bandwidth sets: the unit that it is in. */
  #kept = {};
  /** The unit of the box, and its length in the data's unit. */
  #unit = { name: "", size: 1 };
  #change;

  /** @param {(changes: Options, manner: Manner) => void} change */
  constructor(change) {
    this.#change = change;
    slider.oninput = () => {
      this.#slid = short(Math.max(this.#span.low, Math.min(this.#span.high, 10 ** slider.valueAsNumber)));
      typed.value = shownIn(this.#slid, this.#unit.size);
      slider.ariaValueText = `${typed.value} ${this.#unit.name}`.trim();
      change({ ...this.#kept, bandwidth: this.#slid, ...this.#along }, "slide");
    };
    typed.oninput = () => {
      const bandwidth = typedIn(typed.value, this.#unit.size);
      change({ ...this.#kept, bandwidth, proportional: null }, "type");
    };
    optimal.onclick = () => {
      release();
      slider.focus({ preventScroll: true });
      change({ bandwidth: null, y_bandwidth: null, proportional: null }, "click");
    };
  }

  /**
   * @param {Field[]} fields The whole form.
   * @param {Slider | null | undefined} scale Missing after an error, which a typed bandwidth may mend.
   */
  show(fields, scale) {
    const field = fields.find(isTuned);
    byId("tuner").hidden = !field;
    if (!field) return;
    const named = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
    const given = field.value ?? "";
    byId("tuner-label").textContent = field.label;
    optimal.disabled = given === "" && !named.y_bandwidth;
    this.#along = optimal.disabled && "proportional" in named ? { proportional: true } : {};
    this.#kept = field.keep;
    const switched = fields.find(({ buttons }) => buttons?.length);
    optimal.hidden = Boolean(switched);
    this.#showSwitch(switched, given !== "");
    slider.disabled = !scale;
    // A number that is half typed may be refused, as the 0 of 0.5 is. Its unit stays meanwhile.
    if (scale || given === "") this.#unit = { name: scale?.unit ?? "", size: scale?.unit_size ?? 1 };
    byId("tuner-unit").textContent = this.#unit.name;
    fill(typed, shownIn(given, this.#unit.size));
    typed.placeholder = scale ? String(short(scale.value / scale.unit_size)) : "optimal";
    if (!scale || given === this.#slid) return;
    [this.#slid, this.#span] = [NaN, scale];
    slider.min = String(Math.floor(100 * Math.log10(scale.low)) / 100);
    slider.max = String(Math.ceil(100 * Math.log10(scale.high)) / 100);
    slider.valueAsNumber = Math.log10(scale.value);
    slider.ariaValueText = `${typed.placeholder} ${scale.unit}`.trim();
  }

  /**
   * The buttons stay while their labels do, so that they keep the focus.
   * @type {(field: Field | undefined, isTyped: boolean) => void}
   */
  #showSwitch(field, isTyped) {
    const [group, buttons] = [byId("switch"), field?.buttons ?? []];
    group.hidden = !field;
    if (group.textContent !== buttons.map(([, label]) => label).join("")) {
      group.replaceChildren(...buttons.map(([value, label]) => element("button", { type: "button", value }, label)));
    }
    if (!field) return;
    for (const button of group.querySelectorAll("button")) {
      const reason = field.choices.find(({ value }) => value === button.value)?.disabled ?? "";
      button.disabled = Boolean(reason);
      button.title = reason;
      button.ariaPressed = String(!isTyped && field.value === button.value);
      button.onclick = () => {
        release();
        this.#change({ ...field.keep, [field.name]: button.value }, "click");
      };
    }
  }
}
