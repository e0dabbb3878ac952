// Some rows of activations times one strip of weights, with the sums in registers.

import { STRIP } from "../jobs.js";
import { STEP_BYTES } from "./repack.js";
import {
  ZEROS,
  advance,
  below,
  func,
  load,
  loop,
  numbered,
  op,
  plus,
  repeat,
  set,
  shuffle,
  splat,
  store,
  times,
  value,
} from "./text.js";

/**
 * @typedef {object} Kind a family of tile functions, with the parameters that it adds
 * @property {string} name
 * @property {string} [params]
 * @property {string} [vectorParams]
 * @property {(row: number, sums: string[]) => string} start gives a row's sums their first values
 */

/** @type {Kind} */
export const TILE = { name: "tile", start: (_, sums) => sums.map((sum) => set(sum, ZEROS)).join("\n") };

const STEPS = 4; // in one turn of the inner loop
const SUMS = 8; // as many as stay in registers

/**
 * Scales the sums `$s0`... to floats, and stores them from byte `$n` of each row on.
 * @param {number} depth the dialect's @param {number} rows @param {number} vectors of sums, for each row
 */
export function finish(depth, rows, vectors) {
  /** Of four columns. @param {number} row @param {number} index */
  const finishFour = (row, index) => {
    const sum = (/** @type {number} */ vector) => `s${row * vectors + vector}`;
    const halves = (/** @type {number[]} */ lanes) => shuffle(lanes, sum(2 * index), sum(2 * index + 1));
    const whole = depth === 4 ? sum(index) : op("i32x4.add", halves([0, 2, 4, 6]), halves([1, 3, 5, 7]));
    const centred = op("i32x4.sub", whole, op("i32x4.mul", load(plus("totals", "n"), 16 * index), "zero"));
    const scaled = op(
      "f32x4.mul",
      op("f32x4.convert_i32x4_s", centred),
      load(plus("scales", "n"), 16 * index),
    );
    return store(
      plus("y", times(row, "y_bytes"), "n"),
      op("f32x4.mul", scaled, splat("rowScales", 4 * row)),
      16 * index,
    );
  };
  return repeat(rows, (row) => repeat((vectors * depth) / 4, (index) => finishFour(row, index)));
}

/**
 * `$tile1`, `$tile2` and so on take that many rows, and some of the strip's columns at a time. WebAssembly
 * has no prefetch, so each turn reads a word of the next strip, from `$ahead` on.
 * @param {import("./dialects.js").Dialect} dialect @param {Kind} kind @param {number} rows
 */
export function tile(
  { depth, quads, quadOfActivations, add },
  { name, params = "", vectorParams = "", start },
  rows,
) {
  const vectors = Math.min(STRIP / depth, 2 ** Math.floor(Math.log2(SUMS / rows)));
  const columns = vectors * depth;
  const sum = (/** @type {number} */ row, /** @type {number} */ vector) => `s${row * vectors + vector}`;
  const readWeights = (/** @type {number} */ step, /** @type {number} */ vector) =>
    set(`w${vector}`, quads(value("from"), step * STEP_BYTES + 4 * depth * vector));
  const readActivations = (/** @type {number} */ step, /** @type {number} */ row) =>
    set(`x${row}`, quadOfActivations(value(`row${row}`), step));
  const meet = (/** @type {number} */ row, /** @type {number} */ vector) =>
    set(sum(row, vector), add(value(sum(row, vector)), value(`w${vector}`), value(`x${row}`)));
  // Only the shorter side is held in registers.
  const step = (/** @type {number} */ index) =>
    rows > vectors
      ? repeat(vectors, (i) => readWeights(index, i)) +
        repeat(rows, (row) => readActivations(index, row) + repeat(vectors, (i) => meet(row, i)))
      : repeat(rows, (row) => readActivations(index, row)) +
        repeat(vectors, (i) => readWeights(index, i) + repeat(rows, (row) => meet(row, i)));
  const turn = `
    ${repeat(STEPS, step)}
    ${repeat(rows, (row) => advance(`row${row}`, (16 * STEPS) / depth))}
    ${repeat((STEPS * columns) / STRIP, () => op("drop", op("i32.load", "ahead")) + advance("ahead", STEP_BYTES))}
    ${advance("from", STEPS * STEP_BYTES)}`;
  return func(
    name + rows,
    {
      params: `activations row_bytes weights end ahead totals scales rowScales y y_bytes ${params}`,
      vectorParams: `zero ${vectorParams}`,
      ints: `n from at ${numbered("row", rows)}`,
      vectors: [numbered("w", vectors), numbered("x", rows), numbered("s", rows * vectors)].join(" "),
    },
    loop(
      "n",
      STEP_BYTES,
      4 * columns,
      `${repeat(rows, (row) => set(`row${row}`, plus("activations", times(row, "row_bytes"))))}
       ${repeat(rows, (row) =>
         start(
           row,
           Array.from({ length: vectors }, (_, i) => sum(row, i)),
         ),
       )}
       ${set("from", plus("weights", "n"))}
       (loop ${turn} (br_if 0 ${below("from", "end")}))
       ${finish(depth, rows, vectors)}`,
    ),
  );
}
