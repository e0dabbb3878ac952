// Weights are repacked once, into strips that a product reads in one stream.

import { STRIP } from "../jobs.js";
import { BYTES } from "./dialects.js";
import { job } from "./job.js";
import { ZEROS, advance, load, loop, numbered, op, plus, repeat, set, store, times } from "./text.js";

/** Of a strip, for one quad: four activations in a row. */
export const STEP_BYTES = 4 * STRIP;

const sumOfQuads = (/** @type {string} */ name) =>
  op("i32x4.extadd_pairwise_i16x8_s", op("i16x8.extadd_pairwise_i8x16_s", name));

// An item is a tile. In its own memory, unsigned [depth, wide] becomes signed [wide / 16, depth / 4, 16, 4].
export const repack = job(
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
