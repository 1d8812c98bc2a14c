/**
 * The data sheet: any table of the report, a page at a time, to copy or to save.
 * @import {Python} from "./python.js"
 * @import {Result} from "./result.js"
 * @import {Report, Sheet} from "./protocol.js"
 */
import { attempt, byId, copy, openAbout, SAVED, save, tableOf } from "./dom.js";

const name = byId("sheet-name", HTMLSelectElement);
const status = byId("sheet-status");
const [previous, next] = ["sheet-previous", "sheet-next"].map((id) => byId(id, HTMLButtonElement));

/** @param {Report} [report] The data sheet comes first. */
export const sheetsOf = (report) => (report ? [...report.sheets, ...report.tables] : []);

/**
 * Excel takes a CSV file for UTF-8 only if it starts with a byte order mark; plain ASCII needs none.
 * @type {(python: Python, key: string) => Promise<void>}
 */
export async function saveCsv(python, key) {
  const { text } = await python.demand("sheet", { key, delimiter: "," }, "csv");
  save(`${key}.csv`, new Blob([/\P{ASCII}/u.test(text) ? "\ufeff" : "", text], { type: "text/csv" }));
}

/** @type {(python: Python, result: Result) => void} */
export function setUpSheet(python, result) {
  let page = 0;

  /** @param {number} wanted */
  function turnTo(wanted) {
    page = wanted;
    return attempt(status, "", async () => {
      /** @type {{sheet: Sheet}} */
      const { sheet } = await python.demand("sheet", { key: name.value, page });
      const [first, last, total] = [sheet.start + 1, sheet.start + sheet.rows.length, sheet.total];
      byId("sheet-table").replaceChildren(tableOf(sheet));
      const [from, to, all] = [first, last, total].map((count) => count.toLocaleString("en"));
      byId("sheet-range").textContent = total ? `Rows ${from} to ${to} of ${all}` : "No rows";
      previous.disabled = page === 0;
      next.disabled = last >= total;
    });
  }

  byId("sheet-open").onclick = async () => {
    const sheets = sheetsOf(await openAbout(byId("sheet", HTMLDialogElement), status, result));
    if (!sheets.length) return;
    name.replaceChildren(...sheets.map(({ key, title }) => new Option(title, key)));
    byId("sheet-table").replaceChildren();
    turnTo(0);
  };
  name.onchange = () => turnTo(0);
  previous.onclick = () => turnTo(page - 1);
  next.onclick = () => turnTo(page + 1);
  byId("sheet-csv").onclick = () => attempt(status, SAVED, () => saveCsv(python, name.value));
  byId("sheet-copy").onclick = () =>
    attempt(status, "Copied. Paste it into a spreadsheet.", () =>
      copy(python.demand("sheet", { key: name.value, delimiter: "\t" }, "copy").then(({ text }) => text)),
    );
}
