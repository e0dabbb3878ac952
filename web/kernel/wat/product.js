// Levels times weights, scaled to floats. The weights are repacked once, so that they are read in one stream.

import { STRIP } from "../jobs.js";
import { BYTES } from "./dialects.js";
import { job } from "./job.js";
import {
  ZEROS,
  advance,
  below,
  during,
  func,
  least,
  load,
  loop,
  minus,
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
  when,
} from "./text.js";

/** @typedef {import("./dialects.js").Dialect} Dialect */

const STEP_BYTES = 4 * STRIP;
const STEPS = 4; // in one turn of the inner loop
const SUMS = 8; // as many as stay in registers

/** @param {Dialect} dialect */
export const product = (dialect) =>
  [REPACK, repeat(dialect.tallest, (index) => strip(dialect, index + 1)), productJob(dialect)].join("\n");

const sumOfQuads = (/** @type {string} */ name) =>
  op("i32x4.extadd_pairwise_i16x8_s", op("i16x8.extadd_pairwise_i8x16_s", name));

// An item is a tile. In its own memory, unsigned [depth, wide] becomes signed [wide / 16, depth / 4, 16, 4].
const REPACK = job(
  "repack",
  { ints: "n k at from", vectors: `signs ${["r", "w", "s"].map((prefix) => numbered(prefix, 4)).join(" ")}` },
  `${set("signs", op("i8x16.splat", 128))}
   ${set("at", plus("tiles", times("item", times("depth", "wide"))))}
   ${loop("k", times("depth", "wide"), 16, store(plus("scratch", "k"), op("v128.xor", load(plus("at", "k")), "signs")))}
   ${loop(
     "n",
     "wide",
     STRIP,
     `${set("from", plus("scratch", "n"))}
      ${repeat(4, (i) => set(`s${i}`, ZEROS))}
      ${loop(
        "k",
        "depth",
        4,
        `${repeat(4, (row) => set(`r${row}`, load("from")) + advance("from", "wide"))}
         ${BYTES.interleave}
         ${repeat(4, (i) => store("at", `w${i}`, 16 * i) + set(`s${i}`, op("i32x4.add", `s${i}`, sumOfQuads(`w${i}`))))}
         ${advance("at", STEP_BYTES)}`,
      )}
      ${repeat(4, (i) => store(plus("totals", times(plus(times("item", "wide"), "n"), 4)), `s${i}`, 16 * i))}`,
   )}`,
);

/**
 * `$strip1`, `$strip2` and so on multiply that many rows by one strip, some of its columns at a time.
 * @param {Dialect} dialect @param {number} rows
 */
function strip({ depth, quads, quadOfLevels, add }, rows) {
  const vectors = Math.min(STRIP / depth, 2 ** Math.floor(Math.log2(SUMS / rows)));
  const columns = vectors * depth;
  const sum = (/** @type {number} */ row, /** @type {number} */ vector) => `s${row * vectors + vector}`;
  const readWeights = (/** @type {number} */ step, /** @type {number} */ vector) =>
    set(`w${vector}`, quads(value("from"), step * STEP_BYTES + 4 * depth * vector));
  const readLevels = (/** @type {number} */ step, /** @type {number} */ row) =>
    set(`x${row}`, quadOfLevels(value(`row${row}`), step));
  const meet = (/** @type {number} */ row, /** @type {number} */ vector) =>
    set(sum(row, vector), add(value(sum(row, vector)), value(`w${vector}`), value(`x${row}`)));
  // Only the shorter side is held in registers.
  const step = (/** @type {number} */ index) =>
    rows > vectors
      ? repeat(vectors, (i) => readWeights(index, i)) +
        repeat(rows, (row) => readLevels(index, row) + repeat(vectors, (i) => meet(row, i)))
      : repeat(rows, (row) => readLevels(index, row)) +
        repeat(vectors, (i) => readWeights(index, i) + repeat(rows, (row) => meet(row, i)));
  /** Of four columns. @param {number} row @param {number} index */
  const finish = (row, index) => {
    const halves = (/** @type {number[]} */ lanes) =>
      shuffle(lanes, sum(row, 2 * index), sum(row, 2 * index + 1));
    const whole = depth === 4 ? sum(row, index) : op("i32x4.add", halves([0, 2, 4, 6]), halves([1, 3, 5, 7]));
    const centred = op("i32x4.sub", whole, op("i32x4.mul", load(plus("totals", "n"), 16 * index), "zero"));
    const scaled = op(
      "f32x4.mul",
      op("f32x4.convert_i32x4_s", centred),
      load(plus("scales", "n"), 16 * index),
    );
    return store(
      plus("y", times(row, "y_bytes"), "n"),
      op("f32x4.mul", scaled, splat("peaks", 4 * row)),
      16 * index,
    );
  };
  const turn = `
    ${repeat(STEPS, step)}
    ${repeat(rows, (row) => advance(`row${row}`, (16 * STEPS) / depth))}
    ${advance("from", STEPS * STEP_BYTES)}`;
  return func(
    `strip${rows}`,
    {
      params: "levels row_bytes weights end totals scales peaks y y_bytes",
      vectorParams: "zero",
      ints: `n from ${numbered("row", rows)}`,
      vectors: [numbered("w", vectors), numbered("x", rows), numbered("s", rows * vectors)].join(" "),
    },
    loop(
      "n",
      STEP_BYTES,
      4 * columns,
      `${repeat(rows, (row) => set(`row${row}`, plus("levels", times(row, "row_bytes"))))}
       ${repeat(rows * vectors, (i) => set(`s${i}`, ZEROS))}
       ${set("from", plus("weights", "n"))}
       (loop ${turn} (br_if 0 ${below("from", "end")}))
       ${repeat(rows, (row) => repeat(columns / 4, (index) => finish(row, index)))}`,
    ),
  );
}

// Each thread that takes an item makes its own copy of the levels in 16 bits.
const WIDEN = when(
  op("i32.ne", "levels", "scratch"),
  loop(
    "k",
    times("rows", "depth"),
    8,
    store(plus("scratch", "k", "k"), op("v128.load8x8_u", plus("levels", "k"))),
  ) + set("levels", "scratch"),
);

/** An item is `span` columns. @param {Dialect} dialect */
function productJob({ depth, tallest }) {
  const callStrip = (/** @type {number} */ rows) =>
    op(
      `call $strip${rows}`,
      ...[plus("levels", times("m", "row_bytes")), "row_bytes"],
      ...[plus("weights", times("n", "depth")), plus("weights", times(plus("n", STRIP), "depth"))],
      ...[plus("totals", times("n", 4)), plus("scales", times("n", 4)), plus("peaks", times("m", 4))],
      ...[
        plus("y", times(plus(times("m", "columns"), "n"), 4)),
        times("columns", 4),
        op("i32x4.splat", "zero"),
      ],
    );
  return job(
    "product",
    { ints: "n m k row_bytes" },
    `${depth === 2 ? WIDEN : ""}
     ${set("row_bytes", times("depth", 4 / depth))}
     ${set("n", times("item", "span"))}
     ${during(
       below("n", least(times(plus("item", 1), "span"), "columns")),
       `${set("m", 0)}
        ${during(below(plus("m", tallest - 1), "rows"), callStrip(tallest) + advance("m", tallest))}
        ${repeat(tallest - 1, (index) => when(op("i32.eq", minus("rows", "m"), index + 1), callStrip(index + 1)))}
        ${advance("n", STRIP)}`,
     )}`,
  );
}
