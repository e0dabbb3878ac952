// The two passes of a softmax over `$count` floats. The last vector may read up to 12 bytes past them; those
// lanes count as minus infinity. Only scratch space, which has room for them, is written.

import {
  ZEROS,
  across,
  advance,
  below,
  during,
  floats,
  func,
  load,
  minus,
  op,
  plus,
  set,
  store,
  times,
  value,
  when,
} from "./text.js";

const ROUNDER = 1.5 * 2 ** 23 + 127; // leaves a float's biased exponent in the lowest bits
const FLOOR = -30; // smaller weights become 0, before their products can be denormal and slow

// 2 ** x between -0.5 and 0.5, to 2e-7 of its value: a least-squares fit at Chebyshev nodes, highest power first.
const POWER_OF_TWO = [0.00132186725, 0.00967169794, 0.0555089295, 0.24022238, 0.693146856, 1];

const inRange = op("i32x4.lt_s", "(v128.const i32x4 0 4 8 12)", op("i32x4.splat", minus("end", "at")));

/** @param {string} body what to do with the vector `$x`, which is from `$at` */
const eachVector = (body) => `
  ${set("end", plus("at", times("count", 4)))}
  ${during(below(plus("at", 12), "end"), set("x", load("at")) + body + advance("at", 16))}
  ${when(below("at", "end"), set("x", op("v128.bitselect", load("at"), floats("-inf"), inRange)) + body)}`;

const [HIGHEST, ...LOWER] = POWER_OF_TWO.map((_, index) => `c${index}`);
const CONSTANTS = {
  floor: FLOOR,
  log2e: Math.LOG2E,
  rounder: ROUNDER,
  ...Object.fromEntries(POWER_OF_TWO.map((c, index) => [`c${index}`, c])),
};

const EXPONENTIAL = `
  ${set("x", op("f32x4.sub", "x", "maximum"))}
  ${set("small", op("f32x4.lt", "x", "floor"))}
  ${set("x", op("f32x4.mul", "x", "log2e"))}
  ${set("whole", op("f32x4.add", "x", "rounder"))}
  ${set("x", op("f32x4.sub", "x", op("f32x4.sub", "whole", "rounder")))}
  ${set(
    "x",
    LOWER.reduce((sum, term) => op("f32x4.add", op("f32x4.mul", sum, "x"), term), HIGHEST),
  )}
  ${set("x", op("v128.andnot", op("f32x4.mul", "x", op("i32x4.shl", "whole", 23)), "small"))}
  ${set("sum", op("f32x4.add", "sum", "x"))}`;

/** The sum of exp(x - maximum), in every lane. @param {string} name @param {string} keep */
const sumOfExponentials = (name, keep) =>
  func(
    name,
    {
      params: "at count",
      vectorParams: "maximum",
      result: "v128",
      ints: "end",
      vectors: `x small whole sum ${Object.keys(CONSTANTS).join(" ")}`,
    },
    `${Object.entries(CONSTANTS)
      .map(([name, number]) => set(name, floats(number)))
      .join("\n")}
     ${set("sum", ZEROS)} ${eachVector(EXPONENTIAL + keep)} ${across("f32x4.add", "sum")} ${value("sum")}`,
  );

export const softmax = `
  ${func(
    "maximum",
    { params: "at count", result: "v128", ints: "end", vectors: "x maximum" },
    `${set("maximum", floats("-inf"))}
     ${eachVector(set("maximum", op("f32x4.pmax", "maximum", "x")))}
     ${across("f32x4.pmax", "maximum")} ${value("maximum")}`,
  )}
  ${sumOfExponentials("sum_weights", "")}
  ${sumOfExponentials("make_weights", store("at", "x"))}`;
