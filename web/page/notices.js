/** Messages above the tabs that stay until they are dealt with. */

import { box, icon, make } from "./dom.js";
import { currentTab, onTabChange } from "./tabs.js";

const MOST_UNDO_STEPS = 10;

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

/** Offers the latest of several steps back, and then the one before it. */
export class UndoSteps {
  /** @type {{message: string, undo: () => void}[]} */
  #steps = [];
  #topic;
  #tab;

  /**
   * @param {string} topic
   * @param {string} tab the only one in which they are on offer
   */
  constructor(topic, tab) {
    this.#topic = topic;
    this.#tab = tab;
    onTabChange(() => this.#offer());
  }

  /**
   * @param {string} message
   * @param {() => void} undo
   */
  add(message, undo) {
    this.#steps = [...this.#steps, { message, undo }].slice(-MOST_UNDO_STEPS);
    this.#offer();
  }

  #offer() {
    const last = this.#steps.at(-1);
    if (!last || currentTab() !== this.#tab) return hideNotice(this.#topic);
    const undo = () => {
      this.#steps.pop();
      last.undo();
      this.#offer();
    };
    offerUndo(this.#topic, last.message, undo, () => (this.#steps = []));
  }
}

/** @param {string} topic */
export function hideNotice(topic) {
  shown.get(topic)?.remove();
  shown.delete(topic);
}
