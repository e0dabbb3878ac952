// Activations times weights, scaled to floats, plus the residual if there is one. An item is `span` columns.

import { STRIP } from "../jobs.js";
import { job } from "./job.js";
import { BY_PAIRS, PAIR_CONSTANTS, PAIR_TILE, SPLIT } from "./pairs.js";
import { sparse } from "./sparse.js";
import {
  ZEROS,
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
import { TILE, tile } from "./tiles.js";

/** @typedef {import("./dialects.js").Dialect} Dialect */

/** @param {Dialect} dialect @param {import("./tiles.js").Kind} kind */
const tiles = (dialect, kind) => repeat(dialect.tallest, (index) => tile(dialect, kind, index + 1));

/** @param {Dialect} dialect */
export const product = (dialect) => `
  ${tiles(dialect, TILE)} ${sparse(dialect)} ${productJob(dialect)}
  ${dialect.pairs ? SPLIT + tiles(BY_PAIRS, PAIR_TILE) : ""}`;

// Past half of the quads, tiles are faster.
const LIST = set(
  "listed",
  below(op("call $list", "activations", "rows", "depth", "scratch"), times("rows", "depth")),
);

const WIDEN =
  loop(
    "k",
    times("rows", "depth"),
    8,
    store(plus("scratch", "k", "k"), op("v128.load8x8_u", plus("activations", "k"))),
  ) + set("activations", "scratch");

const SPLIT_PAIRS = `
  ${set("taken", plus("scratch", times("rows", "depth")))}
  ${set("starts", plus("taken", times("rows", "depth")))}
  ${set("bounds", plus("starts", times("rows", 4)))}
  ${op("call $split", "activations", "rows", "depth", "scratch", "taken", "starts")}
  ${op("drop", op("call $list", "taken", "rows", "depth", "bounds"))}
  ${set("activations", "scratch")} ${set("row_bytes", "depth")}`;

const PLACE = times(plus(times("m", "columns"), "n"), 4); // of row `$m` and column `$n` in the results
const SCALING = [
  plus("totals", times("n", 4)),
  plus("scales", times("n", 4)),
  plus("rowScales", times("m", 4)),
  plus("y", PLACE),
];

const bound = (/** @type {number} */ index) =>
  op(`i32.load offset=${4 * index}`, plus("scratch", times("m", 4)));
const LISTED_ROWS = loop("m", "rows", 1, op("call $sparse", bound(0), bound(1), "strip", ...SCALING));

/** @param {Dialect} dialect @param {import("./tiles.js").Kind} kind @param {string[]} last operands */
function denseRows({ tallest }, { name }, ...last) {
  const end = plus("strip", times("depth", STRIP));
  const ahead = op("select", end, "strip", below(plus("n", STRIP), "last"));
  const callTile = (/** @type {number} */ rows) =>
    op(
      `call $${name}${rows}`,
      ...[plus("activations", times("m", "row_bytes")), "row_bytes", "strip", end, ahead],
      ...[...SCALING, times("columns", 4), ...last],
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

const ofRow = (/** @type {string} */ words) => plus(words, times("m", 4));
const PAIRED_ROWS = denseRows(
  BY_PAIRS,
  PAIR_TILE,
  ofRow("starts"),
  ofRow("bounds"),
  ZEROS,
  ...PAIR_CONSTANTS,
);

/**
 * With its first item, each thread lists, widens or splits the activations into its own scratch space.
 * @param {Dialect} dialect
 */
function productJob(dialect) {
  const { depth, pairs } = dialect;
  /** Only activations that centre on 128 go by pairs. @param {string} paired @param {string} plain */
  const choose = (paired, plain) => (pairs ? when(op("i32.eq", "zero", 128), paired, plain) : plain);
  const plainRows = when("listed", LISTED_ROWS, denseRows(dialect, TILE, op("i32x4.splat", "zero")));
  const prepare = `
    ${set("row_bytes", times("depth", 4 / depth))}
    ${when("skips", LIST)}
    ${depth === 2 ? when("listed", "", WIDEN) : ""}`;
  return job(
    "product",
    { ints: "n m k last strip row_bytes listed taken starts bounds" },
    `${when("row_bytes", "", choose(SPLIT_PAIRS, prepare))}
     ${set("n", times("item", "span"))} ${set("last", least(plus("n", "span"), "columns"))}
     ${during(
       below("n", "last"),
       `${set("strip", plus("weights", times("n", "depth")))}
        ${choose(PAIRED_ROWS, plainRows)}
        ${when("residual", ADD_RESIDUAL)}
        ${advance("n", STRIP)}`,
     )}`,
  );
}
