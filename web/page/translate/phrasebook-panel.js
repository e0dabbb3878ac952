/** The folded panel that lists a phrasebook for the chosen languages, and imports, exports and deletes. */

import { showWork } from "../activity.js";
import { getEngine } from "../connection.js";
import { box, button, find, icon, make, setText } from "../dom.js";
import { count, errorMessage, languageName } from "../format.js";
import { UndoSteps } from "../notices.js";
import { saveFile } from "../transfer.js";

/** @typedef {import("./phrasebook.js").Entry} Entry */

const MOST_ROWS = 100;
const FEWEST_TO_SEARCH = 8;
const LONGEST_QUOTE = 60;

/** @param {string} pair */
const pairName = (pair) => pair.split(">").map(languageName).join(" to ");

/** @param {string} text */
export const quoted = (text) =>
  `“${text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text}”`;

export class PhrasebookPanel {
  /** @type {((entry: Entry) => void) | undefined} If set, each row has an Edit button. */
  onEdit;
  #undos;
  #book;
  #noun;
  #pair;
  #onChange;
  #panel;
  #search;

  /**
   * @param {import("./phrasebook.js").Phrasebook} book
   * @param {string} noun for one entry
   * @param {() => string} pair the chosen languages
   * @param {() => void} onChange called when the person has changed the book here
   */
  constructor(book, noun, pair, onChange) {
    this.#book = book;
    this.#undos = new UndoSteps(`undo:${book.name}`, "translate");
    this.#noun = noun;
    this.#pair = pair;
    this.#onChange = onChange;
    this.#panel = find(book.name, HTMLDetailsElement);
    this.#search = find(`${book.name}-search`, HTMLInputElement);
    book.addEventListener("change", () => this.draw());
    this.#panel.addEventListener("toggle", () => this.draw());
    this.#search.addEventListener("input", () => this.draw());
    const input = find(`${book.name}-import`, HTMLInputElement);
    input.addEventListener("change", () => {
      const file = input.files?.[0];
      input.value = ""; // or choosing the same file again would do nothing
      if (file) void this.#report(() => showWork("translate", `Importing ${file.name}…`, this.#import(file)));
    });
    for (const each of this.#part("exports").querySelectorAll("button"))
      each.addEventListener("click", () => this.#report(() => this.#export(each.value)));
    button(`${book.name}-clear`).addEventListener("click", () => {
      const entries = book.entries(pair());
      this.#remove(entries, `Deleted ${count(entries.length, noun)}.`);
    });
  }

  /**
   * Changes the book, with an undo if that loses anything.
   * @param {string} pair
   * @param {import("./phrasebook.js").Change} change
   * @param {string} [message] offers the undo in any case
   */
  change(pair, change, message) {
    const { lost, undo } = this.#book.change(pair, change);
    message ??= lost.length ? `Replaced ${quoted(lost[0][1])}.` : undefined;
    if (!message) return;
    this.#undos.add(message, () => {
      undo();
      this.#onChange();
    });
  }

  draw() {
    const [book, pair] = [this.#book, this.#pair()];
    const entries = book.entries(pair);
    const amount = entries.length ? count(entries.length, this.#noun) : `no ${this.#noun}s yet`;
    setText(this.#part("summary"), `${pairName(pair)} · ${amount}${book.isSaved ? "" : " · not saved"}`);
    if (!this.#panel.open) return;

    this.#search.hidden = entries.length < FEWEST_TO_SEARCH && !this.#search.value;
    this.#part("exports").hidden = this.#part("clear").hidden = !entries.length;
    const sought = this.#search.value.trim().toLowerCase();
    const found = entries.filter((entry) => entry.some((text) => text.toLowerCase().includes(sought)));
    const shown = found.slice(-MOST_ROWS).reverse();
    this.#part("rows").replaceChildren(...shown.map((entry) => this.#row(entry, pair)));
    const others = book.pairs.filter((each) => each !== pair);
    const notes = [
      sought && !found.length && `No ${this.#noun} has ${quoted(sought)}.`,
      found.length > shown.length && `These are the latest ${MOST_ROWS}. Search to find the others.`,
      others.length && `There are also ${this.#noun}s for ${others.map(pairName).join(", ")}.`,
    ];
    setText(this.#part("note"), notes.filter(Boolean).join(" "));
  }

  /** @param {string} name */
  #part(name) {
    return box(`${this.#book.name}-${name}`);
  }

  /**
   * @param {Entry} entry
   * @param {string} pair
   */
  #row(entry, pair) {
    const languages = pair.split(">");
    const texts = entry.map((text, side) => make("span", { lang: languages[side], dir: "auto" }, text));
    const name = quoted(entry[0]);
    const edit = make(
      "button",
      { ariaLabel: `Edit ${name}`, onclick: () => this.onEdit?.(entry) },
      icon("edit"),
    );
    const onclick = () => this.#remove([entry], `Deleted ${name}.`);
    const remove = make("button", { ariaLabel: `Delete ${name}`, onclick }, icon("delete"));
    return make("li", {}, ...texts, make("div", {}, ...(this.onEdit ? [edit] : []), remove));
  }

  /**
   * @param {Entry[]} entries
   * @param {string} message
   */
  #remove(entries, message) {
    const rows = () => [...this.#part("rows").children];
    const place = rows().findIndex((row) => row.contains(document.activeElement));
    this.change(this.#pair(), { remove: entries.map(([source]) => source) }, message);
    // The button that had the focus is gone.
    const next = (rows()[place] ?? rows().at(-1))?.querySelector("button:last-child");
    /** @type {HTMLElement} */ (next ?? this.#panel.firstElementChild).focus();
    this.#onChange();
  }

  /** @param {() => Promise<unknown>} work */
  async #report(work) {
    setText(this.#part("problem"), "");
    await work().catch((error) => setText(this.#part("problem"), errorMessage(error)));
  }

  /** @param {File} file */
  async #import(file) {
    const [book, pair] = [this.#book, this.#pair()];
    const data = new Uint8Array(await file.arrayBuffer());
    const engine = await getEngine();
    const request = { book: book.name, pair, kept: book.json(pair), name: file.name, data };
    const change = await engine.call("page.phrasebooks.read", request);
    const but = change.marked ? `, and left out ${count(change.marked, "row")} that it still marks` : "";
    this.change(pair, change, `Imported ${count(change.add.length, this.#noun)} from ${file.name}${but}.`);
    this.#onChange();
  }

  /** @param {string} suffix */
  async #export(suffix) {
    const [book, pair] = [this.#book, this.#pair()];
    const name = `${book.name}.${pair.replace(">", "-")}${suffix}`;
    const engine = await getEngine();
    const request = { book: book.name, pair, kept: book.json(pair), name };
    saveFile(name, await engine.call("page.phrasebooks.write", request));
  }
}
