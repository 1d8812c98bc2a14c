/** Keeps one whole version of the app for use offline. It stores the build's files and nothing else. */

/**
 * The build defines RELEASE ahead of this script.
 * @type {{version: string, page: string, hashes: Record<string, string>, manual: string[]}}
 */
// @ts-expect-error
const { version, page, hashes, manual } = RELEASE;
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const PREFIX = `kde-core ${scope} `;
const HOLD_MILLISECONDS = 60_000;

/**
 * Input on its way from a tab to that tab's reload, by ticket.
 * @type {Map<string, unknown>}
 */
const held = new Map();

/**
 * Stores the files that are not stored: all at first, and later any that the browser has deleted. It fails if one of the
 * app's is missing or altered. The manual's pages may be altered, as hosts do with HTML.
 */
async function store() {
  const cache = await caches.open(PREFIX + version);
  const stored = new Set((await cache.keys()).map(({ url }) => url));
  /** @param {string[]} urls */
  const lacking = (urls) => urls.filter((url) => !stored.has(scope + url));
  await cache.addAll(lacking(Object.keys(hashes)).map((url) => new Request(url, { integrity: hashes[url] })));
  await cache.addAll(lacking(manual).map((url) => new Request(url, { cache: "no-cache" }))).catch(() => {});
}

/** All or nothing: if the app cannot be stored whole, the old version stays. */
async function install() {
  await store();
  await worker.skipWaiting();
}

/** Delete the other versions, but for those that an open tab still runs. */
async function deleteUnused() {
  const locks = (await navigator.locks.query()).held ?? [];
  const used = [version, ...locks.map((lock) => lock.name)].map((name) => PREFIX + name);
  const names = await caches.keys();
  if (worker.registration.installing || worker.registration.waiting) return;
  for (const name of names) if (name.startsWith(PREFIX) && !used.includes(name)) await caches.delete(name);
}

/** Give the address back when its server answers but no longer has this app, as happens on a developer's port. */
async function leaveIfGone() {
  const response = await fetch("sw.js", { method: "HEAD", cache: "no-store" }).catch(() => undefined);
  if (response?.status === 404 && worker.location.hostname.match(/^(localhost|127\.0\.0\.1)$/)) {
    await worker.registration.unregister();
  }
}

/** @param {Request} request */
async function storedPage(request) {
  const stored = await caches.match(page, { ignoreVary: true });
  return stored ? new Response(stored.body, { headers: { "Content-Type": "text/html" } }) : fetch(request);
}

/** @param {Request} request A new response, since a page may not be one that was redirected to. */
async function storedManual(request) {
  const stored = await caches.match(request, { cacheName: PREFIX + version, ignoreVary: true, ignoreSearch: true });
  return stored ? new Response(stored.body, { headers: stored.headers }) : fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const [address] = request.url.split(/[?#]/);
  if (request.mode === "navigate" && (address === scope || address === `${scope}index.html`)) {
    event.respondWith(storedPage(request));
    event.waitUntil(leaveIfGone());
  } else if (address.startsWith(`${scope}manual/`)) {
    event.respondWith(storedManual(request));
  } else if (address.startsWith(`${scope}assets/`)) {
    event.respondWith(caches.match(request, { ignoreVary: true }).then((stored) => stored ?? fetch(request)));
  }
});

worker.addEventListener("message", (event) => {
  const { type, ticket, state } = event.data;
  const [port] = event.ports;
  if (type === "version") {
    port.postMessage(version);
    event.waitUntil(deleteUnused());
  } else if (type === "stored") {
    const isStored = store().then(
      () => true,
      () => false,
    );
    event.waitUntil(isStored.then((answer) => port.postMessage(answer)));
  } else if (type === "hold") {
    held.set(ticket, state);
    port.postMessage(undefined);
    event.waitUntil(new Promise((resolve) => setTimeout(resolve, HOLD_MILLISECONDS)).then(() => held.delete(ticket)));
  } else if (type === "take") {
    port.postMessage(held.get(ticket));
    held.delete(ticket);
  }
});
