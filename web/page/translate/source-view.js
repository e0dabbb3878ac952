/** The source, sentence by sentence: a file's prose, or an unseen copy of the typed text behind its field. */

import { box, find, make } from "../dom.js";
import { drawInBlocks, reveal } from "./sentences.js";

// The copy must be laid out whole to match the field, which takes about a tenth of a second at this length.
const LONGEST_COPY = 100_000;

export class SourceView {
  /** @type {HTMLElement[]} */
  #sentences = [];
  #prose = box("source-prose");
  #copy = box("source-copy");
  #field = find("source", HTMLTextAreaElement);
  #view;

  /**
   * @param {import("./target-view.js").TargetView} view
   * @param {() => boolean} isFile
   */
  constructor(view, isFile) {
    this.#view = view;
    view.addEventListener("layout", () => {
      this.#dropCopy();
      const segments = isFile() ? view.segments : [];
      this.#sentences = segments.map(({ source }) => make("span", {}, source));
      this.#prose.hidden = !segments.length;
      drawInBlocks(this.#prose, segments, this.#sentences, segments.length ? view.tail : "");
    });
    this.#field.addEventListener("input", () => this.#dropCopy());
    this.#field.addEventListener("scroll", () => (this.#copy.scrollTop = this.#field.scrollTop));
    new ResizeObserver(() => this.#copy.hidden || this.#fitCopy()).observe(this.#field);
  }

  /** The copy is made only when it is needed, so that typing does not pay for it. */
  get sentences() {
    if (this.#prose.hidden && this.#copy.hidden) this.#makeCopy();
    return this.#sentences;
  }

  /**
   * The index of the sentence under the pointer, or -1.
   * @param {MouseEvent} event
   */
  indexAt({ clientX, clientY }) {
    const { sentences } = this;
    const span = document.elementsFromPoint(clientX, clientY).find(({ localName }) => localName === "span");
    return sentences.indexOf(/** @type {HTMLElement} */ (span));
  }

  /** @param {number} index */
  reveal(index) {
    const sentence = this.sentences[index];
    if (!sentence) return;
    if (!this.#prose.hidden) reveal(this.#prose, sentence);
    else if (document.activeElement !== this.#field) {
      reveal(this.#copy, sentence);
      this.#field.scrollTop = this.#copy.scrollTop;
    }
  }

  #makeCopy() {
    const { segments, tail } = this.#view;
    const { value } = this.#field;
    if (value.length > LONGEST_COPY) return;
    if (segments.map(({ before, source }) => before + source).join("") + tail !== value) return;
    this.#sentences = segments.map(({ source }) => make("span", {}, source));
    const nodes = segments.flatMap(({ before }, index) => [before, this.#sentences[index]]);
    // A field has a line after its last line break.
    this.#copy.replaceChildren(make("div", {}, ...nodes, `${tail}\n`));
    this.#copy.hidden = false;
    this.#fitCopy();
  }

  #fitCopy() {
    const { offsetTop, offsetWidth, clientWidth, clientHeight, scrollTop } = this.#field;
    Object.assign(this.#copy.style, {
      top: `${offsetTop}px`,
      height: `${clientHeight}px`,
      width: `calc(100% - ${offsetWidth - clientWidth}px)`, // less the scroll bar
    });
    this.#copy.scrollTop = scrollTop;
  }

  #dropCopy() {
    if (this.#copy.hidden) return;
    this.#copy.hidden = true;
    this.#copy.replaceChildren();
    this.#sentences = [];
  }
}
