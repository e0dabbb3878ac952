// Python's memory as it is after its imports, kept on the device so that later starts skip them.
// It is taken before any text reaches Python. Pyodide's snapshots are private API, so its version is pinned.
import { findDamage, sha256Of } from "../bridge/download.js";
import { rootUrl, versionUrl } from "../bridge/site.js";
import { siteCache } from "./protocol.js";

// In the version's folder, so that it goes when the version does. The number is the format.
const KEY = `${versionUrl}python-snapshot-1`;
const ABOUT = "Inkhorn-Snapshot";
// It only saves time, so it must never take the room that a model needs.
const LEAST_FREE_BYTES = 500e6;
// Where Emscripten notes, in the record of an opened library, the places of its data and its functions.
const [RECORD_BYTES, MEMORY_BASE, TABLE_BASE] = [64, 12, 20];

/**
 * `layout` is where the compiled libraries lay, and `handles` are Python's handles on them.
 * @typedef {{sha256: string, surroundings: string, layout: string, handles: Record<string, string>}} About
 * @typedef {About & {bytes: Uint8Array}} Snapshot
 */

/** What Python has read of its surroundings by then. */
const surroundings = () => JSON.stringify([navigator.userAgent, navigator.language, timeZone()]);
const timeZone = () => [0, 6].map((month) => new Date(new Date().getFullYear(), month).getTimezoneOffset());

/** @returns {Promise<Snapshot | undefined>} The stored one, if it is whole and was taken in the same surroundings. */
export async function readSnapshot() {
  const response = await caches.match(KEY, { cacheName: siteCache(rootUrl) });
  if (!response) return undefined;
  /** @type {About} */
  const about = JSON.parse(response.headers.get(ABOUT) ?? "");
  if (about.surroundings !== surroundings()) return undefined;
  const bytes = new Uint8Array(await response.arrayBuffer());
  return (await findDamage(bytes, { url: KEY, sha256: about.sha256 })) ? undefined : { ...about, bytes };
}

export const dropSnapshot = async () => (await caches.open(siteCache(rootUrl))).delete(KEY);

/**
 * A snapshot holds pointers into numpy's compiled libraries, but not their code. Linking them before Python
 * has run puts them at the same places every time.
 * @param {any} module Emscripten's
 * @param {string[]} paths
 * @returns {string} The layout.
 */
export function linkLibraries(module, paths) {
  const places = paths.map((path) => {
    const record = module._calloc(RECORD_BYTES, 1);
    module.loadDynamicLibrary(path, { global: false, nodelete: true }, {}, record);
    return [MEMORY_BASE, TABLE_BASE].map((field) => module.HEAPU32[(record + field) / 4]);
  });
  return JSON.stringify([places, module.wasmTable.length]);
}

/**
 * In place of Python's `main`. Pyodide's own option comes too early to know whether the layout fits.
 * @param {any} module
 * @param {Snapshot} snapshot
 */
export function restoreSnapshot(module, snapshot) {
  const { bytes, handles } = snapshot;
  if (module.HEAPU8.length < bytes.length) module.growMemory(bytes.length);
  for (const [handle, name] of Object.entries(handles)) {
    module.LDSO.loadedLibsByHandle[handle] = module.LDSO.loadedLibsByName[name];
  }
  const state = module.API.restoreSnapshot(bytes);
  const { finalizeBootstrap } = module.API;
  module.API.finalizeBootstrap = () => finalizeBootstrap(state);
  snapshot.bytes = new Uint8Array();
}

/**
 * Copies the memory at once, and stores it meanwhile. It fails if Python holds what a later start cannot restore.
 * @param {any} pyodide
 * @param {string} layout
 */
export async function saveSnapshot(pyodide, layout) {
  const { _api: api, _module: module } = pyodide;
  for (let slot = JSON.parse(layout).at(-1); slot < module.wasmTable.length; slot++) {
    if (module.wasmTable.get(slot)) throw new Error("An import has linked a library.");
  }
  const { hiwireKeys } = api.serializeHiwireState();
  if (api.getExpectedKeys().length + hiwireKeys.length < module._hiwire_num_refs()) {
    throw new Error("An import has kept a JavaScript object.");
  }
  // Given from the start, this option would put every JavaScript object behind a proxy for good.
  api.config._makeSnapshot = true;
  const bytes = pyodide.makeMemorySnapshot();
  const opened = Object.entries(module.LDSO.loadedLibsByHandle);
  const handles = Object.fromEntries(opened.map(([handle, library]) => [handle, library.name]));

  const { quota = 0, usage = 0 } = await navigator.storage.estimate();
  if (quota - usage < LEAST_FREE_BYTES) return;
  /** @type {About} */
  const about = { sha256: await sha256Of(bytes), surroundings: surroundings(), layout, handles };
  const cache = await caches.open(siteCache(rootUrl));
  await cache.put(KEY, new Response(new Blob([bytes]), { headers: { [ABOUT]: JSON.stringify(about) } }));
}
