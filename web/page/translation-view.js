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
 * @property {boolean} kept in the source language
 * @property {string | null} warning
 */

/** @typedef {{line: number, reason: string}} Omission text that a file's reader does not take as prose */

const MOST_DOUBTS_LISTED = 200;
const BLOCK_SENTENCES = 40;
const MOST_SENTENCES_IN_A_LINE = 300;

export class TranslationView {
  /** @type {Segment[]} */
  segments = [];
  /** @type {Omission[]} */
  omissions = [];
  /** @type {{span: HTMLElement, earlier: string}[]} */
  #rows = [];
  #target = box("target");
  #tail = "";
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
   * Starts on a new input.
   * @param {Segment[]} segments
   * @param {string} tail
   * @param {Omission[]} omissions
   */
  lay(segments, tail, omissions) {
    this.omissions = omissions;
    this.#rows = segments.map(({ source }, index) => {
      // While a sentence is being typed, its last translation stands in for the next.
      const old = this.segments[index];
      const edited = old && old.source !== source && old.source.slice(0, 3) === source.slice(0, 3);
      const earlier = edited ? (old.finished ? old.text : this.#rows[index].earlier || old.text) : "";
      return { span: make("span", { className: "sentence" }), earlier };
    });
    this.segments = [...segments];
    this.#tail = tail;
    this.update(segments);
    const blocks = segments.length || tail ? this.#inBlocks() : [];
    // Blocks are used again, since they remember their height while out of view.
    for (const spare of [...this.#target.children].slice(blocks.length)) spare.remove();
    blocks.forEach((nodes, index) => {
      const block = this.#target.children[index] ?? this.#target.appendChild(make("div"));
      block.replaceChildren(make("div", {}, ...nodes)); // One insertion is ten times as fast as many.
    });
  }

  /** The browser lays out a whole block again for each new word in it, so a long text needs many. */
  #inBlocks() {
    /** @type {(Node | string)[]} */
    let block = [];
    const blocks = [block];
    let size = 0;
    for (const { before, index } of this.segments) {
      const lineStart = before.lastIndexOf("\n") + 1;
      block.push(before.slice(0, lineStart));
      if (size >= (lineStart ? BLOCK_SENTENCES : MOST_SENTENCES_IN_A_LINE)) {
        blocks.push((block = []));
        size = 0;
      }
      block.push(before.slice(lineStart), this.#rows[index].span);
      size += 1;
    }
    block.push(this.#tail);
    return blocks;
  }

  /** @param {Segment[]} changed */
  update(changed) {
    for (const segment of changed) {
      const { span, earlier } = this.#rows[segment.index];
      const { text, finished, warning } = segment;
      const ghost = earlier ? earlier.slice(text.length) : text ? "" : segment.source;
      this.segments[segment.index] = segment;
      setText(span, text);
      if (ghost && !finished) span.dataset.ghost = ghost;
      else delete span.dataset.ghost;
      span.classList.toggle("doubtful", Boolean(warning));
      if (warning) span.title = warning;
      else span.removeAttribute("title");
    }
  }

  /** Shows what work has left: no stand-ins from earlier input, no half sentences, and the doubts. */
  settle() {
    for (const row of this.#rows) row.earlier = "";
    this.update(this.unfinished.map((segment) => ({ ...segment, text: "" })));
    const doubts = this.doubts;
    const items = doubts.slice(0, MOST_DOUBTS_LISTED).map(({ index, line, warning }) => {
      const onclick = () => this.#onPick(index);
      return make("li", {}, make("button", { onclick }, `Line ${line}: ${warning}`));
    });
    const unlisted = doubts.length - items.length;
    if (unlisted) items.push(make("li", {}, `${unlisted} more are marked in the translation.`));
    const omitted = this.omissions
      .slice(0, MOST_DOUBTS_LISTED)
      .map(({ line, reason }) => make("li", {}, `Line ${line}: Kept untranslated: ${reason}`));
    const more = this.omissions.length - omitted.length;
    if (more) omitted.push(make("li", {}, `${more} more items are kept untranslated.`));
    box("doubts").hidden = !doubts.length && !omitted.length;
    const title = doubts.length
      ? `Please check ${count(doubts.length, "marked sentence")}`
      : "Not translated";
    setText(box("doubts-title"), title);
    box("doubts-list").replaceChildren(...omitted, ...items);
  }

  clear() {
    this.lay([], "", []);
    this.settle();
  }

  /** All of it: a sentence that Stop came before stays in the source language. */
  get text() {
    const sentences = this.segments.map(
      ({ before, text, source, finished }) => before + (finished ? text : source),
    );
    return sentences.join("") + this.#tail;
  }

  get unfinished() {
    return this.segments.filter((segment) => !segment.finished);
  }

  /** What a finished run has left in the source language, such as "2 sentences", or "". */
  get untranslated() {
    const kept = this.segments.filter((segment) => segment.kept).length;
    const { length: parts } = this.omissions;
    return [kept && count(kept, "sentence"), parts && count(parts, "listed item")]
      .filter(Boolean)
      .join(" and ");
  }

  /**
   * Where a sentence starts in the source.
   * @param {number} index
   */
  offsetOf(index) {
    const earlier = this.segments.slice(0, index);
    return earlier.reduce(
      (sum, each) => sum + each.before.length + each.source.length,
      this.segments[index].before.length,
    );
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
