// Python's memory as it is after its imports, kept on the device so that later starts skip them.
// It is taken before any text reaches Python. Pyodide's snapshots are private API, so its version is pinned.
import { sha256Of } from "../bridge/download.js";
import { rootUrl, versionUrl } from "../bridge/site.js";
import { readBody } from "../bridge/store.js";
import { siteCache } from "./protocol.js";

// In the version's folder, so that it goes when the version does. The number is the format.
const KEY = `${versionUrl}python-snapshot-2`;
const ABOUT = "Inkhorn-Snapshot";
// It only saves time, so it must never take the room that a model needs.
const LEAST_FREE_BYTES = 500e6;
// Where Emscripten notes, in the record of an opened library, the places of its data and its functions.
const [RECORD_BYTES, MEMORY_BASE, TABLE_BASE] = [64, 12, 20];
// A third of the memory is zeros. Blocks of them are left out, and so take none after a restore either.
const BLOCK = 1 << 16;

/**
 * The stored bytes are Pyodide's own record, the blocks of memory and the files, in this order.
 * @typedef {object} About
 * @property {string} sha256
 * @property {string} surroundings
 * @property {string} layout where the compiled libraries lay
 * @property {Record<string, string>} handles Python's handles on them
 * @property {number} recordBytes
 * @property {string} blocks "1" for each block of the memory that is stored, and "0" for the others
 * @property {[name: string, size: number][][]} sizes of each archive's files that a later start still needs
 */

/**
 * @typedef {import("./python-files.js").Files} Files
 * @typedef {import("../bridge/download.js").Bytes} Bytes
 * @typedef {{record: Bytes, memory: (Bytes | null)[], files: Files[]}} Content
 * @typedef {About & Content} Snapshot
 */

/** What Python has read of its surroundings by then. */
const surroundings = () => JSON.stringify([navigator.userAgent, navigator.language, timeZone()]);
const timeZone = () => [0, 6].map((month) => new Date(new Date().getFullYear(), month).getTimezoneOffset());

/** @param {Content} content @returns {Bytes[]} */
const piecesOf = ({ record, memory, files }) =>
  [record, ...memory, ...files.flatMap(Object.values)].filter((piece) => piece !== null);

/**
 * Piece by piece, so that the memory need not be joined first. It reads them all before it returns.
 * @param {Bytes[]} pieces
 */
const digestOf = async (pieces) =>
  sha256Of(new TextEncoder().encode((await Promise.all(pieces.map(sha256Of))).join()));

/** @returns {Promise<Snapshot | undefined>} The stored one, if it is whole and was taken in the same surroundings. */
export async function readSnapshot() {
  const response = await caches.match(KEY, { cacheName: siteCache(rootUrl) });
  if (!response) return undefined;
  /** @type {About} */
  const about = JSON.parse(response.headers.get(ABOUT) ?? "");
  if (about.surroundings !== surroundings()) return undefined;
  const bytes = new Uint8Array(await readBody(response));
  let at = 0;
  const next = (/** @type {number} */ size) => bytes.subarray(at, (at += size));
  const content = {
    record: next(about.recordBytes),
    memory: Array.from(about.blocks, (stored) => (stored === "1" ? next(BLOCK) : null)),
    // Copies, since these last.
    files: about.sizes.map((sizes) =>
      Object.fromEntries(sizes.map(([name, size]) => [name, next(size).slice()])),
    ),
  };
  return (await digestOf(piecesOf(content))) === about.sha256 ? { ...about, ...content } : undefined;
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
 * @param {string} layout Unless it is the snapshot's, `loadPyodide` fails.
 */
export function restoreSnapshot(module, snapshot, layout) {
  module.noInitialRun = true;
  if (layout !== snapshot.layout) {
    module.API.finalizeBootstrap = () => {
      throw new Error("The snapshot's libraries lay elsewhere.");
    };
    return;
  }
  const { record, memory, handles } = snapshot;
  const written = module.HEAPU8.length;
  if (written < BLOCK * memory.length) module.growMemory(BLOCK * memory.length);
  for (const [place, stored] of memory.splice(0).entries()) {
    const block = blockAt(module, place);
    if (stored) block.set(stored);
    else if (place * BLOCK < written && isUsed(block)) block.fill(0);
  }
  for (const [handle, name] of Object.entries(handles)) {
    module.LDSO.loadedLibsByHandle[handle] = module.LDSO.loadedLibsByName[name];
  }
  const state = module.API.restoreSnapshot(record);
  const { finalizeBootstrap } = module.API;
  module.API.finalizeBootstrap = () => finalizeBootstrap(state);
  snapshot.record = new Uint8Array();
}

/** @param {any} module @param {number} place @returns {Bytes} */
const blockAt = (module, place) => module.HEAPU8.subarray(place * BLOCK, (place + 1) * BLOCK);

/** @param {Bytes} block */
function isUsed({ buffer, byteOffset }) {
  const words = new Int32Array(buffer, byteOffset, BLOCK / 4);
  for (let at = 0; at < words.length; at++) if (words[at]) return true;
  return false;
}

/**
 * Pyodide's record of the JavaScript objects that Python holds. It would add a copy of all the memory.
 * @param {any} pyodide
 * @returns {Bytes}
 */
function takeRecord(pyodide) {
  const { _api: api, _module: module } = pyodide;
  // Given from the start, this option would put every JavaScript object behind a proxy for good.
  api.config._makeSnapshot = true;
  const { HEAP8 } = module;
  module.HEAP8 = new Int8Array();
  try {
    return pyodide.makeMemorySnapshot();
  } finally {
    module.HEAP8 = HEAP8;
  }
}

/**
 * Copies the memory at once, and stores it meanwhile. It fails if Python holds what a later start cannot restore.
 * @param {any} pyodide
 * @param {string} layout
 * @param {Files[]} files
 */
export async function saveSnapshot(pyodide, layout, files) {
  const { _api: api, _module: module } = pyodide;
  for (let slot = JSON.parse(layout).at(-1); slot < module.wasmTable.length; slot++) {
    if (module.wasmTable.get(slot)) throw new Error("An import has linked a library.");
  }
  const { hiwireKeys } = api.serializeHiwireState();
  if (api.getExpectedKeys().length + hiwireKeys.length < module._hiwire_num_refs()) {
    throw new Error("An import has kept a JavaScript object.");
  }
  const record = takeRecord(pyodide);
  const memory = Array.from({ length: module.HEAPU8.length / BLOCK }, (_, place) => {
    const block = blockAt(module, place);
    return isUsed(block) ? block : null;
  });
  const pieces = piecesOf({ record, memory, files });
  const [blob, digest] = [new Blob(pieces), digestOf(pieces)];
  const opened = Object.entries(module.LDSO.loadedLibsByHandle);
  const handles = Object.fromEntries(opened.map(([handle, library]) => [handle, library.name]));

  const { quota = 0, usage = 0 } = await navigator.storage.estimate();
  if (quota - usage < LEAST_FREE_BYTES) return;
  /** @type {About} */
  const about = {
    sha256: await digest,
    surroundings: surroundings(),
    layout,
    handles,
    recordBytes: record.length,
    blocks: memory.map((block) => (block ? 1 : 0)).join(""),
    sizes: files.map((part) => Object.entries(part).map(([name, { length }]) => [name, length])),
  };
  const cache = await caches.open(siteCache(rootUrl));
  await cache.put(KEY, new Response(blob, { headers: { [ABOUT]: JSON.stringify(about) } }));
}
