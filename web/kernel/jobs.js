// A job is a record of 32-bit words, which JavaScript writes and the threads read: its kind, the next item
// that no thread has taken, the number of items, each thread's scratch space, and then its own fields.
// src/jobs.h says what they mean.

export const HEADER = /** @type {const} */ (["kind", "next", "items", "scratch", "scratch_bytes"]);

export const JOBS = /** @type {const} */ ({
  quantize: [
    ...["x", "gain", "shift", "normed", "epsilon", "activation", "up"],
    ...["activations", "rowScales", "width", "signed", "rotate"],
  ],
  repack: ["tiles", "totals", "hasLowest", "depth", "wide"],
  product: [
    ...["activations", "rowScales", "zero", "weights", "totals", "scales", "bias", "residual", "y"],
    ...["rows", "depth", "columns", "span", "skips"],
  ],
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
export const BLOCK = 64; // of the rotation, and so of a row of activations
export const QUERIES = 8; // of one head, in one item of attention
