/**
 * What is too large for sessionStorage, and must likewise end with the browser tab.
 *
 * It goes to IndexedDB, encrypted under a key that only the tab's sessionStorage holds. Each load of the page
 * copies the last one's entries under a new id and key. So a duplicated tab, which starts with a copy of
 * sessionStorage, can neither change nor read what the other saves from then on.
 */

import { showNotice } from "./notices.js";
import { beforeReload, PREFIX, Saved } from "./saved.js";

/** @typedef {string | Blob} Value */
/** @typedef {{name: string, isText: boolean, iv: Uint8Array<ArrayBuffer>, data: ArrayBuffer}} Entry */

const FORMAT = 1;
const CIPHER = "AES-GCM";
const PAUSE_MS = 500;
const LONGEST_OPENING_MS = 10_000;
// A tab that the browser has put to sleep cannot be told from a closed one, so it gets time to wake.
const ABANDONED_MS = 7 * 24 * 3600 * 1000;

const session = new Saved("sessionStorage", "vault", { id: "", key: /** @type {number[]} */ ([]) });
const previous = session.read();
const secret = crypto.getRandomValues(new Uint8Array(32));
const id = crypto.getRandomValues(new Uint32Array(4)).join("-");

/** @type {Map<string, {value: Value | undefined, essential: boolean}>} */
const unsaved = new Map();
let writing = Promise.resolve(true);
let timer = 0;
let claimed = false;
/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {string} owner */
const entriesOf = (owner) => IDBKeyRange.bound([owner], [owner, []]);
/** @param {string} owner */
const lockOf = (owner) => `${PREFIX}vault:${owner}`;
/** @param {ArrayLike<number>} bytes */
const importKey = (bytes) =>
  crypto.subtle.importKey("raw", new Uint8Array(bytes), CIPHER, false, ["encrypt", "decrypt"]);

/**
 * One transaction, to its end.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(entries: IDBObjectStore, owners: IDBObjectStore) => T} work
 * @returns {Promise<T>}
 */
async function transact(mode, work) {
  database ??= new Promise((resolve, reject) => {
    const request = indexedDB.open(`${PREFIX}vault`, FORMAT);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("entries", { keyPath: ["owner", "name"] });
      request.result.createObjectStore("owners", { keyPath: "id" });
    };
    request.onsuccess = () => {
      request.result.onclose = () => (database = undefined); // as when the site's data is cleared
      resolve(request.result);
    };
    request.onerror = () => reject(request.error);
    setTimeout(reject, LONGEST_OPENING_MS, new Error("IndexedDB does not open."));
  });
  const transaction = (await database).transaction(["entries", "owners"], mode);
  const result = work(transaction.objectStore("entries"), transaction.objectStore("owners"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(result);
    transaction.onabort = () => reject(transaction.error);
  });
}

async function readPrevious() {
  /** @type {Map<string, Value>} */
  const values = new Map();
  if (!previous.id) return values;
  try {
    const key = await importKey(previous.key);
    const request = await transact("readonly", (entries) => entries.getAll(entriesOf(previous.id)));
    for (const { name, isText, iv, data } of /** @type {Entry[]} */ (request.result)) {
      const bytes = await crypto.subtle.decrypt({ name: CIPHER, iv }, key, data);
      values.set(
        name,
        isText ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes) : new Blob([bytes]),
      );
    }
  } catch {
    // Whoever expected an entry says that it is missing.
  }
  return values;
}

/**
 * @param {string} name
 * @param {Value | undefined} value
 * @returns {Promise<Entry | string>} only the name if there is nothing to keep, as with a dropped folder
 */
async function encrypt(name, value) {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const bytes = value && (await new Blob([value]).arrayBuffer().catch(() => undefined));
  if (!bytes) return name;
  const data = await crypto.subtle.encrypt({ name: CIPHER, iv }, await importKey(secret), bytes);
  return { name, isText: typeof value === "string", iv, data };
}

/** Never rejects. What fails stays for the next time. */
async function write() {
  const batch = [...unsaved];
  if (!batch.length) return true;
  try {
    const sealed = await Promise.all(batch.map(([name, { value }]) => encrypt(name, value)));
    await transact("readwrite", (entries, owners) => {
      owners.put({ id, used: Date.now() });
      for (const entry of sealed) {
        if (typeof entry === "string") entries.delete([id, entry]);
        else entries.put({ owner: id, ...entry });
      }
    });
  } catch {
    if (!batch.some(([, { essential }]) => essential)) return true;
    const text = "The browser’s storage is full or blocked, so a reload will lose the file or the long text.";
    showNotice("saving", text, { tone: "warn" });
    return false;
  }
  for (const [name, change] of batch) if (unsaved.get(name) === change) unsaved.delete(name);
  return claimed || claim();
}

/** From here on, a reload finds this page's entries. */
function claim() {
  void navigator.locks.request(lockOf(id), () => new Promise(() => {}));
  claimed = session.write({ id, key: [...secret] });
  if (claimed) sweep().catch(() => {}); // The next page tries again.
  return claimed;
}

/** Frees the room of what nobody can read any more. */
async function sweep() {
  const { held = [] } = await navigator.locks.query();
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (
    performance.getEntriesByType("navigation")
  );
  // After anything but a reload, the previous entries may be those of the tab that this one is a copy of.
  const replaced = navigation?.type === "reload" ? previous.id : "";
  const request = await transact("readonly", (_, owners) => owners.getAll());
  await transact("readwrite", (entries, owners) => {
    for (const owner of request.result) {
      if (owner.id === id || held.some(({ name }) => name === lockOf(owner.id))) continue;
      if (owner.id !== replaced && Date.now() - owner.used < ABANDONED_MS) continue;
      entries.delete(entriesOf(owner.id));
      owners.delete(owner.id);
    }
  });
}

/** @returns {Promise<boolean>} whether all that is essential is saved */
export function flush() {
  clearTimeout(timer);
  timer = 0;
  return (writing = writing.then(write));
}

/**
 * @param {string} name
 * @param {Value | undefined} value undefined removes the entry
 * @param {{essential?: boolean}} [options] what is not can be made again, so it may wait, and fail unremarked
 */
export function keep(name, value, { essential = false } = {}) {
  unsaved.set(name, { value, essential });
  if (essential) void flush();
  else timer ||= window.setTimeout(flush, PAUSE_MS);
}

/** What this tab held before the page was loaded. Each module takes out what is its own. */
export const restored = await readPrevious();

for (const [name, value] of restored) keep(name, value);
if (restored.size) void flush();
beforeReload(flush);
document.addEventListener("visibilitychange", () => document.hidden && flush());
