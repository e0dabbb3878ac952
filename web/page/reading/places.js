/** Leads from a quotation to its place: in the typed text, or in the text of the open file. */

import { getEngine } from "../connection.js";
import { box, make } from "../dom.js";
import { errorMessage } from "../format.js";
import { showProblem } from "../notices.js";

/**
 * @typedef {object} Quote
 * @property {string} text
 * @property {string} place as a person would call it
 * @property {number} line where its paragraph starts, in the typed text or in the file's text as it is shown
 */

// Laying out more of a book would freeze the page.
const SHOWN_AROUND = 60_000;

/**
 * Where the quote's words stand, whatever breaks lines or stresses words between them.
 * @param {string} text
 * @param {Quote} quote
 */
function locate(text, { text: quoted, line }) {
  let from = 0;
  for (let number = 1; number < line; number += 1) from = text.indexOf("\n", from) + 1 || text.length;
  const letters = [...quoted.replace(/[\s|]/g, "")].map((each) => each.replace(/[$()*+.?[\\\]^{}]/, "\\$&"));
  const pattern = new RegExp(letters.join("[\\s>*_|\\xad]*?"), "g");
  pattern.lastIndex = from;
  const found = pattern.exec(text);
  if (found) return [found.index, found.index + found[0].length];
  return [from, text.indexOf("\n", from) + 1 || text.length];
}

/**
 * @param {HTMLTextAreaElement} field
 * @param {Quote} quote
 */
function showInField(field, quote) {
  const [start, end] = locate(field.value, quote);
  // A field does not say where a letter is, but a copy of its start is as high.
  const copy = make("div", { className: "text measure" }, field.value.slice(0, start + 1));
  copy.style.width = `${field.clientWidth}px`;
  field.after(copy);
  const height = copy.offsetHeight;
  copy.remove();
  // A selection shows only in a field that has the focus, but a phone's keyboard is not wanted.
  field.inputMode = "none";
  for (const type of ["pointerdown", "blur"])
    field.addEventListener(type, () => (field.inputMode = ""), { once: true });
  field.focus({ preventScroll: true });
  field.setSelectionRange(start, end);
  field.scrollTop = height - 60 - field.clientHeight / 5;
  field.scrollIntoView({ block: "nearest" });
}

export class Places {
  #prose = box("summarize-prose");
  #field;
  #reader;
  #text = "";

  /**
   * @param {HTMLTextAreaElement} field
   * @param {import("./reader.js").Reader} reader
   */
  constructor(field, reader) {
    this.#field = field;
    this.#reader = reader;
  }

  /** The text or the file has changed. */
  forget() {
    this.#text = "";
    this.#prose.hidden = true;
    this.#prose.replaceChildren();
  }

  /**
   * Makes `element` lead to the quote's place, for as long as the text is the one with this fingerprint.
   * @param {HTMLElement} element
   * @param {Quote} quote
   * @param {string} fingerprint
   */
  link(element, quote, fingerprint) {
    Object.assign(element, { role: "link", tabIndex: 0, title: `Show ${quote.place} in the text` });
    element.dataset.place = quote.place;
    const follow = () => {
      if (fingerprint === this.#reader.fingerprint) void this.show(quote);
      else showProblem("That sentence is from an earlier text.");
    };
    // A drag that selects words to copy is no click.
    element.addEventListener("click", () => {
      const selection = getSelection();
      if (!selection || selection.isCollapsed || !element.contains(selection.anchorNode)) follow();
    });
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or it would be typed into the field that gets the focus
      follow();
    });
    return element;
  }

  /** @param {Quote} [quote] without one, a file is shown from its start */
  async show(quote) {
    if (!this.#reader.isFile) return quote && showInField(this.#field, quote);
    const { fingerprint } = this.#reader;
    try {
      const engine = await getEngine();
      const text =
        this.#text || (await this.#reader.call((...all) => engine.call(all[0], all[1]), "shown_text"));
      if (fingerprint !== this.#reader.fingerprint) return;
      this.#text = text;
      this.#showInFile(quote);
    } catch (error) {
      if (quote) showProblem(errorMessage(error));
    }
  }

  /** @param {Quote} [quote] */
  #showInFile(quote) {
    const [text, prose] = [this.#text, this.#prose];
    const [start, end] = quote ? locate(text, quote) : [0, 0];
    const [first, last] = [Math.max(0, start - SHOWN_AROUND), end + SHOWN_AROUND];
    const mark = make("mark", {}, text.slice(start, end));
    const [before, after] = [text.slice(first, start), text.slice(end, last)];
    prose.replaceChildren(
      first ? "… " : "",
      before,
      quote ? mark : "",
      after,
      last < text.length ? " …" : "",
    );
    prose.hidden = !text;
    if (!quote) return;
    const frame = prose.getBoundingClientRect();
    prose.scrollTop += mark.getBoundingClientRect().top - frame.top - frame.height / 4;
    prose.scrollIntoView({ block: "nearest" });
  }
}
