// Rows of floats to bytes, each row by its own maximum, after an RMS norm if there is a gain. An item is a row.

import { BLOCK } from "../jobs.js";
import { job } from "./job.js";
import {
  ZEROS,
  across,
  floats,
  load,
  loop,
  numbered,
  op,
  plus,
  repeat,
  set,
  shuffle,
  store,
  times,
  when,
} from "./text.js";

const VECTORS = BLOCK / 4;
const ROUNDER = 1.5 * 2 ** 23; // a sum with this has the nearest whole number in its lowest bits

/** @param {number} distance in vectors */
const butterflies = (distance) =>
  repeat(VECTORS, (low) => {
    const [one, other] = [`v${low}`, `v${low + distance}`];
    if (low & distance) return "";
    return (
      set("spare", op("f32x4.sub", one, other)) + set(one, op("f32x4.add", one, other)) + set(other, "spare")
    );
  });

/** @param {string} name @param {number[]} partners @param {string} signs */
const laneButterflies = (name, partners, signs) =>
  set(name, op("f32x4.add", shuffle(partners, name), op("v128.xor", name, signs)));

// The fast Walsh-Hadamard transform, which is too large by the root of BLOCK.
const ROTATE = `
  ${repeat(VECTORS, (i) => laneButterflies(`v${i}`, [1, 0, 3, 2], "odd") + laneButterflies(`v${i}`, [2, 3, 0, 1], "high"))}
  ${[1, 2, 4, 8].map(butterflies).join("\n")}`;

/** As whole numbers, sizes compare in one instruction, and NaN is the largest. @param {string} change */
const measure = (change) =>
  loop(
    "k",
    "width",
    BLOCK,
    `${set("from", plus("row", times("k", 4)))}
     ${set("at", plus("scratch", times("k", 4)))}
     ${repeat(VECTORS, (i) => set(`v${i}`, load("from", 16 * i)))}
     ${change}
     ${repeat(VECTORS, (i) => store("at", `v${i}`, 16 * i) + set("maximum", op("i32x4.max_s", "maximum", op("f32x4.abs", `v${i}`))))}`,
  );

// Activations do not depend on a row's size, so only the maximum is divided by `$rms`.
const NORM = `
  ${set("rms", ZEROS)}
  ${loop(
    "k",
    times("width", 4),
    64,
    `${repeat(4, (i) => set(`v${i}`, load(plus("row", "k"), 16 * i)))}
     ${repeat(4, (i) => store(plus("scratch", "k"), op("f32x4.mul", `v${i}`, load(plus("gain", "k"), 16 * i)), 16 * i))}
     ${set(
       "rms",
       op(
         "f32x4.add",
         "rms",
         [0, 1, 2, 3]
           .map((i) => op("f32x4.mul", `v${i}`, `v${i}`))
           .reduce((sum, square) => op("f32x4.add", sum, square)),
       ),
     )}`,
  )}
  ${across("f32x4.add", "rms")}
  ${set("rms", op("f32x4.div", "rms", op("f32x4.convert_i32x4_s", op("i32x4.splat", "width"))))}
  ${set("rms", op("f32x4.sqrt", op("f32x4.add", "rms", op("i32x4.splat", "epsilon"))))}
  ${set("row", "scratch")}`;

const RELU = repeat(VECTORS, (i) => set(`v${i}`, op("f32x4.pmax", `v${i}`, ZEROS)));

const activation = (/** @type {number} */ index) =>
  op("i32x4.sub", op("f32x4.add", op("f32x4.mul", load("at", 16 * index), "factor"), "rounder"), "spare");
const eightActivations = (/** @type {number} */ index) =>
  op("i16x8.narrow_i32x4_s", activation(index), activation(index + 1));

export const quantize = job(
  "quantize",
  { ints: "k row from at", vectors: `maximum rms factor rounder spare odd high ${numbered("v", VECTORS)}` },
  `${set("maximum", ZEROS)} ${set("odd", floats(0, "-0", 0, "-0"))} ${set("high", floats(0, 0, "-0", "-0"))}
   ${set("row", plus("x", times(times("item", "width"), 4)))}
   ${when("gain", NORM)}
   ${when("rotate", measure(ROTATE), when("signed", measure(""), measure(RELU)))}
   ${across("i32x4.max_s", "maximum")}
   ${set("factor", op("f32x4.div", op("select", floats(127), floats(255), "signed"), "maximum"))}
   ${set("rounder", op("select", floats(ROUNDER + 128), floats(ROUNDER), "signed"))}
   ${set("spare", floats(ROUNDER))}
   ${loop(
     "k",
     "width",
     16,
     set("at", plus("scratch", times("k", 4))) +
       store(
         plus("activations", times("item", "width"), "k"),
         op("i8x16.narrow_i16x8_u", eightActivations(0), eightActivations(2)),
       ),
   )}
   ${when("rotate", set("maximum", op("f32x4.mul", "maximum", floats(BLOCK ** -0.5))))}
   ${when("gain", set("maximum", op("f32x4.div", "maximum", "rms")))}
   ${op("v128.store32_lane 0", plus("rowScales", times("item", 4)), "maximum")}`,
);
