// The WebAssembly module of one dialect. It works in ONNX Runtime's memory, and has none of its own.

import { CALLBACKS } from "../host.js";
import { JOBS } from "../jobs.js";
import { attention } from "./attention.js";
import { best } from "./best.js";
import { dotOfPairs } from "./pairs.js";
import { product } from "./product.js";
import { quantize } from "./quantize.js";
import { repack } from "./repack.js";
import { softmax } from "./softmax.js";
import { FALLBACK, standIn } from "./stand-in.js";
import { declare, op, plus, when } from "./text.js";

/** @param {import("./dialects.js").Dialect} dialect */
export function moduleText(dialect) {
  const calls = Object.keys(JOBS).map((name, kind) =>
    when(op("i32.eq", op("i32.load", "job"), kind), op(`call $${name}`, "job", "thread") + "(return)"),
  );
  return `(module
    (import "host" "memory" (memory 1 65536 shared))
    (import "host" "table" (table 0 funcref))
    (import "host" "stackPointer" (func $stack_pointer (result i32)))
    ${FALLBACK} ${standIn(dialect)}
    ${quantize} ${repack} ${product(dialect)} ${softmax} ${attention} ${best}
    (func (export "work") ${declare("param", "i32", "job thread")} ${calls.join("\n")})
    (func (export "isExact") (result i32) ${isExact(dialect)}))`;
}

/** Imports each of the callbacks, and exports it again. */
export function callbackModuleText() {
  const imports = Object.entries(CALLBACKS).map(
    ([name, [params, results]]) =>
      `(func (export "${name}") (import "callbacks" "${name}") (param${" i32".repeat(params)}) (result${" i32".repeat(results)}))`,
  );
  return `(module ${imports.join("\n")})`;
}

/**
 * Relaxed instructions differ between processors: some saturate, and some read both operands as signed.
 * @param {import("./dialects.js").Dialect} dialect
 */
function isExact({ depth, add, pairs }) {
  const splat = depth === 4 ? "i8x16.splat" : "i16x8.splat";
  const unknownZero = op("i32.lt_u", "(memory.size)", 1); // so that no compiler works the answer out itself
  if (pairs) {
    const [signed, unsigned] = [-64, 255].map((byte) => op("i8x16.splat", plus(unknownZero, byte)));
    return op("i32.eq", op("i16x8.extract_lane_s 0", dotOfPairs(signed, unsigned)), -128 * 255);
  }
  const sums = add(
    "(v128.const i64x2 0 0)",
    op(splat, plus(unknownZero, -128)),
    op(splat, plus(unknownZero, 255)),
  );
  return op("i32.eq", op("i32x4.extract_lane 0", sums), -128 * 255 * depth);
}
