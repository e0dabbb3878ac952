/** Messages above the tabs that stay until they are dealt with. */

import { box, icon, make } from "./dom.js";

/** @type {Map<string, HTMLElement>} */
const shown = new Map();

/**
 * @param {string} topic a new notice replaces the one on the same topic
 * @param {string} text
 * @param {{tone?: "bad" | "warn", action?: {label: string, run: () => void}, onDismiss?: () => void}} [options]
 */
export function showNotice(topic, text, { tone, action, onDismiss } = {}) {
  hideNotice(topic);
  const notice = make("div", { className: `notice ${tone ?? ""}` }, make("p", {}, text));
  if (action) notice.append(make("button", { className: "primary", onclick: action.run }, action.label));
  if (tone !== "bad") {
    const dismiss = () => {
      hideNotice(topic);
      onDismiss?.();
    };
    notice.append(make("button", { ariaLabel: "Dismiss", onclick: dismiss }, icon("close")));
  }
  shown.set(topic, notice);
  box("notices").append(notice);
  if (tone === "bad") notice.scrollIntoView({ block: "nearest" });
}

/**
 * Something failed that is no part of the running job, which goes on.
 * @param {string} text
 */
export function showProblem(text) {
  showNotice("problem", text, { tone: "warn" });
  shown.get("problem")?.scrollIntoView({ block: "nearest" });
}

/**
 * Says what was just removed or replaced, and offers it back. Call `hideNotice` once the offer no longer holds.
 * @param {string} topic
 * @param {string} text
 * @param {() => void} undo called after the notice has gone, so it may show another
 * @param {() => void} [onDismiss]
 */
export function offerUndo(topic, text, undo, onDismiss) {
  const run = () => {
    hideNotice(topic);
    undo();
  };
  showNotice(topic, text, { action: { label: "Undo", run }, onDismiss });
  shown.get(topic)?.classList.add("undo");
}

/** @param {string} topic */
export function hideNotice(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}
