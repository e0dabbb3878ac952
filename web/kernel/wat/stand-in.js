// Stands in for ONNX Runtime's int8 matrix product, `MlasGemmQuantOperation`, in graphs without our operators.
// The sums are whole numbers, so its results are the same to the last bit. What it cannot do, it passes on.

import { DATA, SHAPE, SWITCH } from "../host.js";
import { BAND, STRIP, manyRows, sweep } from "./stand-in-loops.js";
import { declare, least, loop, minus, op, plus, set, times } from "./text.js";

const PANEL_BYTES = 32768;
const PANEL_COLUMNS = 256;

/** @param {string} record @param {number} offset */
const word = (record, offset) => op(`i32.load offset=${offset}`, record);
/** @param {string} record @param {number} offset */
const byte = (record, offset) => op(`i32.load8_u offset=${offset}`, record);

const [DEPTH, ACCUMULATES] = [word("shape", SHAPE.depth), byte("shape", SHAPE.accumulates)];
const [LEFT, LEFT_STRIDE] = [word("data", DATA.left), word("data", DATA.leftStride)];
const [WEIGHTS, WEIGHTS_STRIDE] = [word("data", DATA.weights), word("data", DATA.weightsStride)];
const [RESULTS, RESULTS_STRIDE] = [word("data", DATA.results), word("data", DATA.resultsStride)];
const [LEFT_ZERO, SIGNED_WEIGHTS] = [byte("data", DATA.leftZero), byte("shape", SHAPE.signedWeights)];
const [WEIGHT_ZEROS, ZERO_PER_COLUMN] = [word("data", DATA.weightZeros), byte("data", DATA.zeroPerColumn)];
const FINISHER = word("data", DATA.finisher);

const PARAMETERS = "shape data first_row rows first_column columns";

export const FALLBACK = `(import "host" "fallback" (func $fallback ${declare("param", "i32", PARAMETERS)}))`;

/** @param {import("./dialects.js").Dialect} dialect */
export const standIn = (dialect) =>
  [sweep(dialect, "pack"), sweep(dialect, "one_row"), manyRows(dialect), multiply(dialect)].join("\n");

/** @param {import("./dialects.js").Dialect} dialect */
function multiply({ rank, depth }) {
  const bytesPerWeight = 4 / depth;
  const passOn = `(then ${op("call $fallback", ...PARAMETERS.split(" "))} (return))`;
  const weights = (/** @type {number | string} */ k) =>
    plus(WEIGHTS, times(k, WEIGHTS_STRIDE), "first_column", "n");
  const results = plus(RESULTS, times(plus(times("first_row", RESULTS_STRIDE), "first_column", "n"), 4));
  const left = plus(LEFT, times("first_row", LEFT_STRIDE));
  const panel = `
    ${set("deep", least(minus(DEPTH, "k"), "most"))}
    ${op("call $pack", weights("k"), WEIGHTS_STRIDE, "wide", "deep", "sign", LEFT_ZERO, "sums", "panel")}
    ${loop(
      "strip",
      "wide",
      STRIP,
      op(
        "call $many_rows",
        ...[plus(left, "k"), LEFT_STRIDE, "rows"],
        ...[plus("panel", times(times("strip", "deep"), bytesPerWeight)), "deep"],
        ...[plus("sums", times("strip", 4)), plus(results, times("strip", 4)), times(RESULTS_STRIDE, 4), "k"],
      ),
    )}`;
  const block = `
    ${set("wide", least(minus("columns", "n"), PANEL_COLUMNS))}
    ${set("most", op("i32.and", op("i32.div_u", PANEL_BYTES / bytesPerWeight, "wide"), -BAND))}
    (if ${op("i32.eq", "rows", 1)}
      (then ${op("call $one_row", weights(0), WEIGHTS_STRIDE, "wide", DEPTH, "sign", LEFT_ZERO, results, left)})
      (else ${loop("k", DEPTH, "most", panel)}))
    (if ${FINISHER} (then ${op(
      "call_indirect (param i32 i32 i32 i32 i32 i32 i32)",
      ...[FINISHER, RESULTS, "first_row", plus("first_column", "n"), "rows", "wide", RESULTS_STRIDE],
      op("i32.load", op("i32.load", FINISHER)),
    )}))`;
  const unsuitable = [
    op("i32.ge_u", op("i32.load8_u", SWITCH), rank),
    ACCUMULATES,
    op("i32.rem_u", DEPTH, BAND),
    op("i32.rem_u", "columns", STRIP),
    ...[DEPTH, "rows", "columns"].map((size) => op("i32.eqz", size)),
  ];
  const zeroOfColumn = op(
    "i32.load8_u",
    plus(WEIGHT_ZEROS, times(ZERO_PER_COLUMN, plus("first_column", "n"))),
  );
  return `
    (func (export "multiply") ${declare("param", "i32", PARAMETERS)}
      ${declare("local", "i32", "n k strip wide most deep sign panel sums")}
      (if ${unsuitable.reduce((any, reason) => op("i32.or", any, reason))} ${passOn})
      ;; Flipping this bit makes the weights signed. They are symmetric if it is also their zero point.
      ${set("sign", op("select", 0, 128, SIGNED_WEIGHTS))}
      ${loop("n", times(ZERO_PER_COLUMN, "columns"), 1, `(if ${op("i32.ne", zeroOfColumn, "sign")} ${passOn})`)}
      ;; Scratch space lies beyond the top of this thread's stack, and is free again before the finisher runs.
      ${set("panel", op("i32.and", minus("(call $stack_pointer)", PANEL_BYTES), -64))}
      ${set("sums", minus("panel", 4 * PANEL_COLUMNS))}
      ${loop("n", "columns", PANEL_COLUMNS, block)})`;
}
