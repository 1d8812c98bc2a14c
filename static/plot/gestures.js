/**
 * Pointer, wheel and keys on a plot, turned into windows on it. A window is a pair of fractions of the range shown.
 * @import {Box, Range} from "./model.js"
 * @typedef {{x: Range, y: Range}} Window
 * @typedef {{box: () => Box, square: () => boolean, zoom: (window: Window) => void, reset: () => void,
 *   point: (x: number, y: number | null) => void, leave: () => void, aim: (left: number, top: number) => void,
 *   tap: (x: number, y: number) => void}} Target `square`: both axes zoom. `aim` may change the box.
 */
import { element } from "../dom.js";

const LEAST_DRAG = 8;

/** @type {(factor: number, x?: number, y?: number) => Window} */
export const scaled = (factor, x = 0.5, y = 0.5) => ({
  x: [x - x * factor, x + (1 - x) * factor],
  y: [y - y * factor, y + (1 - y) * factor],
});

/** @type {(x: number, y?: number) => Window} */
const shifted = (x, y = 0) => ({ x: [x, 1 + x], y: [y, 1 + y] });

/**
 * Dragging selects a range, and with Shift moves it; Ctrl with the wheel, or a pinch, zooms.
 * @param {HTMLElement} surface
 * @param {Target} target
 */
export function watchGestures(surface, target) {
  const selection = element("div", { className: "selection", hidden: true });
  surface.append(selection);
  /** @type {{x: number, y: number} | null} */
  let start = null;
  let cursor = 0.5;
  /** @type {Touch[]} */
  let fingers = [];

  /** @param {{clientX: number, clientY: number}} event */
  function place(event) {
    const frame = surface.getBoundingClientRect();
    const [left, top] = [event.clientX - frame.left, event.clientY - frame.top];
    if (!start) target.aim(left, top);
    const box = target.box();
    return { x: Math.max(0, Math.min(1, (left - box.x) / box.width)), y: 1 - (top - box.y) / box.height, top };
  }

  /** @type {(from: {x: number, y: number}, to: {x: number, y: number}) => Window} */
  function between(from, to) {
    const [low, high] = [from.y, to.y].map((y) => Math.max(0, Math.min(1, y))).sort((a, b) => a - b);
    return { x: [Math.min(from.x, to.x), Math.max(from.x, to.x)], y: target.square() ? [low, high] : [0, 1] };
  }

  /** Takes the focus as a click would, since a field that has it does not follow. @param {Window} window */
  function zoomByHand(window) {
    surface.focus({ preventScroll: true });
    target.zoom(window);
  }

  function endDrag() {
    start = null;
    selection.hidden = true;
  }

  /** What lay between two fingers stays between them. One finger is left to the page. @param {TouchEvent} event */
  function pinch(event) {
    const before = fingers;
    fingers = [...event.targetTouches];
    if (fingers.length !== 2 || !event.cancelable) return;
    event.preventDefault();
    endDrag();
    if (event.type === "touchstart" || before.length !== 2) return;
    const [from, to] = [before, fingers].map(([a, b]) => ({
      ...place({ clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 }),
      spread: Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), LEAST_DRAG),
    }));
    const factor = from.spread / to.spread;
    const [x, y] = [from.x - to.x * factor, from.y - to.y * factor];
    zoomByHand({ x: [x, x + factor], y: [y, y + factor] });
  }

  surface.onpointerdown = (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    const at = place(event);
    start = at;
    target.point(at.x, at.top);
    surface.setPointerCapture(event.pointerId);
  };
  surface.onpointermove = (event) => {
    const at = place(event);
    target.point(at.x, at.top);
    if (!start) return;
    if (event.shiftKey) {
      target.zoom(shifted(start.x - at.x, start.y - at.y));
      start = at;
      return;
    }
    const [{ x, y }, box] = [between(start, at), target.box()];
    selection.hidden = (x[1] - x[0]) * box.width < LEAST_DRAG || (y[1] - y[0]) * box.height < LEAST_DRAG;
    Object.assign(selection.style, {
      left: `${box.x + x[0] * box.width}px`,
      width: `${(x[1] - x[0]) * box.width}px`,
      top: `${box.y + (1 - y[1]) * box.height}px`,
      height: `${(y[1] - y[0]) * box.height}px`,
    });
  };
  surface.onpointerup = (event) => {
    if (start && !selection.hidden) target.zoom(between(start, place(event)));
    else if (start && !event.shiftKey) target.tap(start.x, start.y);
  };
  surface.onlostpointercapture = endDrag;
  surface.addEventListener("touchstart", pinch, { passive: false });
  surface.addEventListener("touchmove", pinch, { passive: false });
  surface.onpointerleave = (event) => event.pointerType === "touch" || target.leave();
  surface.onblur = target.leave;
  surface.ondblclick = target.reset;
  surface.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const at = place(event);
    zoomByHand(scaled(Math.exp(Math.max(-0.3, Math.min(0.3, event.deltaY / 100))), at.x, at.y));
  };
  surface.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const factor = { "+": 0.5, "=": 0.5, "-": 2 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor || event.key === "0")) return;
    event.preventDefault();
    if (factor) target.zoom(scaled(factor, cursor));
    else if (!step) target.reset();
    else if (event.shiftKey) target.zoom(shifted(step / 5));
    else cursor = Math.max(0, Math.min(1, cursor + step / 50));
    target.point(cursor, null);
  };
}
