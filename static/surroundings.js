/**
 * What stands around a report: the views, how the input was read, the lesson, and what went wrong.
 * @import {Answer, Reading} from "./protocol.js"
 */
import { arrange, button, byId, element, tableOf } from "./dom.js";
import { reveal } from "./panel.js";
import { OFFERS } from "./workspace.js";

/** @type {NodeListOf<HTMLAnchorElement>} */
export const viewLinks = document.querySelectorAll("#views a");

/** @type {(link: HTMLAnchorElement, follow: () => void) => void} A click with a key held still opens a new tab. */
export function onFollow(link, follow) {
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow();
  };
}

/** @param {(way: "undo" | "redo") => void} travel For the buttons and the keys. A dialog's fields keep their own undo. */
export function onUndo(travel) {
  byId("undo").onclick = () => travel("undo");
  byId("redo").onclick = () => travel("redo");
  document.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || document.querySelector("dialog[open]")) return;
    const key = event.key.toLowerCase();
    if (key !== "z" && !(key === "y" && event.ctrlKey)) return;
    event.preventDefault();
    travel(key === "z" && !event.shiftKey ? "undo" : "redo");
  });
}

/**
 * @param {string} [text] What a link left out, or what became of dropped files. It stays until it is dismissed.
 * @param {HTMLElement[]} actions
 */
export function showNotice(text = "", ...actions) {
  const dismiss = button("Dismiss", () => showNotice());
  byId("notice").replaceChildren(...(text ? [element("span", {}, text), ...actions, dismiss] : []));
}

/** @param {string} view */
export function showView(view) {
  document.body.dataset.view = view;
  for (const link of viewLinks) link.ariaCurrent = link.dataset.view === view ? "page" : null;
}

/**
 * @param {Answer} answer
 * @param {string} view
 * @param {(view: string) => void} openView
 */
export function showReading({ reading, error }, view, openView) {
  byId("reading-summary").textContent = reading?.summary ?? "The input could not be read.";
  const [header, ...rows] = reading?.preview ?? [];
  byId("preview").replaceChildren(...(header ? [tableOf({ title: "Preview", header, rows })] : []));
  if (error && !reading) reveal(byId("reading-controls"));
  const suited = reading?.view ?? view;
  const offers = suited !== view && suited in OFFERS ? [button(OFFERS[suited], () => openView(suited))] : [];
  byId("suggestion").replaceChildren(...offers);
}

/** @type {Map<string, HTMLElement>} */
const lessonItems = new Map();

/**
 * @param {Answer} answer
 * @param {(lesson: string) => void} openLesson
 */
export function showLesson({ lesson, lessons = [] }, openLesson) {
  byId("lesson").hidden = !lesson;
  if (!lesson) return;
  byId("lesson-title").textContent = lesson.title;
  byId("lesson-text").replaceChildren(...lesson.text.map((paragraph) => element("p", {}, paragraph)));
  for (const { key, title, link } of lessons.filter(({ key }) => !lessonItems.has(key))) {
    const anchor = element("a", { href: `#${link}`, ariaLabel: title }, element("span", {}, title));
    anchor.dataset.lesson = key;
    onFollow(anchor, () => openLesson(key));
    lessonItems.set(key, element("li", {}, anchor));
  }
  for (const [key, item] of lessonItems) item.children[0].ariaCurrent = key === lesson.key ? "page" : null;
  arrange(byId("lesson-list"), [...lessonItems.values()]);
}

/**
 * @param {string} message Empty when nothing is wrong.
 * @param {{actions?: HTMLElement[], calm?: boolean}} [manner] Calm, for a box that is merely empty.
 */
export function showProblem(message, { actions = [], calm = false } = {}) {
  byId("problem").hidden = !message;
  byId("problem").classList.toggle("calm", calm);
  byId("problem-text").textContent = message;
  byId("problem-actions").replaceChildren(...actions);
}
