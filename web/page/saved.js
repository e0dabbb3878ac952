/** What the page remembers. Drafts last as long as the browser tab; settings and the chat stay. */

import { showNotice } from "./notices.js";

const FORMAT = 1;
// Two sites on one host, as on GitHub Pages, share their storage.
export const PREFIX = `inkhorn:${new URL(".", location.href).pathname}:`;

/** @template T */
export class Saved {
  #area;
  #key;
  #fallback;

  /**
   * @param {"localStorage" | "sessionStorage"} area
   * @param {string} name
   * @param {T} fallback
   */
  constructor(area, name, fallback) {
    this.#area = area;
    this.#key = PREFIX + name;
    this.#fallback = fallback;
  }

  /** @returns {T} */
  read() {
    try {
      const saved = JSON.parse(window[this.#area].getItem(this.#key) ?? "null");
      if (saved?.format === FORMAT && saved.value.constructor === Object(this.#fallback).constructor)
        return saved.value;
    } catch {
      // Storage is blocked, or holds something that is not ours.
    }
    return structuredClone(this.#fallback);
  }

  /**
   * @param {T} value
   * @returns {boolean} whether it was saved
   */
  write(value) {
    try {
      window[this.#area].setItem(this.#key, JSON.stringify({ format: FORMAT, value }));
      return true;
    } catch {
      const text = "The browser’s storage is full or blocked, so a reload will lose your latest changes.";
      showNotice("saving", text, { tone: "warn" });
      return false;
    }
  }

  /** @param {() => void} listener called when another tab writes */
  onChange(listener) {
    addEventListener("storage", (event) => event.key === this.#key && listener());
  }
}

/** @type {(() => boolean)[]} */
const draftWriters = [];

/**
 * Keeps a text over a reload. It is written on leaving, so that typing never waits for storage.
 * @param {string} name
 * @param {() => string} current
 * @returns {string} the text from before the reload
 */
export function keepDraft(name, current) {
  const saved = new Saved("sessionStorage", `draft:${name}`, "");
  draftWriters.push(() => current() === saved.read() || saved.write(current()));
  return saved.read();
}

/** @param {HTMLTextAreaElement | HTMLSelectElement | HTMLInputElement} field */
export function keepField(field) {
  const draft = keepDraft(field.id, () => field.value);
  field.value ||= draft;
}

/** @returns {boolean} whether all of them were saved */
export function saveDrafts() {
  return draftWriters.map((write) => write()).every(Boolean);
}

/** @type {(() => Promise<boolean>)[]} */
const slowSavers = [];

/** @param {() => Promise<boolean>} save resolves, once its part is saved, to whether that worked */
export function beforeReload(save) {
  slowSavers.push(save);
}

/**
 * Whatever reloads the page waits for this, since a file cannot be saved in the moment of leaving.
 * @returns {Promise<boolean>} whether everything was saved
 */
export async function saveAll() {
  const saved = await Promise.all(slowSavers.map((save) => save()));
  return saveDrafts() && saved.every(Boolean);
}

addEventListener("pagehide", saveDrafts);
document.addEventListener("visibilitychange", () => document.hidden && saveDrafts());
