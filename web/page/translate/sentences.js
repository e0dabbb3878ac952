/** A text drawn sentence by sentence, and the words at a point in it. */

import { make } from "../dom.js";

/** @typedef {[start: number, end: number]} Span of a sentence's text */

const BLOCK_SENTENCES = 40;
const MOST_SENTENCES_IN_A_LINE = 300;
const words = new Intl.Segmenter(undefined, { granularity: "word" });

/**
 * The browser lays out a whole block again for each new word in it, so a long text needs many.
 * @param {HTMLElement} pane
 * @param {{before: string}[]} segments
 * @param {HTMLElement[]} sentences one for each segment
 * @param {string} tail
 */
export function drawInBlocks(pane, segments, sentences, tail) {
  /** @type {(Node | string)[]} */
  let block = [];
  const blocks = segments.length || tail ? [block] : [];
  let size = 0;
  segments.forEach(({ before }, index) => {
    const lineStart = before.lastIndexOf("\n") + 1;
    block.push(before.slice(0, lineStart));
    if (size >= (lineStart ? BLOCK_SENTENCES : MOST_SENTENCES_IN_A_LINE)) {
      blocks.push((block = []));
      size = 0;
    }
    block.push(before.slice(lineStart), sentences[index]);
    size += 1;
  });
  block.push(tail);
  // Blocks are used again, since they remember their height while out of view.
  for (const spare of [...pane.children].slice(blocks.length)) spare.remove();
  blocks.forEach((nodes, index) => {
    const drawn = pane.children[index] ?? pane.appendChild(make("div"));
    drawn.replaceChildren(make("div", {}, ...nodes)); // One insertion is ten times as fast as many.
  });
}

/**
 * @param {Element} sentence which holds one text node
 * @param {Span} span
 */
export function rangeOf(sentence, [start, end]) {
  const range = new Range();
  const text = sentence.firstChild;
  if (text instanceof Text && end <= text.length) {
    range.setStart(text, start);
    range.setEnd(text, end);
  }
  return range;
}

/**
 * @param {Element} sentence
 * @param {{clientX: number, clientY: number}} point
 * @returns {Span | undefined}
 */
export function wordAt(sentence, { clientX: x, clientY: y }) {
  for (const { index, segment, isWordLike } of words.segment(sentence.textContent ?? "")) {
    /** @type {Span} */
    const word = [index, index + segment.length];
    const boxes = isWordLike ? [...rangeOf(sentence, word).getClientRects()] : [];
    if (boxes.some(({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom))
      return word;
  }
  return undefined;
}

/**
 * Scrolls one pane to a sentence, and leaves the page where it is.
 * @param {HTMLElement} pane
 * @param {Element} sentence
 */
export function reveal(pane, sentence) {
  const [frame, { top, bottom }] = [pane.getBoundingClientRect(), sentence.getBoundingClientRect()];
  if (top < frame.top || bottom > frame.bottom) pane.scrollTop += top - frame.top - frame.height / 4;
}
