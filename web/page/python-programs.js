/** The programs that the Python tab lists. An example never changes: typing in one makes a copy. */

import { keepRecord } from "./kept-state.js";
import { examples } from "./python-examples.js";
import { keepDraft } from "./saved.js";

const OWN = "Your code";

export class Programs {
  #examples = examples();
  /** @type {string} */
  #own = keepDraft("python", () => this.#own);
  /** @type {Record<string, string>} code by title */
  #copies = {};
  /** The title of the one in the editor. */
  chosen = this.#firstChoice;

  constructor() {
    const { copies = [], chosen } = keepRecord("python-programs", () => ({
      copies: Object.entries(this.#copies),
      chosen: this.chosen === this.#firstChoice ? "" : this.chosen,
    }));
    this.#copies = Object.fromEntries(copies);
    if (chosen && chosen in this.#all) this.chosen = chosen;
  }

  /** @returns {Record<string, string>} */
  get #all() {
    return { ...this.#examples, ...this.#copies, [OWN]: this.#own };
  }

  get #firstChoice() {
    return this.#own ? OWN : Object.keys(this.#examples)[0];
  }

  get titles() {
    return Object.keys(this.#all);
  }

  get code() {
    return this.#all[this.chosen];
  }

  /** @param {string} code what the editor holds now */
  write(code) {
    if (this.chosen in this.#examples) this.chosen = this.#own ? this.#titleOfCopy() : OWN;
    if (this.chosen === OWN) this.#own = code;
    else this.#copies[this.chosen] = code;
  }

  #titleOfCopy() {
    let title = `${this.chosen} (edited)`;
    for (let number = 2; title in this.#copies; number++) title = `${this.chosen} (edited, ${number})`;
    return title;
  }
}
