/** Pointing at a word lights it, and its counterpart in the other language. */

import { activity, isBusy } from "../activity.js";
import { box } from "../dom.js";
import { rangeOf, wordAt } from "./sentences.js";

/** @typedef {import("./sentences.js").Span} Span */
/** @typedef {"source" | "text"} Side of a segment */
/** @typedef {Record<Side, Span>} Link */

// A pointer that only crosses a sentence gives the model no work.
const DWELL_MS = 60;

export class Counterparts {
  /** @type {WeakMap<object, Promise<Link[]>>} by segment, which is a new object after each change */
  #links = new WeakMap();
  /** @type {{index: number, side: Side, word: Span} | undefined} */
  #pointed;
  #isTapped = false;
  #timer = 0;
  #view;
  #sourceView;
  #align;

  /**
   * @param {import("./target-view.js").TargetView} view
   * @param {import("./source-view.js").SourceView} sourceView
   * @param {(index: number) => Promise<Link[]>} align
   */
  constructor(view, sourceView, align) {
    this.#view = view;
    this.#sourceView = sourceView;
    this.#align = align;
    const inspected = box("inspector-source");
    this.#watch(box("target"), "text", (event) => view.indexAt(event));
    for (const id of ["source", "source-prose"])
      this.#watch(box(id), "source", (event) => sourceView.indexAt(event));
    this.#watch(inspected, "source", () => view.selected ?? -1, inspected);
    view.addEventListener("layout", () => this.#point(undefined));
    for (const id of ["source", "target"]) box(id).addEventListener("input", () => this.#point(undefined));
    activity.addEventListener("idle", () => this.#light());
  }

  /**
   * The words on both sides that belong with a stretch of one.
   * @param {number} index
   * @param {Side} side
   * @param {Span} span
   * @returns {Promise<Record<Side, Span[]>>}
   */
  async find(index, side, [start, end]) {
    const segment = this.#view.segments[index];
    if (!this.#links.has(segment)) this.#links.set(segment, this.#align(index));
    const links = await this.#links.get(segment)?.catch(() => void this.#links.delete(segment));
    const own = (links ?? []).filter((link) => link[side][0] < end && start < link[side][1]);
    // One word may stand for several, as "Mietvertrag" does for "rental agreement".
    const other = side === "text" ? "source" : "text";
    const all = (links ?? []).filter((link) => own.some((each) => each[other][0] === link[other][0]));
    return { source: all.map((link) => link.source), text: all.map((link) => link.text) };
  }

  /**
   * @param {HTMLElement} pane
   * @param {Side} side
   * @param {(event: PointerEvent) => number} indexAt
   * @param {HTMLElement} [only] the sentence, if the pane is just one
   */
  #watch(pane, side, indexAt, only) {
    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (box("target").ariaBusy === "true") return;
      this.#isTapped = event.pointerType === "touch";
      const index = indexAt(event);
      const sentence = only ?? (side === "text" ? this.#view : this.#sourceView).sentences[index];
      const word = index >= 0 && !sentence.isContentEditable && wordAt(sentence, event);
      this.#point(word ? { index, side, word } : undefined);
      if (event.type === "pointerdown") void this.#light();
    };
    pane.addEventListener("pointermove", follow);
    pane.addEventListener("pointerdown", follow);
    // A finger leaves as soon as it is lifted.
    pane.addEventListener("pointerleave", () => this.#isTapped || this.#point(undefined));
  }

  /** @param {{index: number, side: Side, word: Span} | undefined} pointed */
  #point(pointed) {
    if (JSON.stringify(pointed) === JSON.stringify(this.#pointed)) return;
    this.#pointed = pointed;
    CSS.highlights?.delete("counterpart");
    clearTimeout(this.#timer);
    if (!pointed) return;
    const isKnown = this.#links.has(this.#view.segments[pointed.index]);
    this.#timer = window.setTimeout(() => this.#light(), isKnown ? 0 : DWELL_MS);
  }

  async #light() {
    const pointed = this.#pointed;
    if (!pointed || !CSS.highlights) return;
    const { index, side, word } = pointed;
    const segment = this.#view.segments[index];
    if (!segment.finished || (isBusy() && !this.#links.has(segment))) return;
    const { source, text } = await this.find(index, side, word);
    if (pointed !== this.#pointed) return;
    if (side === "text") this.#sourceView.reveal(index);
    const sources = [
      this.#sourceView.sentences[index],
      index === this.#view.selected && box("inspector-source"),
    ];
    const ranges = [
      ...text.map((span) => rangeOf(this.#view.sentences[index], span)),
      ...sources.flatMap((sentence) => (sentence ? source.map((span) => rangeOf(sentence, span)) : [])),
    ];
    CSS.highlights.set("counterpart", new Highlight(...ranges));
  }
}
