// Without VNNI, x86 multiplies signed by unsigned bytes and adds each pair in 16 bits, which can saturate.
// With the activations as the signed side, it cannot while a pair's sum is within 128. Rotated activations
// are bell-shaped, so about one pair in sixty is not. Its second activation is taken out and listed, and the
// sums start with those.

import { BYTES } from "./dialects.js";
import {
  ZEROS,
  across,
  advance,
  below,
  during,
  func,
  load,
  loop,
  op,
  plus,
  repeat,
  set,
  splat,
  store,
  times,
  value,
} from "./text.js";
import { ENTRY_BYTES } from "./sparse.js";

const SIGNS = op("i8x16.splat", 128);
const words = (/** @type {number} */ word) => op("i16x8.splat", word);

/** @param {string} signed @param {string} unsigned */
export const dotOfPairs = (signed, unsigned) => op("i16x8.relaxed_dot_i8x16_i7x16_s", signed, unsigned);

/** How repacked weights meet signed activations. @type {import("./dialects.js").Dialect} */
export const BY_PAIRS = {
  ...BYTES,
  tallest: 4,
  quads: (address, offset) => op("v128.xor", load(address, offset), "signs"),
  add: (sum, weights, activations) =>
    op("i32x4.add", sum, op("i32x4.dot_i16x8_s", dotOfPairs(activations, weights), "ones")),
};

// Writes the signed activations that stay, those that are taken out, and for each row what its sums start from,
// which makes up for the weights being 128 too large.
export const SPLIT = func(
  "split",
  { params: "activations rows depth kept taken starts", ints: "m k at", vectors: "x pairs out total" },
  loop(
    "m",
    "rows",
    1,
    `${set("total", ZEROS)}
     ${loop(
       "k",
       "depth",
       16,
       `${set("x", op("v128.xor", load(plus("activations", "at")), SIGNS))}
        ${set("pairs", op("i16x8.extadd_pairwise_i8x16_s", "x"))}
        ${set("total", op("i32x4.add", "total", op("i32x4.dot_i16x8_s", "pairs", words(-128))))}
        ${set("out", op("v128.and", "x", op("i16x8.shl", op("i16x8.gt_s", op("i16x8.abs", "pairs"), words(128)), 8)))}
        ${store(plus("taken", "at"), "out")} ${store(plus("kept", "at"), op("v128.xor", "x", "out"))}
        ${advance("at", 16)}`,
     )}
     ${across("i32x4.add", "total")}
     ${op("v128.store32_lane 0", plus("starts", times("m", 4)), "total")}`,
  ),
);

/** The constants are parameters, so that they stay in registers. @type {import("./tiles.js").Kind} */
export const PAIR_TILE = {
  name: "pair_tile",
  params: "starts bounds",
  vectorParams: "signs ones",
  start(row, sums) {
    const meet = (/** @type {number} */ i) =>
      set(sums[i], BY_PAIRS.add(value(sums[i]), BY_PAIRS.quads(value("from"), 16 * i), splat("at", 4)));
    const bound = (/** @type {number} */ index) => op(`i32.load offset=${4 * index}`, "bounds");
    return `
      ${repeat(sums.length, (i) => set(sums[i], splat("starts", 4 * row)))}
      ${set("at", bound(row))}
      ${during(
        below("at", bound(row + 1)),
        `${set("from", plus("weights", "n", op("i32.load", "at")))}
         ${repeat(sums.length, meet)} ${advance("at", ENTRY_BYTES)}`,
      )}`;
  },
};

export const PAIR_CONSTANTS = [SIGNS, words(1)];
