// A model's files, from the store where it has them and else from the network. Python's folders call this.
import { collect, download, DownloadError, explain, findDamage, isAbsent, isPage } from "./download.js";
import { collectSoon } from "./garbage.js";
import * as store from "./store.js";

export { data, findModel, siteUrl, versionUrl } from "./site.js";
export { downloadStatic } from "./static.js";

export const PARALLEL_DOWNLOADS = 4;
export const MOST_BYTES_READ_WHOLE = 64e6;
const ANSWER_MS = 10_000;
// Absence is stored too, so that a folder looks the same offline.
const ABSENT = "absent";

/**
 * @typedef {import("./download.js").Wanted} Wanted
 * @typedef {import("./download.js").Bytes} Bytes
 * @typedef {{key: string, size: number, read: () => Promise<Bytes>}} Handle
 * @typedef {{size: number, edition: string}} Description
 */

/**
 * Get, check and store files.
 * @param {Wanted[]} files
 * @param {(loaded: number, total: number) => void} onProgress Never falls, and ends at the total.
 * @param {AbortSignal} [signal]
 * @returns {Promise<Handle[]>}
 */
export async function fetchFiles(files, onProgress, signal) {
  const described = await Promise.all(files.map((file) => (file.sha256 ? null : describe(file.url))));
  const sizes = files.map((file, index) => file.size ?? (described[index]?.size || 1));
  const loaded = sizes.map(() => 0);
  const report = () => onProgress(sum(loaded), sum(sizes));
  report();

  /** @type {Handle[]} */
  const handles = [];
  /** @type {unknown[]} */
  const failures = [];
  const queue = files.entries();
  async function work() {
    // One failure does not stop the rest, so that the next attempt has less to do.
    for (const [index, file] of queue) {
      /** @param {number} received */
      const onBytes = (received) => {
        // The last byte counts only once the file has passed its check.
        loaded[index] = Math.max(loaded[index], Math.min(received, sizes[index] - 1));
        report();
      };
      try {
        if (described[index]?.edition === ABSENT) {
          throw new DownloadError(`Could not download ${file.url}: the host has no such file.`);
        }
        handles[index] = await ensure(file, described[index]?.edition, { signal, onBytes });
        loaded[index] = sizes[index];
        report();
      } catch (error) {
        if (failures.push(error) >= PARALLEL_DOWNLOADS) return;
      }
    }
  }
  await Promise.all(Array.from({ length: PARALLEL_DOWNLOADS }, work));
  if (failures.length) throw failures[0];
  return handles;
}

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * @param {Wanted} file
 * @param {string | undefined} edition Of an unhashed file. It is empty where the host gives no way to tell.
 * @param {import("./download.js").Watch} watch
 * @returns {Promise<Handle>}
 */
async function ensure(file, edition, watch) {
  const key = store.keyOf(file);
  async function storedSize() {
    const stored = await store.find(key);
    return file.sha256 || (edition && edition === stored?.edition) ? stored?.size : undefined;
  }
  async function obtain() {
    const bytes = await download(file, watch);
    await store.save(key, bytes, edition || "unknown");
    collectSoon();
    return bytes.length;
  }
  const size =
    (await storedSize()) ?? (await alone(key, watch.signal, async () => (await storedSize()) ?? obtain()));
  return { key, size, read: () => readStored(file, edition) };
}

/** @param {string} key */
export const downloadLock = (key) => `inkhorn-download ${key}`;

/**
 * One download of a file at a time, across all tabs: the others wait, and then find it stored.
 * @template T
 * @param {string} key
 * @param {AbortSignal | undefined} signal
 * @param {() => Promise<T>} job
 */
async function alone(key, signal, job) {
  // Locks are missing or refused just where Cache Storage is.
  const usable = await navigator.locks?.query().catch(() => null);
  return usable ? navigator.locks.request(downloadLock(key), { signal }, job) : job();
}

/**
 * The browser may have evicted or damaged the file since it was stored.
 * @param {Wanted} file
 * @param {string | undefined} edition
 */
async function readStored(file, edition) {
  const key = store.keyOf(file);
  const buffer = await (await store.find(key))?.read().catch(() => null);
  if (buffer) {
    if (!(await findDamage(new Uint8Array(buffer), file))) return new Uint8Array(buffer);
    await store.remove((each) => each === key); // or it would still count as ready offline
  }
  const bytes = await download(file);
  await store.save(key, bytes, edition || "unknown");
  return bytes;
}

/**
 * An unhashed file's size and edition, from the host if it answers and else from the store.
 * @param {string} url
 * @returns {Promise<Description>}
 */
async function describe(url) {
  const note = `${url}?described`;
  try {
    const response = await ask(url, "HEAD");
    const [tag, modified, length] = ["ETag", "Last-Modified", "Content-Length"].map((name) =>
      response.headers.get(name),
    );
    const known = tag || modified ? [tag, modified, length].join(" ") : "";
    const edition = isAbsent(response) ? ABSENT : known;
    await store.save(note, new Uint8Array(), edition);
    return { size: Number(length), edition };
  } catch (error) {
    const noted = await store.find(note);
    const stored = noted?.edition === ABSENT ? noted : ((await store.find(url)) ?? noted);
    if (stored) return stored;
    throw unreachable(url, error);
  }
}

/** @param {string} url */
export async function exists(url) {
  return (await describe(url)).edition !== ABSENT;
}

/**
 * A small unhashed file, revalidated where there is a network; undefined if there is no such file.
 * @param {string} url
 * @returns {Promise<Bytes | undefined>}
 */
export async function readFresh(url) {
  /** @param {number} received */
  const onBytes = (received) => {
    if (received <= MOST_BYTES_READ_WHOLE) return;
    const limit = `the limit is ${MOST_BYTES_READ_WHOLE / 1e6} MB`;
    throw new DownloadError(`${url} is too large for a manifest or a config: ${limit}. Check the address.`);
  };
  try {
    const response = await ask(url, "GET");
    const bytes = isAbsent(response)
      ? undefined
      : await collect(response.body ?? new Blob().stream(), undefined, onBytes);
    await store.save(url, bytes ?? new Uint8Array(), bytes ? "unknown" : ABSENT);
    return bytes;
  } catch (error) {
    if (error instanceof DownloadError) throw error;
    const stored = await store.find(url);
    if (stored) return stored.edition === ABSENT ? undefined : new Uint8Array(await stored.read());
    if (error instanceof DOMException) throw unreachable(url, error);
    const bytes = await download({ url }, { onBytes });
    await store.save(url, bytes, "unknown");
    return bytes;
  }
}

/**
 * @param {string} url
 * @param {string} method
 */
async function ask(url, method) {
  const response = await fetch(url, { method, cache: "no-cache", signal: AbortSignal.timeout(ANSWER_MS) });
  if (!response.ok && !isAbsent(response)) throw new Error(`the host answers ${response.status}`);
  // A Wi-Fi network's sign-in page must not pass for word that a stored file is gone.
  if (isPage(response) && (await store.find(url))) throw new Error("the host answers with a web page");
  return response;
}

/**
 * @param {string} url
 * @param {unknown} error
 */
const unreachable = (url, error) =>
  new DownloadError(`Could not reach ${url}: ${explain(error)}.`, { cause: error });
