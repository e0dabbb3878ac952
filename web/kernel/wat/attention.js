// Attention over keys and values of [rows, kv_heads, room, size], of which each row uses only its own length.

import { QUERIES } from "../jobs.js";
import { job } from "./job.js";
import {
  ZEROS,
  advance,
  below,
  during,
  floats,
  func,
  least,
  load,
  loop,
  minus,
  modulo,
  numbered,
  op,
  over,
  plus,
  repeat,
  set,
  shuffle,
  splat,
  store,
  times,
  when,
} from "./text.js";

/** Never fused, so that every processor gives the same bits. @param {string} sum @param {string} one @param {string} other */
const multiplyAdd = (sum, one, other) => op("f32x4.add", sum, op("f32x4.mul", one, other));

/** Adds up the lanes of each of four vectors, into the first. @param {string[]} sums */
function addLanes([a, b, c, d]) {
  const pair = (/** @type {string} */ one, /** @type {string} */ other) =>
    set(one, op("f32x4.add", shuffle([0, 4, 1, 5], one, other), shuffle([2, 6, 3, 7], one, other)));
  return (
    pair(a, b) +
    pair(c, d) +
    set(a, op("f32x4.add", shuffle([0, 1, 4, 5], a, c), shuffle([2, 3, 6, 7], a, c)))
  );
}

/**
 * `$score1` and `$score2` meet that many queries with four keys at a time. Scores past `$length`, and the bias
 * that is read for them, are never used.
 * @param {number} queries
 */
function score(queries) {
  const sums = (/** @type {number} */ query) => [0, 1, 2, 3].map((key) => `s${4 * query + key}`);
  const step = (/** @type {number} */ index) => `
    ${repeat(queries, (query) => set(`q${query}`, load(`query${query}`, 16 * index)))}
    ${repeat(4, (key) => set("x", load(`key${key}`, 16 * index)) + repeat(queries, (query) => set(sums(query)[key], multiplyAdd(sums(query)[key], "x", `q${query}`))))}`;
  const finish = (/** @type {number} */ query) => {
    const [sum] = sums(query);
    return `
      ${addLanes(sums(query))}
      ${set(sum, op("f32x4.mul", sum, op("i32x4.splat", "scale")))}
      ${when("bias", set(sum, op("f32x4.add", sum, load(plus("bias", times(query, "bias_bytes"), times("n", 4))))))}
      ${store(plus("scores", times(query, "scores_bytes"), times("n", 4)), sum)}`;
  };
  return func(
    `score${queries}`,
    {
      params: "queries query_bytes keys length head_bytes scale bias bias_bytes scores scores_bytes",
      ints: `n k query0 query1 ${numbered("key", 4)}`,
      vectors: `x q0 q1 ${numbered("s", 4 * queries)}`,
    },
    loop(
      "n",
      "length",
      4,
      `${repeat(queries, (query) => set(`query${query}`, plus("queries", times(query, "query_bytes"))))}
       ${repeat(4, (key) => set(`key${key}`, plus("keys", times(least(plus("n", key), minus("length", 1)), "head_bytes"))))}
       ${repeat(4 * queries, (i) => set(`s${i}`, ZEROS))}
       ${loop(
         "k",
         "head_bytes",
         64,
         repeat(4, step) +
           repeat(queries, (query) => advance(`query${query}`, 64)) +
           repeat(4, (key) => advance(`key${key}`, 64)),
       )}
       ${repeat(queries, finish)}`,
    ),
  );
}

/** `$mix1` and `$mix2` average the values for that many queries, 16 floats at a time. @param {number} queries */
function mix(queries) {
  /** @param {(sum: string, query: number, vector: number) => string} body */
  const eachSum = (body) => repeat(4, (i) => repeat(queries, (query) => body(`s${4 * query + i}`, query, i)));
  return func(
    `mix${queries}`,
    {
      params: "scores scores_bytes values length head_bytes y y_bytes",
      vectorParams: numbered("share", queries),
      ints: "n k from weight0 weight1",
      vectors: `x p0 p1 ${numbered("s", 4 * queries)}`,
    },
    loop(
      "k",
      "head_bytes",
      64,
      `${eachSum((sum) => set(sum, ZEROS))}
       ${set("from", plus("values", "k"))}
       ${repeat(queries, (query) => set(`weight${query}`, plus("scores", times(query, "scores_bytes"))))}
       ${loop(
         "n",
         "length",
         1,
         `${repeat(queries, (query) => set(`p${query}`, splat(`weight${query}`)) + advance(`weight${query}`, 4))}
          ${eachSum((sum, query, i) => (query ? "" : set("x", load("from", 16 * i))) + set(sum, multiplyAdd(sum, "x", `p${query}`)))}
          ${advance("from", "head_bytes")}`,
       )}
       ${eachSum((sum, query, i) => store(plus("y", times(query, "y_bytes"), "k"), op("f32x4.mul", sum, `share${query}`), 16 * i))}`,
    ),
  );
}

/** Attention for the next one or two queries, from `$m` on. @param {number} queries */
function attendWith(queries) {
  const scores = (/** @type {number} */ query) => plus("scratch", times(query, "scores_bytes"));
  const weigh = (/** @type {number} */ query) => {
    const seen = minus("length", times("causal", queries - 1 - query));
    const sum = op("call $make_weights", scores(query), seen, op("call $maximum", scores(query), seen));
    return set(`share${query}`, op("f32x4.div", floats(1), sum));
  };
  const bias = plus(
    "bias",
    times("row", "bias_row_bytes"),
    times(plus(times("head", "count"), "m"), "bias_bytes"),
  );
  return `
    ${set("place", plus(times(plus(times("row", "count"), "m"), "token_bytes"), times("head", "head_bytes")))}
    ${set("length", plus(op("i32.load", plus("lengths", times("row", 4))), times("causal", minus(plus("m", queries + 1), "count"))))}
    ${op(
      `call $score${queries}`,
      ...[plus("queries", "place"), "token_bytes", plus("keys", "cache"), "length", "head_bytes", "scale"],
      ...[op("select", bias, 0, "bias"), "bias_bytes", "scratch", "scores_bytes"],
    )}
    ${repeat(queries, weigh)}
    ${queries > 1 ? when("causal", op("i32.store", plus("scratch", times(minus("length", 1), 4)), 0)) : ""}
    ${op(
      `call $mix${queries}`,
      ...[
        "scratch",
        "scores_bytes",
        plus("values", "cache"),
        "length",
        "head_bytes",
        plus("y", "place"),
        "token_bytes",
      ],
      ...numbered("share", queries).split("\n"),
    )}
    ${advance("m", queries)}`;
}

// A step finds the cache in main memory. Loads that nothing waits for fetch many lines of it at once.
const TOUCH = loop(
  "line",
  times(op("i32.load", plus("lengths", times("row", 4))), "head_bytes"),
  64,
  ["keys", "values"].map((side) => op("drop", op("i32.load", plus(side, "cache", "line")))).join("\n"),
);

// An item is some queries of one head. With `causal`, `lengths` holds the place of each row's last query.
// `y` may be `queries`. The scratch space holds the scores of two queries.
const ATTEND = job(
  "attend",
  {
    ints: "blocks row head m end length place line cache head_bytes token_bytes bias_bytes scores_bytes",
    vectors: "share0 share1",
  },
  `${set("head_bytes", times("size", 4))} ${set("token_bytes", times("heads", "head_bytes"))}
   ${set("bias_bytes", times("bias_width", 4))} ${set("scores_bytes", over("scratch_bytes", 2))}
   ${set("blocks", over(plus("count", QUERIES - 1), QUERIES))}
   ${set("m", times(modulo("item", "blocks"), QUERIES))} ${set("end", least(plus("m", QUERIES), "count"))}
   ${set("head", modulo(over("item", "blocks"), "heads"))} ${set("row", over(over("item", "blocks"), "heads"))}
   ${set("cache", times(plus(times("row", "kv_heads"), over(times("head", "kv_heads"), "heads")), times("room", "head_bytes")))}
   ${when(below("count", 3), TOUCH)}
   ${during(below(plus("m", 1), "end"), attendWith(2))}
   ${when(below("m", "end"), attendWith(1))}`,
);

const turn = (/** @type {string} */ instruction, /** @type {string} */ one, /** @type {string} */ other) =>
  op(
    instruction,
    op("f32x4.mul", one, load(plus("cosines", "angle"))),
    op("f32x4.mul", other, load(plus("sines", "angle"))),
  );

/** Copies the next heads of `$from`. @param {string} heads @param {string} to @param {string} step @param {boolean} turns */
const copyHeads = (heads, to, step, turns) =>
  loop(
    "head",
    heads,
    1,
    `${set("at", plus(to, times("head", step)))}
     ${loop(
       "k",
       "half_bytes",
       16,
       `${set("low", load(plus("from", "k")))} ${set("high", load(plus("from", "half_bytes", "k")))}
        ${set("angle", plus(times("position", "half_bytes"), "k"))}
        ${when(
          turns ? "cosines" : 0,
          store(plus("at", "k"), turn("f32x4.sub", "low", "high")) +
            store(plus("at", "half_bytes", "k"), turn("f32x4.add", "high", "low")),
          store(plus("at", "k"), "low") + store(plus("at", "half_bytes", "k"), "high"),
        )}`,
     )}
     ${advance("from", "head_bytes")}`,
  );

// An item is a token. Its queries go to `y`, and its keys and values into the cache, with rotary positions if any.
const APPEND = job(
  "append",
  { ints: "row position head k from at angle cache head_bytes half_bytes", vectors: "low high" },
  `${set("head_bytes", times("size", 4))} ${set("half_bytes", times("size", 2))}
   ${set("row", over("item", "count"))}
   ${set("position", minus(plus(op("i32.load", plus("last_places", times("row", 4))), 1, modulo("item", "count")), "count"))}
   ${set("from", plus("packed", times(times("item", plus("heads", "kv_heads", "kv_heads")), "head_bytes")))}
   ${set("cache", times(plus(times(times("row", "kv_heads"), "room"), "position"), "head_bytes"))}
   ${copyHeads("heads", plus("y", times(times("item", "heads"), "head_bytes")), "head_bytes", true)}
   ${copyHeads("kv_heads", plus("keys", "cache"), times("room", "head_bytes"), true)}
   ${copyHeads("kv_heads", plus("values", "cache"), times("room", "head_bytes"), false)}`,
);

export const attention = [APPEND, ATTEND, score(1), score(2), mix(1), mix(2)].join("\n");
