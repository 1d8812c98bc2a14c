/**
 * A row of controls for each group: its colour, its name in the figure, and its place.
 * @import {Group, Options} from "./protocol.js"
 * @import {Manner} from "./controls.js"
 */
import { fill, textBox } from "./controls.js";
import { arrange, button, byId, element } from "./dom.js";
import { lookOf, withLook, withMove } from "./looks.js";
import { colorOf, screenTheme } from "./plot/theme.js";

/** More groups than this are no longer told apart by their colours. */
const MOST_GROUPS = 30;

export class GroupLooks {
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  /** @type {string[]} */
  #names = [];
  #change;
  #options;

  /**
   * @param {(changes: Options, manner: Manner) => void} change
   * @param {() => Options} options Gives those in force, which may be newer than the groups on the screen.
   */
  constructor(change, options) {
    this.#change = change;
    this.#options = options;
  }

  /** @param {Group[]} groups */
  show(groups) {
    const shown = groups.length > MOST_GROUPS ? [] : groups;
    const [theme, options] = [screenTheme(), this.#options()];
    this.#names = shown.map(({ name }) => name);
    this.#rows = new Map(this.#names.map((name) => [name, this.#rows.get(name) ?? this.#row(name)]));
    for (const { name, color } of shown) {
      const row = /** @type {HTMLElement} */ (this.#rows.get(name));
      const [picker, label] = row.querySelectorAll("input");
      fill(picker, lookOf(options, "colors", this.#names, name) || colorOf(theme, color));
      fill(label, lookOf(options, "rename", this.#names, name));
      for (const mover of row.querySelectorAll("button")) mover.hidden = shown.length < 2;
    }
    arrange(byId("groups"), [...this.#rows.values()]);
  }

  /** @param {string} name */
  #row(name) {
    const picker = element("input", { type: "color", ariaLabel: `Colour of ${name}` });
    const label = textBox({ placeholder: name, ariaLabel: `Name of ${name}` });
    /** @type {(option: string, value: string) => Options} */
    const look = (option, value) => withLook(this.#options(), option, this.#names, name, value);
    picker.oninput = () => this.#change(look("colors", picker.value), "slide");
    label.oninput = () => this.#change(look("rename", label.value), "type");
    /** @type {(sign: string, words: string, step: number) => HTMLElement} */
    const mover = (sign, words, step) => {
      const move = () => this.#change(withMove(this.#names, name, step), "click");
      return Object.assign(button(sign, move, "quiet small"), { ariaLabel: `Move ${name} ${words}` });
    };
    return element("li", {}, picker, label, mover("↑", "earlier", -1), mover("↓", "later", 1));
  }
}
