/** Chosen alternatives. Each belongs to one place in a text, and moves with it as the text is edited. */

/**
 * @typedef {object} Choice
 * @property {string} to the language
 * @property {string} source the sentence
 * @property {number | null} offset where it starts; null while it is cut out
 * @property {string} record the translation, as Python wrote it down
 */

const CONTEXT = 500;
// More copies of one sentence than this in one edit cannot be told apart by what stands around them.
const MOST_COPIES = 200;

/**
 * How many characters agree from two places on, forwards (1) or backwards (-1).
 * @param {[string, number]} one a text and a place in it
 * @param {[string, number]} other
 * @param {1 | -1} step
 * @param {number} most
 */
function agreement([one, here], [other, there], step, most) {
  let length = 0;
  while (length < most && one[here + step * length] === other[there + step * length]) length += 1;
  return length;
}

/**
 * The places where a sentence starts, from `start` up to `end`.
 * @param {string} source
 * @param {string} text
 */
function copies(source, text, start = 0, end = text.length) {
  const found = [];
  let place = text.indexOf(source, start);
  while (place >= 0 && place < end && found.length < MOST_COPIES) {
    found.push(place);
    place = text.indexOf(source, place + 1);
  }
  return found;
}

/**
 * Of some places in another text, the one whose surroundings are most like this one's.
 * @param {[string, number]} place
 * @param {string} other
 * @param {number[]} candidates
 */
function likest([text, offset], other, candidates) {
  const scores = candidates.map(
    (candidate) =>
      agreement([text, offset], [other, candidate], 1, Math.min(4 * CONTEXT, text.length - offset + 1)) +
      agreement([text, offset], [other, candidate], -1, Math.min(CONTEXT, offset + 2)),
  );
  return candidates[scores.indexOf(Math.max(...scores))];
}

/**
 * @param {Choice[]} choices
 * @param {string} before
 * @param {string} after
 * @param {number} caret where the edit ends in `after`, which tells which of two equal sentences it touched
 * @returns {Choice[]}
 */
export function followEdit(choices, before, after, caret) {
  if (!choices.length) return choices;
  const shorter = Math.min(before.length, after.length);
  const behind = Math.min(shorter, after.length - caret);
  const tail = agreement([before, before.length - 1], [after, after.length - 1], -1, behind);
  const head = agreement([before, 0], [after, 0], 1, shorter - tail);

  return choices.flatMap((choice) => {
    const { source, offset } = choice;
    const at = (/** @type {number | null} */ place) => [{ ...choice, offset: place }];
    if (offset === null) {
      const found = copies(source, after);
      return at(found.length === 1 ? found[0] : null);
    }
    if (offset >= before.length - tail) return at(offset + after.length - before.length);
    if (offset + source.length <= head) return [choice];

    // The edit reaches into the sentence, or replaced a stretch that may still have it.
    const start = Math.max(0, head - source.length + 1);
    const place = likest([before, offset], after, copies(source, after, start, after.length - tail));
    const rivals = copies(source, before, start, before.length - tail);
    if (place !== undefined && likest([after, place], before, rivals) === offset) return at(place);
    if (!after.includes(source)) return at(null);
    // It may be typed back. If its start has gone, though, a copy that slides there must not inherit it.
    return offset < head ? [choice] : [];
  });
}
