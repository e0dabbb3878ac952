// Models' files on this device. Only whole, checked files get in.

// The number is the format of the store.
const CACHE = "inkhorn-models-1";

/**
 * Files that Cache Storage would not take. They last as long as the page, and outside its memory.
 * @type {Map<string, {blob: Blob, edition: string}>}
 */
export const unsaved = new Map();

/** Cache Storage is missing over plain HTTP, and refuses where the person has blocked site data. */
const open = async () => globalThis.caches?.open(CACHE).catch(() => undefined);

/** @param {import("./download.js").Wanted} file */
export const keyOf = ({ url, sha256 }) => (sha256 ? `${url}?sha256=${sha256}` : url);

/**
 * A blob knows its size. A response's own `arrayBuffer` gathers pieces, and then copies them.
 * @param {Response} response
 */
export const readBody = async (response) => (await response.blob()).arrayBuffer();

/**
 * @param {string} key
 * @returns {Promise<{size: number, edition: string, read: () => Promise<ArrayBuffer>} | undefined>}
 */
export async function find(key) {
  const held = unsaved.get(key);
  if (held) return { size: held.blob.size, edition: held.edition, read: () => held.blob.arrayBuffer() };
  const response = await (await open())?.match(key);
  if (!response) return undefined;
  return {
    size: Number(response.headers.get("Content-Length")),
    edition: response.headers.get("Inkhorn-Edition") ?? "",
    read: () => readBody(response),
  };
}

/**
 * @param {string} key
 * @param {import("./download.js").Bytes} bytes
 * @param {string} edition What tells versions of an unhashed file apart.
 */
export async function save(key, bytes, edition = "") {
  const blob = new Blob([bytes]);
  const headers = { "Content-Length": String(blob.size), "Inkhorn-Edition": edition };
  try {
    const cache = await caches.open(CACHE);
    await cache.put(key, new Response(blob, { headers }));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, { blob, edition });
  }
}

/** The keys of the files that will outlast the page. */
export async function savedKeys() {
  return ((await (await open())?.keys()) ?? []).map((request) => request.url);
}

/**
 * @param {(key: string) => boolean} unwanted
 * @returns {Promise<() => Promise<void>>} Puts the files back. The browser frees their room once it is dropped.
 */
export async function remove(unwanted) {
  const cache = await open();
  /** @type {[string, Response][]} */
  const removed = [];
  const held = [...unsaved].filter(([key]) => unwanted(key));
  for (const [key] of held) unsaved.delete(key);
  for (const key of (await savedKeys()).filter(unwanted)) {
    const response = await cache?.match(key);
    if (response) removed.push([key, response]);
    await cache?.delete(key);
  }
  return async () => {
    for (const [key, file] of held) unsaved.set(key, file);
    for (const [key, response] of removed.splice(0)) await cache?.put(key, response);
  };
}
