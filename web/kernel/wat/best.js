// The best token of a row of logits, its logit, and the sum of exp(logit - best). An item is a row.

import { job } from "./job.js";
import { advance, during, load, minus, op, over, plus, set, times } from "./text.js";

const isLess = op("f32.lt", op("f32.load", "at"), op("f32x4.extract_lane 0", "maximum"));
const areLess = op("i32x4.all_true", op("f32x4.lt", load("at"), "maximum"));

export const best = job(
  "best",
  { ints: "row at", vectors: "maximum" },
  `${set("row", plus("logits", times(times("item", "vocab"), 4)))}
   ${set("maximum", op("call $maximum", "row", "vocab"))}
   ${set("at", "row")}
   ${during(areLess, advance("at", 16))}
   ${during(isLess, advance("at", 4))}
   ${op("i64.store", plus("ids", times("item", 8)), op("i64.extend_i32_u", over(minus("at", "row"), 4)))}
   ${op("v128.store32_lane 0", plus("maxima", times("item", 4)), "maximum")}
   ${op("v128.store32_lane 0", plus("sums", times("item", 4)), op("call $sum_weights", "row", "vocab", "maximum"))}`,
);
