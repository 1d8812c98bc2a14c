/** The page's side of working offline, and of moving to a new version without losing the user's input. */

import { manifest, workers } from "./assets.js";
import { firstPython } from "./launch.js";
import { Python } from "./python.js";

const CARRY_MILLISECONDS = 3000;
const CHECK_MILLISECONDS = 30_000;

// While this tab is open, it holds a lock that keeps newer service workers from deleting its version's files.
// Where storage is refused, as it may be to a frame, so is the lock.
const forever = () => new Promise(() => {});
if (workers) navigator.locks.request(manifest.version ?? "", { mode: "shared" }, forever).catch(() => {});

/**
 * The answer of the service worker in control.
 * @param {object} question
 * @returns {Promise<any>}
 */
function ask(question) {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (event) => resolve(event.data);
    workers?.controller?.postMessage(question, [port2]);
  });
}

/**
 * Reload into the new version. `state` waits in the service worker's memory; only a random ticket is stored.
 * @param {unknown} state
 */
async function apply(state) {
  const ticket = crypto.randomUUID();
  await ask({ type: "hold", ticket, state });
  history.replaceState({ ticket }, "");
  location.reload();
}

/** @type {Promise<void> | undefined} */
let snapshotMade;

/** Spare the next visit its imports. If this fails, that visit starts as the first did. */
async function makeSnapshot() {
  if (firstPython.restored) return;
  const maker = new Python(firstPython.assets, "make");
  await maker.started;
  maker.end();
}

/**
 * Store the whole app for use offline, and watch for a newer version.
 * @param {{onStored?(isStored: boolean): void, onUpdate?(apply: (state: unknown) => Promise<void>): void}} [listeners]
 */
export async function keepOffline({ onStored, onUpdate } = {}) {
  if (!workers) return;
  async function compare() {
    if ((await ask({ type: "version" })) !== manifest.version) return onUpdate?.(apply);
    snapshotMade ??= makeSnapshot();
    await snapshotMade;
    check();
  }
  // A browser may delete what is stored at any time, and says nothing.
  async function check() {
    if (snapshotMade && !document.hidden) onStored?.(await ask({ type: "stored" }));
  }
  for (const event of ["focus", "online", "offline", "visibilitychange"]) window.addEventListener(event, check);
  setInterval(check, CHECK_MILLISECONDS);
  workers.addEventListener("controllerchange", compare);
  compare();
  try {
    await (await workers.register("sw.js")).update();
  } catch {
    // The host cannot be reached, or storage is refused. The page works all the same.
  }
}

/**
 * The state that the previous version handed over, if this visit is its reload.
 * @returns {Promise<any>}
 */
export async function carriedOver() {
  const ticket = history.state?.ticket;
  if (!ticket || !workers?.controller) return undefined;
  history.replaceState(null, "");
  const timeout = new Promise((resolve) => setTimeout(resolve, CARRY_MILLISECONDS));
  return Promise.race([ask({ type: "take", ticket }), timeout]);
}
