/** The activity bar and `<body data-state>`. */

import { box, find, setText } from "./dom.js";
import { formatSize } from "./format.js";

/** @param {"loading" | "ready" | "busy" | "error"} state */
export function showState(state) {
  document.body.dataset.state = state;
}

/**
 * Screen readers announce this, so what changes all the time belongs in `showFigures`.
 * @param {string} text
 */
export function showStatus(text) {
  setText(box("status"), text);
}

/** @param {(string | false)[]} figures */
export function showFigures(...figures) {
  setText(box("figures"), figures.filter(Boolean).join(" · "));
}

/** @param {number} fraction */
export function showProgress(fraction) {
  find("progress", HTMLProgressElement).value = fraction;
}

/**
 * @param {string} what
 * @param {boolean} downloading
 * @param {{loaded: number, total: number}} progress
 */
export function showLoading(what, downloading, { loaded, total }) {
  showStatus(downloading ? `Downloading ${what} (${formatSize(total)}), this once…` : `Loading ${what}…`);
  showFigures(downloading && `${formatSize(loaded)} of ${formatSize(total)}`);
  showProgress(total ? loaded / total : 1);
}
