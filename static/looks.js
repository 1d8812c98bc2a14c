/**
 * The options that give groups their colours, names and order. Colours and names are lists of texts such as "a=b".
 * @import {Options} from "./protocol.js"
 */

/** @type {(options: Options, option: string) => string[]} */
const listed = (options, option) => /** @type {string[] | null | undefined} */ (options[option]) ?? [];

/** @type {(names: string[], entry: string) => string} Of names that fit, such as "a" and "a=1", the longest. */
const nameIn = (names, entry) =>
  names.filter((name) => entry.startsWith(`${name}=`)).sort((a, b) => b.length - a.length)[0];

/** @type {(options: Options, option: string, names: string[], name: string) => string} What was set for a group. */
export function lookOf(options, option, names, name) {
  const entry = listed(options, option).find((each) => nameIn(names, each) === name);
  return entry?.slice(name.length + 1) ?? "";
}

/**
 * The change that sets one group's colour or name. Nothing takes it back.
 * @type {(options: Options, option: string, names: string[], name: string, value: string) => Options}
 */
export function withLook(options, option, names, name, value) {
  const others = listed(options, option).filter((entry) => nameIn(names, entry) !== name);
  return { [option]: value.trim() ? [...others, `${name}=${value}`] : others };
}

/** @type {(names: string[], name: string, step: number) => Options} The change that moves a group by one place. */
export function withMove(names, name, step) {
  const others = names.filter((other) => other !== name);
  const place = Math.max(names.indexOf(name) + step, 0);
  return { group_order: [...others.slice(0, place), name, ...others.slice(place)] };
}
