/** A value in localStorage that several browser tabs change. */

import { beforeReload, Saved } from "./saved.js";

/** @template T */
export class SharedValue {
  #saved;
  /** @type {((value: T) => T)[]} what a full or blocked storage has refused so far */
  #unsaved = [];

  /**
   * @param {string} name
   * @param {T} fallback
   */
  constructor(name, fallback) {
    this.#saved = new Saved("localStorage", name, fallback);
    beforeReload(async () => {
      if (!this.isSaved) this.update((value) => value);
      return this.isSaved;
    });
  }

  get isSaved() {
    return !this.#unsaved.length;
  }

  /** @returns {T} */
  read() {
    return this.#unsaved.reduce((value, change) => change(value), this.#saved.read());
  }

  /**
   * A change is made to what is stored now, so that it never undoes another tab's.
   * @param {(value: T) => T} change
   */
  update(change) {
    this.#unsaved.push(change);
    if (this.#saved.write(this.read())) this.#unsaved = [];
  }

  /** @param {() => void} listener called when another tab writes */
  onChange(listener) {
    this.#saved.onChange(listener);
  }
}
