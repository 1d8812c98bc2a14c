/**
 * The data box: typing, pasting, files and examples.
 * @import {Input} from "./workspace.js"
 * @import {Example} from "./protocol.js"
 */
import { button, byId, element, save } from "./dom.js";
import { opening } from "./protocol.js";
import { exampleNamed } from "./workspace.js";

/** A text area lays out all its lines at once, which past these sizes takes longer than the analysis. */
const MOST_CHARACTERS = 100_000;
const MOST_LINES = 3000;
/** A sorter's output is looked for down to this many folders, the given one included. */
const DEEPEST = 3;

const box = byId("data", HTMLTextAreaElement);
const picker = byId("files", HTMLInputElement);
const adder = byId("more-files", HTMLInputElement);
const folderPicker = byId("folder", HTMLInputElement);
const menu = byId("examples", HTMLSelectElement);
const invitation = box.placeholder;

/** @param {string} text */
const isLarge = (text) => text.length > MOST_CHARACTERS || text.split("\n").length > MOST_LINES;

/** @type {(left: string, right: string) => string} A line break, if two texts would otherwise fuse their ends. */
const gap = (left, right) => (/[^\s,;]{2}/.test(left.slice(-1) + right.slice(0, 1)) ? "\n" : "");

/** @param {number} bytes */
export function sizeOf(bytes) {
  if (bytes < 1e6) return `${Math.ceil(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** @type {(file: File, path: string) => File} A folder's files are named by their paths. This copies no bytes. */
const named = (file, path) => (path.includes("/") ? new File([file], path) : file);

/** @param {string} path */
const isWanted = (path) => path.split("/").length <= DEEPEST + 1 && !path.includes("/.");

/**
 * A dropped file, or the files in a dropped folder.
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  const path = entry.fullPath.slice(1);
  if (!isWanted(path)) return [];
  if (entry.isFile) {
    const file = new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [named(await file, path)];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map(filesIn))).flat());
  }
}

export class DataBox {
  /** @type {Input | undefined} */
  #shown;
  #enter;
  #drop;

  /** @param {{enter(text: string, files: File[]): void, drop(files: File[]): void, example(example: Example): void}} listeners */
  constructor({ enter, drop, example }) {
    this.#enter = enter;
    this.#drop = drop;
    box.oninput = () => enter(box.value, []);
    box.onpaste = (event) => {
      const text = event.clipboardData?.getData("text/plain");
      if (text) this.#insert(event, text, true);
      else this.#takeFiles(event, event.clipboardData);
    };
    box.onbeforeinput = (event) => event.data && this.#insert(event, event.data, false);
    document.addEventListener("paste", (event) => {
      const text = event.clipboardData?.getData("text/plain");
      const aimed = event.target instanceof Element && event.target.closest("input, textarea, dialog");
      if (text && !aimed && box.offsetParent) enter(text, []);
    });
    for (const input of [picker, adder, folderPicker]) {
      input.onchange = () => {
        const held = input === adder ? (this.#shown?.files ?? []) : [];
        const chosen = [...(input.files ?? [])].filter((file) => isWanted(file.webkitRelativePath));
        if (chosen.length) enter("", [...held, ...chosen.map((file) => named(file, file.webkitRelativePath))]);
        input.value = "";
      };
    }
    byId("clear").onclick = () => {
      enter("", []);
      box.focus();
    };
    this.#watchDrops();

    const groups = [...document.querySelectorAll("#views a")].flatMap((link) => {
      const fitting = opening.examples.filter(({ view }) => view === link.getAttribute("data-view"));
      const choices = fitting.map(({ name, title }) => new Option(title, name));
      return choices.length ? [element("optgroup", { label: link.textContent ?? "" }, ...choices)] : [];
    });
    menu.append(element("option", { value: "", disabled: true }, "Examples"), ...groups);
    menu.onchange = () => example(/** @type {Example} */ (exampleNamed(menu.value)));
  }

  /** @param {Input} input */
  show(input) {
    if (input === this.#shown) return;
    this.#shown = input;
    const { text, files, example } = input;
    const held = isLarge(text);
    const visible = held ? "" : text;
    if (box.value !== visible) {
      const caret = box === document.activeElement ? box.selectionStart : 0;
      box.value = visible;
      box.setSelectionRange(caret, caret);
      if (!caret) box.scrollTo(0, 0);
    }
    /** @param {File} file */
    const source = (file) => (file.name.includes("/") ? `${file.name.split("/")[0]}/` : file);
    const chips = [...new Set(files.map(source))].map((each) => {
      const bytes = files.reduce((sum, file) => sum + (source(file) === each ? file.size : 0), 0);
      const others = files.filter((file) => source(file) !== each);
      return this.#chip(each instanceof File ? each.name : each, bytes, others);
    });
    if (held) {
      chips.push(this.#chip("Large paste", text.length, []));
      chips[0].lastChild?.before(button("Save", () => save("data.txt", new Blob([text])), "quiet small"));
    }
    byId("held").replaceChildren(...chips);
    byId("adding").hidden = !files.length;
    box.rows = chips.length || (example && !text) ? 2 : 12;
    box.placeholder = chips.length ? "Paste here to replace the data below" : invitation;
    menu.value = example ?? "";
    byId("credit").textContent = exampleNamed(example)?.credit ?? "";
  }

  /** @type {(name: string, bytes: number, others: File[]) => HTMLElement} */
  #chip(name, bytes, others) {
    const remove = button("Remove", () => this.#enter("", others), "quiet small");
    remove.ariaLabel = `Remove ${name}`;
    const size = element("span", { className: "hint" }, sizeOf(bytes));
    return element("li", {}, element("span", { className: "name", title: name }, name), size, remove);
  }

  /**
   * Keeps a large text from ever reaching the box. A paste replaces an example, and stays apart from other data.
   * @param {Event} event
   * @param {string} text
   * @param {boolean} pasted
   */
  #insert(event, text, pasted) {
    const replaces = pasted && this.#shown?.example !== undefined;
    if (replaces) box.select();
    // Lines that are inserted rather than pasted, as by a script, cost the browser time that grows with their square.
    const slow = event instanceof InputEvent && event.inputType === "insertText" && /.\n./.test(text);
    const [before, after] = [box.value.slice(0, box.selectionStart), box.value.slice(box.selectionEnd)];
    const apart = pasted ? gap(before, text) + text + gap(text, after) : text;
    if (event.isTrusted && !slow && !isLarge(text) && apart === text) return;
    event.preventDefault();
    this.#enter(before + apart + after, []);
    box.selectionStart = box.selectionEnd = (before + apart).replaceAll("\r\n", "\n").length;
  }

  /** @type {(event: Event, transfer: DataTransfer | null) => void} */
  #takeFiles(event, transfer) {
    if (!transfer?.files.length) return;
    event.preventDefault();
    const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
    const files = [...transfer.files];
    if (!entries.some((entry) => entry.isDirectory)) return this.#drop(files);
    // A folder that cannot be listed goes on as a file, whose reading then fails with the browser's reason.
    const listed = Promise.all(entries.map(filesIn)).catch(() => [files]);
    listed.then((found) => this.#enter("", found.flat()));
  }

  #watchDrops() {
    document.ondragover = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.add("dropping");
    };
    document.ondragleave = (event) => event.relatedTarget || document.body.classList.remove("dropping");
    document.ondrop = (event) => {
      document.body.classList.remove("dropping");
      this.#takeFiles(event, event.dataTransfer);
    };
  }
}
