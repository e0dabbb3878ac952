// One file from the network: checked, and tried again when the connection or the host fails.

export const RETRY_DELAYS_MS = [300, 1000, 3000];
export const STALL_MS = 15_000;
// Object stores answer 403 for a missing file.
export const ABSENT_STATUSES = [403, 404, 410];
/** Marks an answer that no host sent: the service worker could not get the file, and the body says why. */
export const FAILURE_HEADER = "Inkhorn-Failure";

/**
 * @typedef {{url: string, size?: number, sha256?: string}} Wanted
 * @typedef {{signal?: AbortSignal, onBytes?: (received: number) => void}} Watch
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 */

export class DownloadError extends Error {
  name = "DownloadError";
}

/**
 * Whether the host says that it has no such file. Single-page hosts say so with their index page.
 * @param {Response} response
 */
export function isAbsent(response) {
  return ABSENT_STATUSES.includes(response.status) || isPage(response);
}

/** @param {Response} response */
export const isPage = (response) =>
  response.ok && /^text\/html/i.test(response.headers.get("Content-Type") ?? "");

/**
 * @param {Wanted} file
 * @param {Watch} watch
 * @returns {Promise<Bytes>}
 */
export async function download(file, watch = {}) {
  for (let attempt = 0; ; attempt++) {
    // The HTTP cache may hold the very answer that just failed.
    const cache = attempt > 0 ? "reload" : file.sha256 ? "force-cache" : "no-cache";
    try {
      return await receive(file, cache, watch);
    } catch (error) {
      watch.signal?.throwIfAborted();
      if (error instanceof DownloadError) throw error; // The service worker has tried often enough.
      if (attempt === RETRY_DELAYS_MS.length || error instanceof RangeError) {
        throw new DownloadError(`Could not download ${file.url}: ${explain(error)}.`, { cause: error });
      }
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_DELAYS_MS[attempt]));
  }
}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof RangeError) return "the device has too little memory for it";
  if (error instanceof TypeError) {
    return "the connection failed, and the file is not on this device. Check the network and try again";
  }
  return error instanceof Error ? error.message.replace(/\.$/, "") : String(error);
}

/**
 * @param {Wanted} file
 * @param {RequestCache} cache
 * @param {Watch} watch
 */
async function receive(file, cache, { signal, onBytes }) {
  const attempt = new AbortController();
  const stall = () => setTimeout(() => attempt.abort(new Error("the download stalled")), STALL_MS);
  let timer = stall();
  // Over plain HTTP there is no crypto.subtle. `fetch` can check instead, but it answers only at the end.
  const integrity = file.sha256 && !crypto.subtle ? asIntegrity(file.sha256) : undefined;
  if (integrity) clearTimeout(timer);
  try {
    const either = signal ? AbortSignal.any([signal, attempt.signal]) : attempt.signal;
    const response = await fetch(file.url, { cache, integrity, signal: either });
    if (response.headers.has(FAILURE_HEADER)) throw new DownloadError(await response.text());
    if (!response.ok || !response.body) throw new Error(`the host answers ${response.status}`);
    const bytes = await collect(response.body, file.size, (received) => {
      clearTimeout(timer);
      timer = stall();
      onBytes?.(received);
    });
    const damage = await findDamage(bytes, file);
    // A right hash outweighs a wrong type.
    if (isPage(response) && (damage || !file.sha256)) {
      throw new Error("the host answers with a web page in its place");
    }
    if (damage) throw new Error(damage);
    return bytes;
  } finally {
    clearTimeout(timer);
    attempt.abort();
  }
}

/**
 * Read a body into one buffer. Reading stops as soon as it is longer than `size`.
 * @param {ReadableStream<Uint8Array>} body
 * @param {number | undefined} size
 * @param {(received: number) => void} onBytes
 */
export async function collect(body, size, onBytes) {
  let buffer = new ArrayBuffer(size ?? 1 << 16);
  let received = 0;
  const reader = body.getReader();
  while (received <= (size ?? Infinity)) {
    const { value } = await reader.read();
    if (!value) break;
    const end = received + value.length;
    if (end > buffer.byteLength) buffer = buffer.transfer(size === undefined ? 2 * end : end);
    new Uint8Array(buffer).set(value, received);
    onBytes((received = end));
  }
  return new Uint8Array(buffer.transfer(received));
}

/**
 * How the bytes differ from what is wanted, or null if they do not.
 * @param {Bytes} bytes
 * @param {Wanted} file
 */
export async function findDamage(bytes, { size, sha256 }) {
  if (size !== undefined && bytes.length !== size) {
    return `it has ${bytes.length.toLocaleString("en")} bytes where ${size.toLocaleString("en")} are expected`;
  }
  if (!sha256 || !crypto.subtle) return null;
  return (await sha256Of(bytes)).startsWith(sha256) ? null : "its SHA-256 is not the expected one";
}

/** @param {Bytes} bytes */
export async function sha256Of(bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Folder names hold only the start of a hash, which `fetch` cannot check.
 * @param {string} sha256
 */
function asIntegrity(sha256) {
  if (sha256.length < 64) return undefined;
  return `sha256-${btoa(sha256.replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16))))}`;
}
