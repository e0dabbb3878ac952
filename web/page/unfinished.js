/** How a result says that it is not whole. */

import { box } from "./dom.js";

const REASONS = {
  writing: "it is being written in another tab, or that tab was closed",
  stopped: "you stopped it",
  replaced: "other work took its place",
  failed: "an error ended it",
  left: "the page was reloaded or closed",
  length: "it reached its length limit, which “Longest answer” in Settings raises",
};

/** @typedef {keyof typeof REASONS} Unfinished */

/**
 * @param {Unfinished | undefined} reason
 * @param {string} [interrupter] the tab whose work took its place
 */
export function unfinishedNote(reason, interrupter) {
  if (interrupter)
    return `Unfinished: it was interrupted by the ${box(`${interrupter}-tab`).textContent} tab.`;
  return reason ? `Unfinished: ${REASONS[reason]}.` : "";
}
