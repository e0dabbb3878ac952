// Keeps the site for offline use, and adds the headers that a plain host does not send.
// It belongs to no version: a tab asks only for its own version's hashed files, so versions cannot mix.
import { explain } from "./bridge/download.js";
import { collectSoon } from "./bridge/garbage.js";
import { contentType, downloadStatic, LISTING, splitStatic } from "./bridge/static.js";
import { DOWNLOADS_CHANNEL, otherVersionIsOpen, SITE_FILE } from "./engine/protocol.js";
import HEADERS from "./headers.json" with { type: "json" };

/** @typedef {import("./engine/protocol.js").SiteFile} SiteFile */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = worker.registration.scope;
// The number is the format of the store.
const CACHE = `inkhorn-site-1 ${ROOT}`;
const ENTRY_FILES = ["index.html", "inkhorn.js", "app.webmanifest", SITE_FILE];
const SLOW_NETWORK_MS = 3000;

const downloads = new BroadcastChannel(DOWNLOADS_CHANNEL);
/** @type {Map<string, Promise<{blob: Blob, saved: boolean}>>} */
const underway = new Map();

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const { url, method } = event.request;
  if (method !== "GET" || !url.startsWith(ROOT)) return;
  const path = url.slice(ROOT.length).replace(/[?#].*/, "") || "index.html";
  if (path.startsWith("static/") && splitStatic(url)) event.respondWith(serveHashed(ROOT + path));
  else if (ENTRY_FILES.includes(path)) event.respondWith(serveEntry(path));
});

worker.addEventListener("message", (event) => {
  const job = event.data.keep ? keep(event.data.keep) : worker.clients.claim();
  event.waitUntil(
    job.then(
      () => event.ports[0]?.postMessage(null),
      (error) => event.ports[0]?.postMessage({ name: error.name, message: error.message }),
    ),
  );
});

/**
 * @param {BodyInit | null} body
 * @param {string} url
 */
const respond = (body, url) =>
  new Response(body, { headers: { ...HEADERS, "Content-Type": contentType(url) } });

/** @param {string} url */
const stored = (url) => caches.match(url, { cacheName: CACHE }).catch(() => undefined);

/** @param {string} url */
async function serveHashed(url) {
  try {
    return (await stored(url)) ?? respond((await obtain(url)).blob, url);
  } catch (error) {
    return new Response(`${explain(error)}.`, { status: 502, headers: HEADERS });
  }
}

/**
 * Download and store a hashed file, once however many ask at the same time.
 * @param {string} url
 */
function obtain(url) {
  async function run() {
    const bytes = await downloadStatic(url, { onBytes: (loaded) => downloads.postMessage({ url, loaded }) });
    const blob = new Blob([bytes]);
    collectSoon();
    try {
      await (await caches.open(CACHE)).put(url, respond(blob, url));
      return { blob, saved: true };
    } catch {
      return { blob, saved: false };
    }
  }
  const job = underway.get(url) ?? run().finally(() => underway.delete(url));
  underway.set(url, job);
  return job;
}

/**
 * The newest deploy's file, or that of the last complete version where the network fails or is slow.
 * @param {string} path
 */
async function serveEntry(path) {
  const kept = await keptEntry(path);
  const url = ROOT + path;
  try {
    const signal = kept ? AbortSignal.timeout(SLOW_NETWORK_MS) : undefined;
    const response = await fetch(url, { cache: "no-cache", signal });
    return response.ok ? respond(await response.blob(), url) : (kept ?? response);
  } catch {
    return kept ?? Response.error();
  }
}

/** @param {string} path */
async function keptEntry(path) {
  const siteFile = await stored(ROOT + SITE_FILE);
  if (!siteFile || path === SITE_FILE) return siteFile;
  return stored(ROOT + /** @type {SiteFile} */ (await siteFile.json()).entries + path);
}

/**
 * Store every file of a version, and only then make it the one that opens offline.
 * @param {SiteFile} site
 */
async function keep(site) {
  /** @param {string} url */
  async function store(url) {
    if (!(await stored(url)) && !(await obtain(url)).saved) {
      throw new DOMException("Storage is full.", "QuotaExceededError");
    }
  }
  for (const folder of site.folders) {
    await store(ROOT + folder + LISTING);
    const listing = await (await serveHashed(ROOT + folder + LISTING)).json();
    await Promise.all(Object.keys(listing).map((name) => store(ROOT + folder + name)));
  }
  const cache = await caches.open(CACHE);
  await cache.put(ROOT + SITE_FILE, respond(JSON.stringify(site), SITE_FILE));

  if (await otherVersionIsOpen(ROOT, site.version)) return;
  for (const { url } of await cache.keys()) {
    const folder = splitStatic(url)?.folder.slice(ROOT.length);
    if (folder && !site.folders.includes(folder)) await cache.delete(url);
  }
}
