/** The translation, sentence by sentence. */

import { box, make, setText } from "../dom.js";
import { count } from "../format.js";
import { drawInBlocks, reveal } from "./sentences.js";

/**
 * @typedef {object} Segment
 * @property {number} index
 * @property {string} place such as "line 3" or "slide 2"
 * @property {string} before the layout in front of it
 * @property {string} source
 * @property {string} text
 * @property {boolean} finished
 * @property {"ok" | "unsure" | "doubtful" | "kept"} level
 * @property {string[]} reasons
 * @property {boolean} corrected
 * @property {string | null} warning with its place, if it is doubtful or kept
 */

/** Fires "layout" for a new input, and "settle" whenever work has left it in a new state. */
export class TargetView extends EventTarget {
  /** @type {Segment[]} */
  segments = [];
  /** @type {string[]} about text that a file's reader does not take as prose */
  omissions = [];
  tail = "";
  sourceLanguage = "";
  /** @type {number | undefined} */
  selected;
  /** @type {HTMLElement[]} */
  sentences = [];
  /** @type {string[]} While a sentence is being typed, its last translation stands in for the next. */
  #earlier = [];
  #target = box("target");

  /**
   * Starts on a new input.
   * @param {Segment[]} segments
   * @param {string} tail
   * @param {string[]} omissions
   */
  lay(segments, tail, omissions) {
    this.#earlier = segments.map(({ source }, index) => {
      const old = this.segments[index];
      const edited = old && old.source !== source && old.source.slice(0, 3) === source.slice(0, 3);
      return edited ? (old.finished ? old.text : this.#earlier[index] || old.text) : "";
    });
    this.sentences = segments.map(() => make("span", { className: "sentence" }));
    this.segments = [...segments];
    this.omissions = omissions;
    this.tail = tail;
    this.selected = undefined;
    this.update(segments);
    drawInBlocks(this.#target, segments, this.sentences, tail);
    this.dispatchEvent(new Event("layout"));
  }

  /** @param {Segment[]} changed */
  update(changed) {
    for (const segment of changed) {
      const { index, text, finished, level, reasons, corrected } = segment;
      const [span, earlier] = [this.sentences[index], this.#earlier[index]];
      const ghost = earlier ? earlier.slice(text.length) : text ? "" : segment.source;
      this.segments[index] = segment;
      if (!span.hasAttribute("contenteditable")) setText(span, text);
      if (ghost && !finished) span.dataset.ghost = ghost;
      else delete span.dataset.ghost;
      span.dataset.level = level;
      // What is still in the source language may run the other way.
      if (finished && level === "kept") Object.assign(span, { lang: this.sourceLanguage, dir: "auto" });
      else for (const name of ["lang", "dir"]) span.removeAttribute(name);
      span.classList.toggle("finished", finished);
      span.classList.toggle("corrected", corrected);
      if (reasons.length) span.title = reasons.join(" ");
      else span.removeAttribute("title");
    }
  }

  /** Shows what work has left: no stand-ins from earlier input, and no half sentences. */
  settle() {
    this.#earlier = [];
    this.update(this.unfinished.map((segment) => ({ ...segment, text: "" })));
    this.dispatchEvent(new Event("settle"));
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
    return sentences.join("") + this.tail;
  }

  get unfinished() {
    return this.segments.filter((segment) => !segment.finished);
  }

  get marked() {
    return this.segments.filter(({ finished, level }) => finished && level !== "ok");
  }

  /** What a finished run has left in the source language, such as "2 sentences", or "". */
  get untranslated() {
    const kept = this.marked.filter(({ level }) => level === "kept").length;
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

  /**
   * The index of the sentence that an event came from, or -1.
   * @param {Event} event
   */
  indexAt({ target }) {
    return this.sentences.indexOf(/** @type {HTMLElement} */ (target));
  }

  /** @param {number | undefined} index */
  select(index) {
    this.sentences[this.selected ?? -1]?.classList.remove("selected");
    this.selected = index;
    if (index === undefined) return;
    this.sentences[index].classList.add("selected");
    reveal(this.#target, this.sentences[index]);
  }
}
