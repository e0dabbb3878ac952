// Keeps models loaded for as long as an object needs them, by a call that ends only when it is cancelled.
import { sharedEngine } from "./shared-engine.js";

/** @type {Map<string, Hold>} */
const holds = new Map();

export class Hold {
  #models;
  #users = 0;
  #over = new AbortController();
  /** @type {{engine: object, loaded: Promise<unknown>} | undefined} */
  #call;

  /** @param {string[]} models */
  constructor(models) {
    this.#models = models;
  }

  /**
   * Objects that need the same models share one.
   * @param {string[]} models
   * @param {AbortSignal} released
   */
  static take(models, released) {
    const key = JSON.stringify(models);
    const hold = holds.get(key) ?? new Hold(models);
    holds.set(key, hold);
    hold.#users += 1;
    released.addEventListener("abort", () => {
      if (--hold.#users) return;
      holds.delete(key);
      hold.#over.abort();
    });
    return hold;
  }

  /** The engine, with the models loaded. One that has replaced a dead one loads them again. */
  async open() {
    const engine = await sharedEngine();
    if (this.#models.length && this.#call?.engine !== engine) {
      const { signal } = this.#over;
      const loaded = new Promise((onEvent, reject) => {
        engine.call("library.holding.hold", { models: this.#models }, { signal, onEvent }).catch((error) => {
          if (this.#call?.engine === engine) this.#call = undefined;
          reject(error);
        });
      });
      this.#call = { engine, loaded };
    }
    await this.#call?.loaded;
    return engine;
  }
}
