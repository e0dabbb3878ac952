// Keeps the site for offline use, and adds the headers that a plain host does not send.
// It belongs to no version: a tab asks only for its own version's hashed files, so versions cannot mix.
import { explain, FAILURE_HEADER } from "./bridge/download.js";
import { collectSoon } from "./bridge/garbage.js";
import { contentType, downloadStatic, LISTING, splitStatic } from "./bridge/static.js";
import {
  DOWNLOADS_CHANNEL,
  ENTRY_FILES,
  otherVersionIsOpen,
  SITE_FILE,
  siteCache,
} from "./engine/protocol.js";
import HEADERS from "./headers.json" with { type: "json" };

/** @typedef {import("./engine/protocol.js").SiteFile} SiteFile */

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const ROOT = worker.registration.scope;
const CACHE = siteCache(ROOT);
// How long the host may take before the stored version opens, and how long once a newer one is known of.
const SLOW_NETWORK_MS = 3000;
const PATIENCE_MS = 60_000;

const downloads = new BroadcastChannel(DOWNLOADS_CHANNEL);
/** @type {Map<string, Promise<{blob: Blob, saved: boolean}>>} */
const underway = new Map();
/** The version that the host last named. @type {string | undefined} */
let deployed;

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("fetch", (event) => {
  const { url, method } = event.request;
  if (method !== "GET" || !url.startsWith(ROOT)) return;
  const path = url.slice(ROOT.length).replace(/[?#].*/, "") || "index.html";
  if (path.startsWith("static/") && splitStatic(url)) event.respondWith(serveHashed(ROOT + path));
  else if (ENTRY_FILES.has(path)) event.respondWith(serveEntry(path, event.request));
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
    return new Response(`${explain(error)}.`, {
      status: 502,
      headers: { ...HEADERS, [FAILURE_HEADER]: "1" },
    });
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
 * The newest deploy's file, or that of the last complete version where the network fails, is slow or answers
 * with something else.
 * @param {string} path
 * @param {Request} request
 */
async function serveEntry(path, request) {
  const url = ROOT + path;
  const siteFile = await stored(ROOT + SITE_FILE);
  /** @type {SiteFile | undefined} */
  const site = await siteFile?.clone().json();
  const kept = !site || path === SITE_FILE ? siteFile : await stored(ROOT + site.entries + path);
  // Nobody waits for the site file, and it is how a page learns of an update.
  const patient = path === SITE_FILE || (deployed && deployed !== site?.version);
  try {
    const signal = kept && AbortSignal.timeout(patient ? PATIENCE_MS : SLOW_NETWORK_MS);
    const response = await fetch(url, { cache: "no-cache", signal });
    const body = await response.blob();
    const text = await body.text();
    if (response.ok && ENTRY_FILES.get(path)?.test(text)) {
      if (path === SITE_FILE) deployed = JSON.parse(text).version;
      return respond(body, url);
    }
  } catch {
    // The network's own answer follows, if nothing is stored.
  }
  return kept ?? fetch(request);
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
  const cache = await caches.open(CACHE);
  for (const folder of site.folders) {
    await store(ROOT + folder + LISTING);
    const listing = await (await serveHashed(ROOT + folder + LISTING)).json();
    await Promise.all(Object.keys(listing).map((name) => store(ROOT + folder + name)));
  }
  await cache.put(ROOT + SITE_FILE, respond(JSON.stringify(site), SITE_FILE));

  if (await otherVersionIsOpen(ROOT, site.version)) return;
  for (const { url } of await cache.keys()) {
    const folder = splitStatic(url)?.folder.slice(ROOT.length);
    if (folder && !site.folders.includes(folder)) await cache.delete(url);
  }
}
