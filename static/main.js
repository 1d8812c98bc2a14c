/** Starts the page and wires its buttons. */
import "@picocss/pico/css/pico.min.css";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/controls.css";
import "./styles/roles.css";
import "./styles/result.css";
import "./styles/learn.css";
import "./styles/dialogs.css";
import { attempt, byId, element, SAVED, save, untilSettled } from "./dom.js";
import { carriedOver, keepOffline } from "./engine/index.js";
import { setUpExport } from "./export.js";
import { Page } from "./page.js";
import { setUpPanel } from "./panel.js";
import { opening } from "./protocol.js";
import { Python } from "./python.js";
import { setUpSheet } from "./sheet.js";
import { onFollow, onUndo, viewLinks } from "./surroundings.js";
import { Workspace } from "./workspace.js";

const early = byId("data", HTMLTextAreaElement).value;
const workspace = new Workspace();
const python = new Python(workspace);
const page = new Page(workspace, python);

function followAddress() {
  const fragment = location.hash.slice(1);
  if (fragment.includes("=")) page.follow(fragment);
  return fragment.includes("=");
}

function stayCurrent() {
  keepOffline({
    onStored(isStored) {
      byId("offline").textContent = isStored ? "Ready for use offline" : "";
    },
    onUpdate(apply) {
      const onclick = () => {
        window.onbeforeunload = null;
        apply(workspace.saved);
      };
      Object.assign(byId("update"), { hidden: false, onclick });
    },
  });
}

async function start() {
  const saved = await carriedOver();
  if (saved) page.move(() => Object.assign(workspace, { saved }));
  else if (early) page.move(() => workspace.enter(early, []));
  const linked = !saved && followAddress();
  if (!(saved || early || linked)) page.open();
  // Files may have been chosen before this script ran.
  for (const picker of document.querySelectorAll("input[type=file]")) picker.dispatchEvent(new Event("change"));
  // Storing the app waits its turn behind the first answer, so as not to slow it.
  await untilSettled();
  stayCurrent();
}

/** @param {HTMLAnchorElement} link The browser's own download would pass by the files that are kept for offline use. */
function downloadByFetch(link) {
  const status = element("span", { role: "status" });
  link.after(status);
  onFollow(link, () =>
    attempt(status, SAVED, async () => {
      const response = await fetch(link.href).catch(() => undefined);
      if (!response?.ok) throw new Error("That file is not kept offline, and its server cannot be reached.");
      save(link.download, await response.blob());
    }),
  );
}

for (const link of viewLinks) onFollow(link, () => page.openView(link.dataset.view ?? ""));
window.onpopstate = ({ state }) => (state?.view ? page.move(() => workspace.revisit(state)) : followAddress());
window.onbeforeunload = (event) => (workspace.keepsOwnData ? event.preventDefault() : undefined);
onUndo((way) => page.travel(way));
byId("reset").onclick = () => page.move(() => workspace.reset());
byId("resample").onclick = () => page.setOptions({ seed: (Number(workspace.settings.options.seed) || 1) + 1 }, "click");
byId("about-open").onclick = () => byId("about", HTMLDialogElement).showModal();
byId("version").textContent = `Version ${opening.version}`;
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onpointerdown = (event) => event.target === dialog && dialog.close();
  // Not a form's own closing, which a sandboxed frame may forbid.
  dialog.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
}
for (const link of document.querySelectorAll("a"))
  if (link.download && link.protocol !== "data:") downloadByFetch(link);
setUpSheet(python, page.result);
setUpExport(python, page.result, () => workspace.quantity);
setUpPanel();
start();
