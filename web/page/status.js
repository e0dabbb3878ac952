/** The activity bar and `<body data-state>`. */

import { box, find, setText } from "./dom.js";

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
