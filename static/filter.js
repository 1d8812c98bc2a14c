/**
 * The clauses of the row filter, put together from the pieces that Python gives for each column.
 * @import {Filterable} from "./protocol.js"
 */

/** The clause for the ticked levels, or none if all are. @type {(column: Filterable, ticks: boolean[]) => string[]} */
export function tickedClauses({ start, levels }, ticks) {
  const tokens = levels.filter((_, place) => ticks[place]).map(({ token }) => token);
  return tokens.length === levels.length ? [] : [`${start}=${tokens.join(",")}`];
}

/** The clauses for whichever ends are typed. @type {(column: Filterable, low: string, high: string) => string[]} */
export function typedClauses({ start }, low, high) {
  return [low.trim() && `${start}>=${low.trim()}`, high.trim() && `${start}<=${high.trim()}`].filter(Boolean);
}

/** All clauses, with new ones for one column. @type {(all: string[], column: Filterable, own: string[]) => string[]} */
export function replaced(all, { start, clauses }, own) {
  /** @param {string} clause */
  const isOwn = (clause) =>
    clauses.includes(clause) || (clause.startsWith(start) && /^[!<=>]/.test(clause.slice(start.length)));
  return [...all.filter((clause) => !isOwn(clause)), ...own];
}
