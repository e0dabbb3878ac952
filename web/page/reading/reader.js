/** The document that Python holds for the Summarise tab. It is sent and parsed once, however often it is asked. */

import { lifecycle } from "../connection.js";

export class Reader {
  #source;
  #fingerprint = "";
  /** Counts the changes, so that Python never answers from an earlier text. */
  #revision = 0;
  #sent = -1;

  /** @param {import("../source.js").Source} source */
  constructor(source) {
    this.#source = source;
    lifecycle.addEventListener("reset", () => (this.#sent = -1));
  }

  get isFile() {
    return Boolean(this.#source.file);
  }

  get isEmpty() {
    return !this.isFile && !/\S/.test(this.#source.text);
  }

  /** Tells one input from another over a reload, without keeping a second copy of it. */
  get fingerprint() {
    const { file } = this.#source;
    if (file) return `${file.id} ${file.encoding ?? ""}`;
    if (!this.#fingerprint) {
      const { text } = this.#source;
      let hash = 0;
      for (let place = 0; place < text.length; place += 1)
        hash = (Math.imul(hash, 31) + text.charCodeAt(place)) | 0;
      this.#fingerprint = `${text.length} ${hash}`;
    }
    return this.#fingerprint;
  }

  /** The text or the file has changed. */
  forget() {
    this.#fingerprint = "";
    this.#revision += 1;
  }

  /**
   * Runs a handler of app/page/reading.py on the document.
   * @param {import("../activity.js").Task["call"]} call
   * @param {string} handler
   * @param {Record<string, unknown>} [args]
   * @param {(event: any) => void} [onEvent]
   */
  async call(call, handler, args = {}, onEvent = undefined) {
    const revision = this.#revision;
    if (this.#sent !== revision) {
      this.#sent = -1;
      await this.#source.send((input) => call("page.reading.read", { revision, ...input }));
      this.#sent = revision;
    }
    return call(`page.reading.${handler}`, { revision, ...args }, onEvent);
  }
}
