// A ReLU leaves mostly zeros. So each row's other quads are listed, and only their weights are read.

import { STRIP } from "../jobs.js";
import { STEP_BYTES } from "./repack.js";
import {
  advance,
  below,
  during,
  func,
  loop,
  minus,
  numbered,
  op,
  plus,
  repeat,
  set,
  splat,
  times,
  value,
} from "./text.js";
import { finish } from "./tiles.js";

export const ENTRY_BYTES = 8; // where a quad's weights are in a strip, and the quad

// Writes where each row's list starts and where the last ends, and then the lists. Gives the bytes in them.
// Every quad is written, and a zero is overwritten, because a branch here would often be mispredicted.
const LIST = func(
  "list",
  { params: "activations rows depth bounds", result: "i32", ints: "m k quad first at" },
  `${set("first", plus("bounds", times("rows", 4), 4))} ${set("at", "first")}
   ${op("i32.store", "bounds", "at")}
   ${loop(
     "m",
     "rows",
     1,
     `${loop(
       "k",
       "depth",
       4,
       `${set("quad", op("i32.load", plus("activations", "k")))}
        ${op("i32.store", "at", times("k", STRIP))} ${op("i32.store offset=4", "at", "quad")}
        ${advance("at", times(op("i32.ne", "quad", 0), ENTRY_BYTES))}`,
     )}
     ${advance("activations", "depth")}
     ${op("i32.store offset=4", plus("bounds", times("m", 4)), "at")}`,
   )}
   ${minus("at", "first")}`,
);

/** `$list`, and `$sparse`, which multiplies one listed row by one strip. @param {import("./dialects.js").Dialect} dialect */
export function sparse({ depth, quads, spread, add }) {
  const vectors = STRIP / depth;
  const meet = (/** @type {number} */ i) =>
    set(`s${i}`, add(value(`s${i}`), quads(value("from"), (i * STEP_BYTES) / vectors), value("x")));
  return (
    LIST +
    func(
      "sparse",
      {
        params: "at end weights totals scales rowScales y",
        ints: "from n y_bytes",
        vectors: `x zero ${numbered("s", vectors)}`,
      },
      `${during(
        below("at", "end"),
        `${set("from", plus("weights", op("i32.load", "at")))} ${set("x", spread(splat("at", 4)))}
         ${repeat(vectors, meet)} ${advance("at", ENTRY_BYTES)}`,
      )}
      ${finish(depth, 1, vectors)}`,
    )
  );
}
