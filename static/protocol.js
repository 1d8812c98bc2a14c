/**
 * What passes between the page and `app.handle`.
 *
 * @import {Figure} from "./plot/model.js"
 * @typedef {Record<string, unknown>} Options
 * @typedef {{view: string, options: Options, example?: string, lesson?: string}} Settings
 * @typedef {{value: unknown, label: string, disabled: string}} Choice
 * @typedef {{low: number, high: number, log: boolean}} Span
 * @typedef {{name: string, label: string, help: string, kind: string, section: string, value: unknown,
 *   placeholder: string | string[], choices: Choice[], disabled: string, keep: Options, automatic?: unknown,
 *   hint?: string, wrong?: boolean, slider?: Span | null, joins?: boolean, rare?: boolean,
 *   amount?: string, buttons?: [string, string][], columns?: Filterable[]}} Field
 * @typedef {{name: string, start: string, levels: {label: string, token: string, ticked: boolean}[],
 *   range: string[] | null, clauses: string[]}} Filterable A column of the row filter.
 * @typedef {{key: string, title: string, header: string[], numeric: boolean[], rows: string[][], start: number,
 *   total: number}} Sheet
 * @typedef {{text: string, kind: string, weight: "remark" | "caution", action: string, remedy: Options,
 *   answers: Record<string, Options>}} Note
 * @typedef {{label: string, text: string, role: "bandwidth" | "major" | "minor"}} Fact
 * @typedef {{value: number, optimal: number | null, low: number, high: number, unit: string, unit_size: number}} Slider
 * @typedef {Sheet & {ranks: (number | null)[][], option: string}} UnitTable
 * @typedef {{name: string, heading: string, findings: string[], figures: Figure[]}} Detail
 * @typedef {{name: string, label: string, color: number}} Group
 * @typedef {{view: string, headline: string, findings: string[], facts: Fact[], slider: Slider | null,
 *   questions: Note[], notes: Note[], figures: Figure[], tables: Sheet[], sheets: {key: string, title: string}[],
 *   methods: string, unit_table?: UnitTable | null, detail?: Detail | null, arrays?: boolean, provisional?: boolean,
 *   groups?: Group[], topics?: string[]}} Report
 * @typedef {{summary: string, preview: string[][], view: string}} Reading
 * @typedef {{error?: string, report?: Report, detail?: Detail, link?: string, unlinked?: string, fields?: Field[],
 *   reading?: Reading, lesson?: {key: string, title: string, text: string[]},
 *   lessons?: {key: string, title: string, link: string}[]}} Answer
 * @typedef {{name: string, title: string, view: string, credit: string, text: string, options: Options}} Example
 */

/**
 * Written into the page by `app.prerender`. `owners` says for each option what it lives as long as, and `choosing` are
 * those that say which numbers of the input to use.
 * @type {{version: string, answer: Answer, examples: Example[], defaults: Record<string, string>, mostBytes: number,
 *   owners: Record<string, import("./owners.js").Owner>, choosing: string[],
 *   palettes: Record<string, {series: string[], ink: string, muted: string, sequential: string[],
 *   diverging: string[]}>}}
 */
export const opening = JSON.parse(document.getElementById("opening")?.textContent ?? "");

/** @type {(name: string) => string} An option named `skip@a.csv` holds for that file alone. */
export const baseName = (name) => name.split("@")[0];
