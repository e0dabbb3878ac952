/** A tab's results and open boxes, which last like a draft: over a reload, until the browser tab closes. */

import { keepDraft } from "./saved.js";

/**
 * @template {object} T
 * @param {string} name
 * @param {() => T} current
 * @returns {Partial<T>} the state from before the reload
 */
export function keepRecord(name, current) {
  // With storage blocked, a page that holds nothing has nothing to lose.
  const isEmpty = () => Object.values(current()).every((value) => !value || value.length === 0);
  return JSON.parse(keepDraft(name, () => (isEmpty() ? "" : JSON.stringify(current()))) || "{}");
}
