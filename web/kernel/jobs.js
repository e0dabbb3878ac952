// A job is a record of 32-bit words, which JavaScript writes and the threads read: a header, and then its
// own fields. Each thread has a share of it. src/jobs.h says what they mean.

export const HEADER = /** @type {const} */ (["kind", "shares", "scratch_bytes"]);

const PRODUCT = /** @type {const} */ ([
  ...["activations", "rowScales", "zero", "weights", "totals", "scales", "bias", "residual", "y"],
  ...["rows", "depth", "columns", "stream", "span", "wide", "skips"],
]);

export const JOBS = /** @type {const} */ ({
  quantize: [
    ...["x", "gain", "shift", "normed", "epsilon", "activation", "up"],
    ...["activations", "rowScales", "width", "signed", "rotate"],
  ],
  repack: ["tiles", "totals", "hasLowest", "depth", "wide"],
  product: PRODUCT,
  sparseProduct: PRODUCT,
  append: [
    ...["packed", "y", "keys", "values", "last_places", "cosines", "sines"],
    ...["count", "heads", "kv_heads", "size", "room"],
  ],
  attend: [
    ...["queries", "keys", "values", "y", "lengths", "causal", "scale"],
    ...["count", "heads", "kv_heads", "size", "room", "bias", "bias_stride", "bias_width"],
  ],
  best: ["logits", "ids", "sums", "maxima", "vocab"],
});

export const CACHE_LINE = 64;
export const STRIP = 16; // the columns of repacked weights that lie side by side
export const STREAMS = 4; // of weights, which a thread reads at once
export const BLOCK = 64; // of the rotation, and so of a row of activations
export const QUERIES = 8; // of one head, in one item of attention
