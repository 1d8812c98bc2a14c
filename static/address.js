/**
 * The address, and the browser's history: an entry for each view, lesson and step.
 * @import {Settings} from "./protocol.js"
 * @typedef {{view: string, lesson?: string, step?: unknown}} Place All that the browser keeps of the user's own work.
 */

/** Browsers limit how often the address may change. */
const ADDRESS_MILLISECONDS = 400;

export class Address {
  #entered = false;
  #timer = 0;

  /**
   * Notes where a change leads. The first place, and that of a followed link, take the entry that is there.
   * @param {Settings} settings
   */
  enter({ view, lesson, options }) {
    this.hold();
    const place = view === "learn" ? { view, lesson, step: options.step } : { view };
    if (!this.#entered || !history.state) history.replaceState(place, "");
    else if (JSON.stringify(place) !== JSON.stringify(history.state)) history.pushState(place, "");
    this.#entered = true;
  }

  /** @param {string} [fragment] */
  show(fragment) {
    this.hold();
    const address = fragment ? `#${fragment}` : location.href.split("#")[0];
    this.#timer = window.setTimeout(() => history.replaceState(history.state, "", address), ADDRESS_MILLISECONDS);
  }

  /** Leaves the address as it is. */
  hold() {
    clearTimeout(this.#timer);
  }
}
