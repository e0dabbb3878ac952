// When to download what no request has needed yet, so that it does not compete with the first one.
const QUIET_MS = 1000;
// A long file must not keep the site from being stored.
const LATEST_MS = 30_000;

export class Lull {
  #first = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers());
  /** Resolves once the engine has had nothing to do for a moment. */
  first = this.#first.promise;
  #running = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @template T
   * @param {Promise<T>} work
   */
  after(work) {
    this.#running++;
    clearTimeout(this.#timer);
    const ended = () => {
      if (!--this.#running) this.#timer = setTimeout(this.#first.resolve, QUIET_MS);
    };
    work.then(ended, ended);
    return work;
  }

  /** The engine has started. */
  begin() {
    setTimeout(this.#first.resolve, LATEST_MS);
    void this.after(Promise.resolve());
  }
}
