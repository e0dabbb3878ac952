// The inner loops of C = (A - zero) × B, for unsigned activations A and symmetric weights B, both row by row.

import { ZEROS, declare, least, loop, minus, op, plus, repeat, set, times, value } from "./text.js";

/** @typedef {import("./dialects.js").Dialect} Dialect */

export const STRIP = 16; // the columns in one vector of weights
export const BAND = 8; // the rows of weights that are read side by side
export const STEP_BYTES = 64; // one step of a packed strip

const CACHE_LINE = 64;
const VECTORS = "r0 r1 r2 r3 w0 w1 w2 w3 x y s0 s1 s2 s3 t0 t1 t2 t3";

// WebAssembly has no instruction for this, but a burst of loads has as many cache lines on their way at once.
const touch = (/** @type {number} */ row) =>
  op("drop", op("i32.load8_u", plus("weights", times(plus("k", row), "stride"), "n")));
const PREFETCH = loop("k", "deep", 4, loop("n", "wide", CACHE_LINE, repeat(4, touch)));

/**
 * `$pack` and `$one_row` read each weight once, in the order of memory. Both subtract the zero point's share
 * from `$sums`. `$pack` lays the weights out in strips at `$other`; `$one_row` adds their product with the
 * activations at `$other`, which needs no such copy.
 * @param {Dialect} dialect @param {"pack" | "one_row"} name
 */
export function sweep({ depth, interleave, activations, add }, name) {
  const packs = name === "pack";
  /** @param {number} step */
  const use = (step) =>
    packs
      ? repeat(4, (i) => op(`v128.store offset=${step * STEP_BYTES + 16 * i}`, "place", `w${i}`))
      : set("x", activations(step * depth, value("place"))) +
        repeat(4, (i) => set(`s${i}`, add(value(`s${i}`), value(`w${i}`), value("x"))));
  const readRow = (/** @type {number} */ row) =>
    set(`r${row}`, op("v128.xor", op("v128.load", "from"), "signs")) + set("from", plus("from", "stride"));
  const strip = `
    ${set("from", plus("weights", times("k", "stride"), "n"))}
    ${set("place", packs ? plus("other", times(plus(times("n", "deep"), times("k", STRIP)), 4 / depth)) : plus("other", "k"))}
    ${set("at", plus("sums", times("n", 4)))}
    ${repeat(4, (i) => set(`s${i}`, op(`v128.load offset=${16 * i}`, "at")) + set(`t${i}`, ZEROS))}
    ${repeat(
      BAND / depth,
      (step) => `
        ${repeat(depth, readRow)} ${interleave} ${use(step)}
        ${repeat(4, (i) => set(`t${i}`, add(value(`t${i}`), value(`w${i}`), value("y"))))}`,
    )}
    ${repeat(4, (i) => op(`v128.store offset=${16 * i}`, "at", op("i32x4.sub", `s${i}`, `t${i}`)))}`;
  return `
    (func $${name} ${declare("param", "i32", "weights stride wide deep sign zero sums other")}
      ${declare("local", "i32", "k n from place at")} ${declare("local", "v128", `signs ${VECTORS}`)}
      ${set("signs", op("i8x16.splat", "sign"))}
      ${set("y", op(depth === 4 ? "i8x16.splat" : "i16x8.splat", "zero"))}
      (memory.fill ${value("sums")} ${value(0)} ${times("wide", 4)})
      ${packs ? PREFETCH : ""}
      ${loop("k", "deep", BAND, loop("n", "wide", STRIP, strip))})`;
}

/**
 * `$many_rows` multiplies rows of activations by one packed strip, two at a time; a last odd row is its own
 * partner. The results start from `$sums`, and with `$continues` also from what they hold.
 * @param {Dialect} dialect
 */
export function manyRows({ depth, activations, add }) {
  const step = (/** @type {number} */ index) => `
    ${set("x", activations(index * depth, value("upper")))}
    ${set("y", activations(index * depth, value("lower")))}
    ${repeat(
      4,
      (i) => `
        ${set("w0", op(`v128.load offset=${index * STEP_BYTES + 16 * i}`, "from"))}
        ${set(`s${i}`, add(value(`s${i}`), value("w0"), value("x")))}
        ${set(`t${i}`, add(value(`t${i}`), value("w0"), value("y")))}`,
    )}`;
  /** @param {(sum: string, access: string, address: string) => string} body */
  const eachSum = (body) =>
    repeat(4, (i) => body(`s${i}`, `offset=${16 * i}`, "at") + body(`t${i}`, `offset=${16 * i}`, "below"));
  const steps = 2;
  const pair = `
    ${set("next", least(minus(minus("rows", "m"), 1), 1))}
    ${set("upper", plus("left", times("m", "left_stride")))}
    ${set("lower", plus("upper", times("next", "left_stride")))}
    ${set("at", plus("results", times("m", "stride")))}
    ${set("below", plus("at", times("next", "stride")))}
    ${set("from", "strip")}
    ${eachSum((sum, access) => set(sum, op(`v128.load ${access}`, "sums")))}
    (if ${value("continues")}
      (then ${eachSum((sum, access, at) => set(sum, op("i32x4.add", sum, op(`v128.load ${access}`, at))))}))
    ${loop(
      "k",
      "deep",
      steps * depth,
      `${repeat(steps, step)}
       ${set("from", plus("from", steps * STEP_BYTES))}
       ${set("upper", plus("upper", steps * depth))}
       ${set("lower", plus("lower", steps * depth))}`,
    )}
    ${eachSum((sum, access, at) => op(`v128.store ${access}`, at, sum))}`;
  return `
    (func $many_rows ${declare("param", "i32", "left left_stride rows strip deep sums results stride continues")}
      ${declare("local", "i32", "m k next upper lower from at below")} ${declare("local", "v128", VECTORS)}
      ${loop("m", "rows", 2, pair)})`;
}
