/** The translation, sentence by sentence, and the list of those in doubt. */

import { box, make, setText } from "./dom.js";
import { count } from "./format.js";

/**
 * @typedef {object} Segment
 * @property {number} index
 * @property {number} line
 * @property {string} before the layout in front of it
 * @property {string} source
 * @property {string} text
 * @property {boolean} finished
 * @property {string | null} warning
 */

const MOST_DOUBTS_LISTED = 200;

export class TranslationView {
  /** @type {Segment[]} */
  segments = [];
  /** @type {{gap: Text, span: HTMLElement, earlier: string}[]} */
  #rows = [];
  #target = box("target");
  #tail = new Text();
  #onPick;

  /** @param {(index: number) => void} onPick */
  constructor(onPick) {
    this.#onPick = onPick;
    this.#target.addEventListener("click", (event) => {
      const index = this.#rows.findIndex(({ span }) => span === event.target);
      if (index >= 0 && getSelection()?.isCollapsed) onPick(index);
    });
  }

  /**
   * Starts on a new input, in the elements of the last one, so that typing makes nothing flicker.
   * @param {Segment[]} segments
   * @param {string} tail
   */
  lay(segments, tail) {
    for (const { gap, span } of this.#rows.splice(segments.length)) {
      gap.remove();
      span.remove();
    }
    this.#rows.forEach((row, index) => {
      // While a sentence is being typed, its last translation stands in for the next.
      const [old, fresh] = [this.segments[index].source, segments[index].source];
      const edited = old !== fresh && old.slice(0, 3) === fresh.slice(0, 3);
      row.earlier = edited ? this.segments[index].text || row.earlier : "";
    });
    while (this.#rows.length < segments.length) {
      const row = { gap: new Text(), span: make("span", { className: "sentence" }), earlier: "" };
      this.#rows.push(row);
      this.#target.append(row.gap, row.span);
    }
    this.#tail.data = tail;
    this.#target.append(this.#tail);
    this.segments = [...segments];
    this.update(segments);
  }

  /** @param {Segment[]} changed */
  update(changed) {
    for (const segment of changed) {
      const { gap, span, earlier } = this.#rows[segment.index];
      const { text, finished, warning } = segment;
      const ghost = earlier ? earlier.slice(text.length) : text ? "" : segment.source;
      this.segments[segment.index] = segment;
      setText(gap, segment.before);
      setText(span, text);
      if (ghost && !finished) span.dataset.ghost = ghost;
      else delete span.dataset.ghost;
      span.classList.toggle("doubtful", Boolean(warning));
      if (warning) span.title = warning;
      else span.removeAttribute("title");
    }
  }

  /** Shows what work has left: no stand-ins from earlier input, and the doubts. */
  settle() {
    for (const row of this.#rows) row.earlier = "";
    this.update(this.segments.filter((segment) => !segment.finished));
    const doubts = this.doubts;
    const items = doubts.slice(0, MOST_DOUBTS_LISTED).map(({ index, line, warning }) => {
      const onclick = () => this.#onPick(index);
      return make("li", {}, make("button", { onclick }, `Line ${line}: ${warning}`));
    });
    const unlisted = doubts.length - items.length;
    if (unlisted) items.push(make("li", {}, `${unlisted} more are marked in the translation.`));
    box("doubts").hidden = !doubts.length;
    setText(box("doubts-title"), `Please check ${count(doubts.length, "marked sentence")}`);
    box("doubts-list").replaceChildren(...items);
  }

  clear() {
    this.lay([], "");
    this.settle();
  }

  get doubts() {
    return this.segments.filter((segment) => segment.warning);
  }

  /** @param {number | undefined} index */
  select(index) {
    this.#target.querySelector(".selected")?.classList.remove("selected");
    if (index === undefined) return;
    const { span } = this.#rows[index];
    span.classList.add("selected");
    span.scrollIntoView({ block: "nearest" });
  }
}
