/** A form that puts a term into the glossary. What is typed in it outlasts a reload. */

import { showWork } from "../activity.js";
import { find, setText } from "../dom.js";
import { errorMessage, languageName } from "../format.js";
import { keepRecord } from "../kept-state.js";

/** @typedef {import("./phrasebook.js").Entry} Entry */

export class TermForm {
  /** The term that the form is changing, or "" for a new one. */
  #replaces = "";
  isTyped = false;
  #fields;
  #submit;
  #problem;
  #form;

  /**
   * @param {string} id
   * @param {(entry: Entry, replaces: string) => Promise<void>} save
   */
  constructor(id, save) {
    const form = (this.#form = find(id, HTMLFormElement));
    this.#fields = [...form.querySelectorAll("input")];
    this.#submit = /** @type {HTMLElement} */ (form.querySelector("button[type=submit]"));
    this.#problem = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));
    const { typed = [], replaces = "" } = keepRecord(id, () => ({
      typed: this.isTyped ? this.#entry : [],
      replaces: this.#replaces,
    }));
    this.#replaces = replaces;
    this.isTyped = typed.length > 0;
    this.#fill(typed, replaces);
    form.addEventListener("input", () => (this.isTyped = this.#entry.some(Boolean)));
    form.addEventListener("reset", () => this.#empty());
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      try {
        await showWork("translate", "Saving the term…", save(this.#entry, this.#replaces));
        this.#empty();
        this.#fields[0].focus();
      } catch (error) {
        setText(this.#problem, errorMessage(error));
      }
    });
  }

  /** @param {string} pair */
  label(pair) {
    const [from, to] = pair.split(">");
    const labels = [`${languageName(from)} term`, `${languageName(to)} translation`];
    this.#fields.forEach((field, side) => {
      field.lang = side ? to : from;
      setText(/** @type {Node} */ (field.previousElementSibling), labels[side]);
    });
  }

  /**
   * Fills the form in, unless the person has typed in it.
   * @param {string[]} entry
   */
  suggest(entry) {
    if (!this.isTyped) this.#fill(entry, "");
  }

  /** @param {Entry} entry */
  edit(entry) {
    this.#fill(entry, entry[0]);
    this.isTyped = true;
    this.#fields[1].focus();
    this.#fields[1].select();
  }

  get #entry() {
    return /** @type {Entry} */ (this.#fields.map(({ value }) => value));
  }

  #empty() {
    this.#fill([], "");
    this.isTyped = false;
  }

  /**
   * @param {string[]} entry
   * @param {string} replaces
   */
  #fill(entry, replaces) {
    this.#fields.forEach((field, side) => (field.value = entry[side] ?? ""));
    this.#replaces = replaces;
    setText(this.#submit, replaces ? "Save term" : "Add term");
    this.#form.querySelector("button[type=reset]")?.toggleAttribute("hidden", !replaces);
    setText(this.#problem, "");
  }
}
