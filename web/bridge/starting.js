// Starting a WebAssembly library.

/**
 * WebAssembly can throw a bare number, on which Python's `await` would hang.
 * @param {unknown} thrown
 */
export const asError = (thrown) =>
  thrown instanceof Error ? thrown : new Error(`internal error ${thrown}; it may be out of memory`);

/**
 * All calls share the first one's result. A failure is forgotten, so that the next call tries again.
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...given: Arguments) => Promise<Result>} start
 * @returns {(...given: Arguments) => Promise<Result>}
 */
export function once(start) {
  /** @type {Promise<Result> | undefined} */
  let started;
  return (...given) =>
    (started ??= start(...given).catch((error) => {
      started = undefined;
      throw asError(error);
    }));
}

/** @param {string} url */
export async function compile(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Could not download ${url}: status ${response.status}.`);
  const typed = response.headers.get("content-type") === "application/wasm";
  return typed ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}
