/**
 * Each option has an owner, and lives as long as that does.
 *
 * - "input": how the text or the files are read. It holds in every view, and ends with the data.
 * - "data": names a part of the table, as a role does. It ends with the data, or with another sheet of them.
 * - "column": is in the unit of the values, or describes them, as a width, a range or a title does.
 * - "view": suits any data.
 *
 * @import {Options} from "./protocol.js"
 * @typedef {"input" | "data" | "column" | "view"} Owner
 */
import { baseName, opening } from "./protocol.js";

/** The options that say which quantity stands on an axis, and those that say which table it comes from. */
const QUANTITIES = ["column", "x", "y", "covariate"];
const TABLES = ["sheet", "layout"];
/** Another scale leaves the quantity what it is, but its ranges mean nothing there. */
const SCALES = ["log", "asinh", "period", "unit"];

/** @type {(name: string) => Owner} */
export const ownerOf = (name) => opening.owners[baseName(name)] ?? "view";

/** @type {(options: Options | undefined, wanted: (name: string) => boolean) => Options} */
export const only = (options, wanted) =>
  Object.fromEntries(Object.entries(options ?? {}).filter(([name]) => wanted(name)));

/** @type {(options: Options | undefined, ...owners: Owner[]) => Options} */
export const ownedBy = (options, ...owners) => only(options, (name) => owners.includes(ownerOf(name)));

/**
 * A tick for one of several columns only adds or drops a group. A column that is left alone may be any other quantity.
 * @type {(before: unknown, after: unknown) => boolean}
 */
function isOtherQuantity(before, after) {
  const [old, next] = [before, after].map((value) => [value ?? []].flat());
  if (next.length === 1) return old.length !== 1 || old[0] !== next[0];
  return old.length > 0 && !next.some((name) => old.includes(name));
}

/** @type {(options: Options, changes: Options) => Owner[]} The owners that some changes put an end to. */
export function endedBy(options, changes) {
  const changed = Object.keys(changes).filter((name) => QUANTITIES.includes(baseName(name)));
  if (TABLES.some((name) => name in changes)) return ["data", "column"];
  return changed.some((name) => isOtherQuantity(options[name], changes[name])) ? ["column"] : [];
}

/** @type {(options: Options, changes: Options) => Options} The options after some changes. */
export function changedOptions(options, changes) {
  const ended = endedBy(options, changes);
  const isRescaled = SCALES.some((name) => name in changes && (changes[name] || null) !== (options[name] || null));
  const kept = only(options, (name) => !ended.includes(ownerOf(name)));
  return { ...kept, ...(isRescaled && { zoom: null, y_zoom: null }), ...changes };
}
