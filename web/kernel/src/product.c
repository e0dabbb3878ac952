// Activations times repacked weights.

#include "activations.h"
#include "finish.h"

enum { STEPS = 4 }; // quads in one turn of a tile's inner loop

// The most rows of activations that meet the weights at once.
INLINE u32 tallest(Dot dot) { return dot == BYTES || dot == SIGNED ? 2 : 4; }

// The `index`th vector of weights from `step` on. It holds a quad of each of 4 columns, or of 2 for WORDS.
INLINE ints load_weights(Dot dot, const uint8_t *step, u32 index, ints signs) {
  if (dot == WORDS) return wasm_i16x8_load8x8(step + 8 * index);
  return dot == PAIRS ? wasm_v128_load(step + 16 * index) ^ signs : wasm_v128_load(step + 16 * index);
}

// A row's `index`th quad, once for each such column.
INLINE ints load_quad(Dot dot, const uint8_t *row, u32 index) {
  return dot == WORDS ? wasm_v128_load64_splat(row + 8 * index) : wasm_v128_load32_splat(row + 4 * index);
}

// A row's sums start with the activations that were taken out of their pairs.
INLINE void start_pairs(const Activations *x, u32 m, const uint8_t *weights, ints sums[], u32 vectors) {
  const ints signs = x->signs, ones = x->ones;
  UNROLL(i, vectors) sums[i] = wasm_v128_load32_splat(x->starts + m);
  for (const Entry *entry = x->bounds[m], *end = x->bounds[m + 1]; entry < end; entry++) {
    const ints quad = wasm_v128_load32_splat(&entry->quad);
    UNROLL(i, vectors)
      sums[i] = add_products(PAIRS, sums[i], load_weights(PAIRS, weights + entry->offset, i, signs), quad, ones);
  }
}

// `rows` rows from `m` on times the strip at column `n`, some of its columns at a time, with the sums in
// registers. Unless `stride` is 0, it fetches as many bytes as it reads, from `ahead` on in each stream.
INLINE void tile(Dot dot, u32 rows, const Product *job, const Activations *x, u32 m, u32 n, const uint8_t *ahead,
                 u32 stride) {
  const u32 vectors = least(STRIP / lane_depth(dot), rows == 3 ? 2 : MOST_SUMS / rows);
  const u32 columns = vectors * lane_depth(dot);
  const ints signs = x->signs, ones = x->ones;
  const uint8_t *strip = job->weights + n * job->depth, *end = strip + STRIP * job->depth;
#pragma clang loop unroll(disable)
  for (u32 column = 0; column < STRIP; column += columns) {
    const uint8_t *from = strip + 4 * column, *row[4];
    ints sums[4][MOST_SUMS] = {}, weights[MOST_SUMS], quads[4];
    UNROLL(r, rows) {
      row[r] = x->rows + (m + r) * x->row_bytes;
      if (dot == PAIRS) start_pairs(x, m + r, from, sums[r], vectors);
    }
    do {
      UNROLL(step, STEPS) {
        // Only the shorter side is held in registers. The other is loaded where it is first used.
        const bool tall = rows > vectors;
        if (tall) UNROLL(i, vectors) weights[i] = load_weights(dot, from + step * STEP_BYTES, i, signs);
        else UNROLL(r, rows) quads[r] = load_quad(dot, row[r], step);
        UNROLL(outer, tall ? rows : vectors) {
          if (tall) quads[outer] = load_quad(dot, row[outer], step);
          else weights[outer] = load_weights(dot, from + step * STEP_BYTES, outer, signs);
          UNROLL(inner, tall ? vectors : rows) {
            const u32 r = tall ? outer : inner, i = tall ? inner : outer;
            sums[r][i] = add_products(dot, sums[r][i], weights[i], quads[r], ones);
            SETTLE(sums[r][i]);
          }
        }
      }
      UNROLL(r, rows) row[r] += STEPS * 16 / lane_depth(dot);
      if (stride) {
        UNROLL(stream, STREAMS) prefetch(ahead + stream * stride);
        ahead += 4 * STEPS * columns / STREAMS;
      }
      from += STEPS * STEP_BYTES;
    } while (from < end);
    finish(job, sums, lane_depth(dot), rows, vectors, m, n + column, dot == PAIRS ? 0 : x->zero);
  }
}

#define TILE(name, dot, rows)                                                                                    \
  SEPARATE void name(const Product *job, const Activations *x, u32 m, u32 n, const uint8_t *ahead, u32 stride) { \
    tile(dot, rows, job, x, m, n, ahead, stride);                                                                \
  }
TILE(dense1, GENERAL, 1) TILE(dense2, GENERAL, 2) TILE(dense3, GENERAL, 3) TILE(dense4, GENERAL, 4)
TILE(paired1, PAIRS, 1) TILE(paired2, PAIRS, 2) TILE(paired3, PAIRS, 3) TILE(paired4, PAIRS, 4)

INLINE void strip(Dot dot, const Product *job, const Activations *x, u32 n, const uint8_t *ahead, u32 stride) {
  for (u32 m = 0; m < job->rows; m += tallest(dot), stride = 0) {
    const u32 rows = least(job->rows - m, tallest(dot));
    if (rows == 4) (dot == PAIRS ? paired4 : dense4)(job, x, m, n, ahead, stride);
    if (rows == 3) (dot == PAIRS ? paired3 : dense3)(job, x, m, n, ahead, stride);
    if (rows == 2) (dot == PAIRS ? paired2 : dense2)(job, x, m, n, ahead, stride);
    if (rows == 1) (dot == PAIRS ? paired1 : dense1)(job, x, m, n, ahead, stride);
  }
}

// The strip at column `first` of each stream. Each fetches a part of all the streams' next strips.
INLINE void strips(const Product *job, const Activations *x, u32 first) {
  const bool all_go_on = first + STRIP + (STREAMS - 1) * job->stream < job->columns;
  const u32 stride = all_go_on ? job->stream * job->depth : 0;
  const uint8_t *ahead = job->weights + (first + STRIP) * job->depth;
  for (u32 n = first; n < job->columns; n += job->stream, ahead += STRIP / STREAMS * job->depth) {
    if (KERNEL == PAIRS && x->is_paired) strip(PAIRS, job, x, n, ahead, stride);
    else strip(GENERAL, job, x, n, ahead, stride);
  }
}

void product(Product *job, Share *share) {
  const Activations *x = 0;
  EACH_ITEM(item, share) {
    if (!x) x = prepare(job, share->scratch);
    const u32 last = least((item + 1) * job->span, job->stream);
    for (u32 n = item * job->span; n < last; n += STRIP) strips(job, x, n);
  }
}
