// Whether the site would work with no network, and whether a newer one is deployed.
import { findModel, rootUrl, siteUrl, version } from "../bridge/site.js";
import { LISTING } from "../bridge/static.js";
import { unsaved } from "../bridge/store.js";
import { otherVersionIsOpen, SITE_FILE, siteCache } from "./protocol.js";
import { holdsSite, keep, readDeployed } from "./service.js";
import { listModels, removeOutdated } from "./storage.js";

/** @typedef {import("../inkhorn.js").Offline} Offline */
/** @typedef {import("./protocol.js").SiteFile} SiteFile */

const NO_ROOM = "The browser has no room to store it, so it won't work offline.";
const UPDATE_CHECK_MS = 10 * 60_000;
// No event tells that the browser has evicted a file.
const STORE_CHECK_MS = 15_000;

/** @type {Offline} */
const READY = { state: "ready", reason: null };
/** @type {Offline} */
export const PENDING = { state: "pending", reason: null };
/** @param {string} reason */
const unavailable = (reason) => /** @type {const} */ ({ state: "unavailable", reason });

/** Resolves to false where the host cannot be asked. */
export const isOutdated = () =>
  readDeployed().then(
    (site) => site.version !== version,
    () => false,
  );

/**
 * @param {string} path
 * @returns {Promise<any>} A JSON file of the service worker's store, or undefined.
 */
const readKept = async (path) =>
  globalThis.caches
    ?.match(siteUrl(path), { cacheName: siteCache(rootUrl) })
    .then((response) => response?.json())
    .catch(() => undefined);

/** @returns {Promise<SiteFile | undefined>} The version that opens offline. */
export const keptSite = () => readKept(SITE_FILE);

/** This version's site file, once it is stored. A newer tab may replace it in the store. @type {SiteFile | undefined} */
let ownSite;

/** Whether every file of this version is stored, and so all that loads on first use. */
async function holdsProgram() {
  if (!ownSite || !(await keptSite())) return false;
  const requests = await (await caches.open(siteCache(rootUrl))).keys();
  const stored = new Set(requests.map(({ url }) => url));
  for (const folder of ownSite.folders) {
    const listing = await readKept(folder + LISTING);
    if (!listing || Object.keys(listing).some((name) => !stored.has(siteUrl(folder + name)))) return false;
  }
  return true;
}

/** Store what is missing of this version. The lock keeps an old tab from undoing a newer one's work. */
const storeProgram = () =>
  navigator.locks.request(`inkhorn-keep ${rootUrl}`, async () => {
    const kept = await keptSite();
    const site = kept?.version === version ? kept : await readDeployed();
    if (site.version !== version) return unavailable("Reload to store the new version for offline use.");
    await keep(site);
    ownSite = site;
    if (!(await otherVersionIsOpen(rootUrl, version))) await removeOutdated();
    navigator.storage.persist().catch(() => {});
    return READY;
  });

/** Keeps the site stored, and tells when its offline state changes or a new version is deployed. */
export class SiteWatcher {
  /** The models without which the page is not ready offline. @type {string[]} */
  needed = [];
  /** The model that the page was started with, which must be stored before this version replaces the last. */
  #startModel;
  #program = PENDING;
  #storing = false;
  #reports = Promise.resolve();
  #onOffline;
  #onUpdate;
  #lull;

  /**
   * @param {string | undefined} startModel
   * @param {(offline: Offline) => void} onOffline
   * @param {() => void} onUpdate
   * @param {Promise<void>} lull Storing a new version waits for this.
   * @param {AbortSignal} signal Ends the watch.
   */
  constructor(startModel, onOffline, onUpdate, lull, signal) {
    this.#lull = lull;
    this.#startModel = startModel;
    if (startModel) this.needed = [startModel];
    this.#onOffline = onOffline;
    this.#onUpdate = onUpdate;
    const check = () => document.hidden || this.check();
    const timers = [
      setInterval(check, UPDATE_CHECK_MS),
      setInterval(() => document.hidden || this.#program !== READY || this.#checkStore(), STORE_CHECK_MS),
    ];
    for (const type of ["online", "offline", "focus"]) addEventListener(type, check, { signal });
    document.addEventListener("visibilitychange", check, { signal });
    // A new tab is the commonest way for a new deploy to arrive.
    const tabs = new BroadcastChannel(`inkhorn-opened ${rootUrl}`);
    tabs.onmessage = check;
    tabs.postMessage(null);
    signal.addEventListener("abort", () => {
      timers.forEach(clearInterval);
      tabs.close();
    });
    this.check();
  }

  check() {
    void this.#checkStore();
    void isOutdated().then((outdated) => outdated && this.#onUpdate());
  }

  /** Tell the state as it is now. It waits for no download. */
  report() {
    this.#reports = this.#reports.then(async () => {
      const missing = await notStored(this.needed);
      if (this.#program !== READY || !missing.length) return this.#onOffline(this.#program);
      if (missing.some(foundNoRoom)) return this.#onOffline(unavailable(NO_ROOM));
      const names = new Intl.ListFormat("en").format(missing);
      this.#onOffline({ ...unavailable(`It needs a download before it works offline: ${names}.`), missing });
    });
  }

  async #checkStore() {
    this.report();
    if (this.#storing) return;
    this.#storing = true;
    try {
      this.#program = await this.#complete();
    } catch (error) {
      const full = error instanceof Error && error.name === "QuotaExceededError";
      this.#program = unavailable(full ? NO_ROOM : "A download failed, so it won't work offline yet.");
    }
    this.#storing = false;
    this.report();
  }

  /** @returns {Promise<Offline>} */
  async #complete() {
    if (!isSecureContext) return unavailable("It won't work offline, because it is not served over HTTPS.");
    if (!holdsSite())
      return unavailable("It won't work offline, because this browser blocks service workers.");
    if (this.#program === READY) {
      if (await holdsProgram()) return READY;
      this.#program = PENDING;
      this.report();
    }
    const [missing] = await notStored(this.#startModel ? [this.#startModel] : []);
    const isNew = (await keptSite())?.version !== version;
    if (missing && isNew) {
      return unavailable(
        foundNoRoom(missing) ? NO_ROOM : `It won't work offline until ${missing} is downloaded.`,
      );
    }
    this.#startModel = undefined;
    if (isNew) await this.#lull;
    return storeProgram();
  }
}

/** @param {string[]} ids */
async function notStored(ids) {
  const models = await listModels().catch(() => []);
  return ids.filter((id) => !models.some((model) => model.id === id && model.stored));
}

/** @param {string} id */
const foundNoRoom = (id) =>
  [...unsaved.keys()].some((key) => key.startsWith(siteUrl(findModel(id)?.path ?? id)));
