/** The panel of options. It opens with More, and stays open until the user closes it. */
import { byId } from "./dom.js";

const opener = byId("settings-open");

/** @param {boolean} isOpen */
function setOpen(isOpen) {
  opener.ariaExpanded = String(isOpen);
  document.body.classList.toggle("more", isOpen);
}

/** Brings a part of the panel into sight, as when a value in it is wrong. @param {Element | null} part */
export function reveal(part) {
  if (!part?.closest("#settings")) return;
  part.closest("details")?.setAttribute("open", "");
  setOpen(true);
}

export function setUpPanel() {
  opener.onclick = () => {
    const opens = opener.ariaExpanded !== "true";
    setOpen(opens);
    if (opens) byId("settings").focus({ preventScroll: true });
  };
  byId("settings-close").onclick = () => {
    setOpen(false);
    opener.focus();
  };
}
