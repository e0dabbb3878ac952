// Progress over several downloads.
import { sum } from "../bridge/files.js";

/**
 * @param {number} loaded
 * @param {number} total
 */
export const toProgress = (loaded, total) => ({ loaded, total, fraction: total ? loaded / total : 1 });

/** Adds up parts of known size. It never falls, and only `finish` brings it to the total. */
export class Meter {
  /** @type {Map<string, number>} */
  #loaded = new Map();
  #sizes;
  #total;
  #onProgress;

  /**
   * @param {Map<string, number>} sizes
   * @param {import("../inkhorn.js").OnProgress} [onProgress]
   */
  constructor(sizes, onProgress) {
    this.#sizes = sizes;
    this.#total = sum([...sizes.values()]);
    this.#onProgress = onProgress;
    onProgress?.(toProgress(0, this.#total));
  }

  /**
   * @param {string} part
   * @param {number} loaded
   */
  count(part, loaded) {
    const counted = Math.min(loaded, this.#sizes.get(part) ?? 0);
    if (counted <= (this.#loaded.get(part) ?? 0)) return;
    this.#loaded.set(part, counted);
    this.#onProgress?.(toProgress(Math.min(sum([...this.#loaded.values()]), this.#total - 1), this.#total));
  }

  finish() {
    this.#onProgress?.(toProgress(this.#total, this.#total));
    this.stop();
  }

  stop() {
    this.#onProgress = undefined;
  }
}
