/** A person's own translations, of terms or of whole sentences. They stay on the device, and all browser tabs share them. */

import { SharedValue } from "../shared-value.js";

/** @typedef {[source: string, translation: string]} Entry */
/** @typedef {{add?: Entry[], remove?: string[]}} Change */

/** Fires "change", and "foreign" after it if another browser tab made the change. */
export class Phrasebook extends EventTarget {
  #saved;
  /** @type {Record<string, Entry[]>} by pair of languages, such as "en>de", the oldest first */
  #all;
  /** @type {Map<string, string>} */
  #json = new Map();

  /** @param {"glossary" | "corrections"} name */
  constructor(name) {
    super();
    this.name = name;
    this.#saved = new SharedValue(name, /** @type {Record<string, Entry[]>} */ ({}));
    this.#all = this.#saved.read();
    this.#saved.onChange(() => {
      this.#reread();
      this.dispatchEvent(new Event("foreign"));
    });
  }

  /** Those that have entries. */
  get pairs() {
    return Object.keys(this.#all).filter((pair) => this.entries(pair).length);
  }

  get isSaved() {
    return this.#saved.isSaved;
  }

  /** @param {string} pair */
  entries(pair) {
    return this.#all[pair] ?? [];
  }

  /**
   * Each keystroke sends the entries, and Python takes one string much faster than many.
   * @param {string} pair
   */
  json(pair) {
    const json = this.#json.get(pair) ?? JSON.stringify(this.entries(pair));
    this.#json.set(pair, json);
    return json;
  }

  /**
   * @param {string} pair
   * @param {Change} change an entry that is added replaces the one with the same source
   * @returns {{lost: Entry[], undo: () => void}} the undo leaves alone what has been changed since
   */
  change(pair, { add = [], remove = [] }) {
    const added = new Map(add);
    const gone = new Set([...remove, ...added.keys()]);
    const displaced = this.entries(pair).filter(([source]) => gone.has(source));
    this.#update(pair, (entries) => [...entries.filter(([source]) => !gone.has(source)), ...added]);
    const undo = () =>
      this.#update(pair, (entries) => {
        const rest = new Map(entries.filter(([source, translation]) => added.get(source) !== translation));
        return [...rest, ...displaced.filter(([source]) => !rest.has(source))];
      });
    return { lost: displaced.filter(([source, translation]) => added.get(source) !== translation), undo };
  }

  /**
   * @param {string} pair
   * @param {(entries: Entry[]) => Entry[]} change
   */
  #update(pair, change) {
    this.#saved.update((all) => ({ ...all, [pair]: change(all[pair] ?? []) }));
    this.#reread();
  }

  #reread() {
    this.#all = this.#saved.read();
    this.#json.clear();
    this.dispatchEvent(new Event("change"));
  }
}
