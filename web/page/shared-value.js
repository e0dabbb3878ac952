/** A value in localStorage that several browser tabs change. */

import { beforeReload, Saved } from "./saved.js";

/**
 * @template T
 * @extends {Saved<T>}
 */
export class SharedValue extends Saved {
  /** @type {((value: T) => T)[]} what a full or blocked storage has refused so far */
  #unsaved = [];

  /**
   * @param {string} name
   * @param {T} fallback
   */
  constructor(name, fallback) {
    super("localStorage", name, fallback);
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
    return this.#unsaved.reduce((value, change) => change(value), super.read());
  }

  /**
   * A change is made to what is stored now, so that it never undoes another tab's.
   * @param {(value: T) => T} change
   */
  update(change) {
    this.#unsaved.push(change);
    if (this.write(this.read())) this.#unsaved = [];
  }
}
