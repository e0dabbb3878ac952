// Levels times weights, scaled to floats, plus the residual if there is one. An item is `span` columns.

import { STRIP } from "../jobs.js";
import { job } from "./job.js";
import { sparse } from "./sparse.js";
import {
  advance,
  below,
  during,
  least,
  load,
  loop,
  minus,
  op,
  plus,
  repeat,
  set,
  store,
  times,
  when,
} from "./text.js";
import { tile } from "./tiles.js";

/** @typedef {import("./dialects.js").Dialect} Dialect */

/** @param {Dialect} dialect */
export const product = (dialect) =>
  [repeat(dialect.tallest, (index) => tile(dialect, index + 1)), sparse(dialect), productJob(dialect)].join(
    "\n",
  );

// Past half of the quads, tiles are faster.
const LIST = set(
  "listed",
  below(op("call $list", "levels", "rows", "depth", "scratch"), times("rows", "depth")),
);

const WIDEN =
  loop(
    "k",
    times("rows", "depth"),
    8,
    store(plus("scratch", "k", "k"), op("v128.load8x8_u", plus("levels", "k"))),
  ) + set("levels", "scratch");

const PLACE = times(plus(times("m", "columns"), "n"), 4); // of row `$m` and column `$n` in the results
const SCALING = [
  plus("totals", times("n", 4)),
  plus("scales", times("n", 4)),
  plus("peaks", times("m", 4)),
  plus("y", PLACE),
];

const bound = (/** @type {number} */ index) =>
  op(`i32.load offset=${4 * index}`, plus("scratch", times("m", 4)));
const LISTED_ROWS = loop("m", "rows", 1, op("call $sparse", bound(0), bound(1), "strip", ...SCALING));

/** @param {number} tallest */
function denseRows(tallest) {
  const end = plus("strip", times("depth", STRIP));
  const ahead = op("select", end, "strip", below(plus("n", STRIP), "last"));
  const callTile = (/** @type {number} */ rows) =>
    op(
      `call $tile${rows}`,
      ...[plus("levels", times("m", "row_bytes")), "row_bytes", "strip", end, ahead],
      ...[...SCALING, times("columns", 4), op("i32x4.splat", "zero")],
    );
  return `
    ${set("m", 0)}
    ${during(below(plus("m", tallest - 1), "rows"), callTile(tallest) + advance("m", tallest))}
    ${repeat(tallest - 1, (index) => when(op("i32.eq", minus("rows", "m"), index + 1), callTile(index + 1)))}`;
}

const ADD_RESIDUAL = loop(
  "m",
  "rows",
  1,
  set("k", PLACE) +
    repeat(STRIP / 4, (i) =>
      store(
        plus("y", "k"),
        op("f32x4.add", load(plus("y", "k"), 16 * i), load(plus("residual", "k"), 16 * i)),
        16 * i,
      ),
    ),
);

/** With its first item, each thread lists or widens the levels into its own scratch space. @param {Dialect} dialect */
function productJob({ depth, tallest }) {
  const prepare = `
    ${set("row_bytes", times("depth", 4 / depth))}
    ${when("skips", LIST)}
    ${depth === 2 ? when("listed", "", WIDEN) : ""}`;
  return job(
    "product",
    { ints: "n m k last strip row_bytes listed" },
    `${when("row_bytes", "", prepare)}
     ${set("n", times("item", "span"))} ${set("last", least(plus("n", "span"), "columns"))}
     ${during(
       below("n", "last"),
       `${set("strip", plus("weights", times("n", "depth")))}
        ${when("listed", LISTED_ROWS, denseRows(tallest))}
        ${when("residual", ADD_RESIDUAL)}
        ${advance("n", STRIP)}`,
     )}`,
  );
}
