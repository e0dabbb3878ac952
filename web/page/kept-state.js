/** A tab's results and open boxes, which last like a draft: over a reload, until the browser tab closes. */

import { keepDraft } from "./saved.js";

/**
 * @template T
 * @param {string} name
 * @param {() => T} current
 * @returns {T | undefined} the state from before the reload
 */
export function keepState(name, current) {
  const before = keepDraft(name, () => JSON.stringify(current()));
  return before ? JSON.parse(before) : undefined;
}
