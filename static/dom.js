/** Small tools for the document. Text always goes in as text, never as markup. */

/**
 * The element with this id, which must be of the given kind.
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`The page has no #${id}`);
  return /** @type {Kind} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @type {(label: string, onclick: () => void, className?: string) => HTMLButtonElement} */
export const button = (label, onclick, className = "small") =>
  element("button", { type: "button", className, onclick }, label);

/**
 * Makes `children` the children of `parent`, and moves only those that are out of place. The focus stays where it is.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
export function arrange(parent, children) {
  const focused = document.activeElement;
  for (const child of [...parent.children]) if (!children.some((kept) => kept === child)) child.remove();
  for (const [index, child] of children.entries()) {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * A table in a box that scrolls, by keyboard too.
 * @param {{title: string, header: string[], rows: string[][], numeric?: boolean[]}} sheet
 */
export function tableOf({ title, header, rows, numeric }) {
  const figures = header.map((_, column) => numeric?.[column] || rows.every((row) => /^[-−\d.,%]*$/.test(row[column])));
  /** @param {number} column */
  const className = (column) => (figures[column] ? "number" : "");
  /** @type {(name: string, column: number) => HTMLElement} */
  const heading = (name, column) => element(name ? "th" : "td", { className: className(column) }, name);
  const head = element("thead", {}, element("tr", {}, ...header.map(heading)));
  const lines = rows.map((row) =>
    element("tr", {}, ...row.map((cell, column) => element("td", { className: className(column) }, cell))),
  );
  const table = element("table", {}, head, element("tbody", {}, ...lines));
  return element("div", { className: "scroller", tabIndex: 0, role: "group", ariaLabel: title }, table);
}

/** @param {string} base64 */
export function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = letters.charCodeAt(index);
  return bytes;
}

/** What to say after `save`. A page cannot tell whether the frame around it lets downloads through. */
export const SAVED =
  window === window.top
    ? "Saved."
    : "If no file arrived, this frame lacks “allow-downloads”. Open the page in a tab of its own.";

/** @type {(name: string, content: Blob) => void} */
export function save(name, content) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Puts text on the clipboard. The text may still be on its way: browsers allow copying only right after a click.
 * @param {Promise<string> | string} text
 */
export async function copy(text) {
  const words = Promise.resolve(text).then((found) => found || Promise.reject(new Error("There is nothing to copy.")));
  const blob = words.then((found) => new Blob([found], { type: "text/plain" }));
  try {
    await Promise.all([blob, navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })])]);
  } catch {
    copyByCommand(await blob.then(() => words));
  }
}

/** @param {string} text The older way, which plain HTTP and a frame without "clipboard-write" still allow. */
function copyByCommand(text) {
  let copied = false;
  document.oncopy = (event) => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
    copied = true;
  };
  document.execCommand("copy");
  document.oncopy = null;
  if (!copied) throw new Error("The browser did not allow copying. Press again, or select the text or save it.");
}

/** @returns {Promise<void>} Settles once the page shows an answer or an error, and no work will replace it. */
export function untilSettled() {
  return new Promise((resolve) => {
    const watcher = new MutationObserver(check);
    function check() {
      if (!["ready", "error"].includes(document.body.dataset.state ?? "")) return;
      watcher.disconnect();
      resolve();
    }
    watcher.observe(document.body, { attributeFilter: ["data-state"] });
    check();
  });
}

/**
 * Opens a dialog about the report, and gives that report. During work, the dialog says so and waits for the new one.
 * @template Report
 * @param {HTMLDialogElement} dialog
 * @param {HTMLElement} status
 * @param {{settled: Report | undefined}} result
 */
export async function openAbout(dialog, status, result) {
  dialog.showModal();
  if (!result.settled) {
    dialog.classList.add("empty");
    status.textContent = "Waiting for the result…";
    await untilSettled();
  }
  dialog.classList.toggle("empty", !result.settled);
  status.textContent = result.settled ? "" : "There is no result. Close this to see why.";
  return dialog.open ? result.settled : undefined;
}

/**
 * Runs a job and tells how it went in a status line.
 * @param {HTMLElement} status
 * @param {string} done
 * @param {() => Promise<unknown>} job May give a remark, which goes before `done`.
 */
export async function attempt(status, done, job) {
  status.textContent = "Working…";
  try {
    status.textContent = `${(await job()) ?? ""} ${done}`.trim();
  } catch (error) {
    status.textContent = error instanceof Error ? error.message : String(error);
  }
}
