// Activations times repacked weights, scaled to floats, plus the bias and the residual if there are any.

#include "activations.h"

enum {
  STEPS = 4,     // quads in one turn of a tile's inner loop
  MOST_SUMS = 8, // as many vectors as stay in registers
  COLD_ROWS = 4, // of a listed product, which meet weights that no earlier row has fetched
};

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

// Writes the results of `rows` rows from `m` on, at column `n`. In the last strip, some columns may be padding.
INLINE void finish(const Product *job, Dot dot, const ints sums[][MOST_SUMS], u32 rows, u32 vectors, u32 m, u32 n,
                   int32_t zero) {
  const float *row_scales = job->row_scales + m, *bias = job->bias, *residual = job->residual;
  const u32 columns = job->columns;
  float *y = job->y;
  UNROLL(i, vectors * lane_depth(dot) / 4) {
    const u32 column = n + 4 * i;
    if (column >= columns) return;
    const floats scales = load(job->scales + column);
    const ints of_zeros = wasm_v128_load(job->totals + column) * zero;
    floats four[4];
    UNROLL(r, rows) {
      const ints *row = sums[r];
      const ints whole = dot != WORDS ? row[i]
                                      : LANES(row[2 * i], row[2 * i + 1], 0, 2, 4, 6) +
                                            LANES(row[2 * i], row[2 * i + 1], 1, 3, 5, 7);
      four[r] = (floats)wasm_f32x4_convert_i32x4(whole - of_zeros) * scales * load_all(row_scales + r);
    }
    const u32 place = m * columns + column;
    if (bias) UNROLL(r, rows) four[r] += load(bias + column);
    if (residual) UNROLL(r, rows) four[r] += load(residual + place + r * columns);
    if (column + 4 <= columns) UNROLL(r, rows) store(y + place + r * columns, four[r]);
    else UNROLL(lane, 3) if (column + lane < columns) UNROLL(r, rows) y[place + r * columns + lane] = four[r][lane];
  }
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
// registers. Meanwhile, the strip at `ahead` is fetched.
INLINE void tile(Dot dot, u32 rows, const Product *job, const Activations *x, u32 m, u32 n, const uint8_t *ahead) {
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
      UNROLL(line, STEPS * columns / STRIP) prefetch(ahead + line * CACHE_LINE);
      ahead += STEPS * columns / STRIP * CACHE_LINE;
      from += STEPS * STEP_BYTES;
    } while (from < end);
    finish(job, dot, sums, rows, vectors, m, n + column, dot == PAIRS ? 0 : x->zero);
  }
}

#define TILE(name, dot, rows)                                                                        \
  SEPARATE void name(const Product *job, const Activations *x, u32 m, u32 n, const uint8_t *ahead) { \
    tile(dot, rows, job, x, m, n, ahead);                                                            \
  }
TILE(dense1, GENERAL, 1) TILE(dense2, GENERAL, 2) TILE(dense3, GENERAL, 3) TILE(dense4, GENERAL, 4)
TILE(paired1, PAIRS, 1) TILE(paired2, PAIRS, 2) TILE(paired3, PAIRS, 3) TILE(paired4, PAIRS, 4)

INLINE void tiled_strip(Dot dot, const Product *job, const Activations *x, u32 n, const uint8_t *ahead) {
  for (u32 m = 0; m < job->rows; m += tallest(dot)) {
    const u32 rows = least(job->rows - m, tallest(dot));
    if (rows == 4) (dot == PAIRS ? paired4 : dense4)(job, x, m, n, ahead);
    if (rows == 3) (dot == PAIRS ? paired3 : dense3)(job, x, m, n, ahead);
    if (rows == 2) (dot == PAIRS ? paired2 : dense2)(job, x, m, n, ahead);
    if (rows == 1) (dot == PAIRS ? paired1 : dense1)(job, x, m, n, ahead);
  }
}

// Reads only the weights that meet a listed quad.
SEPARATE void listed_strip(const Product *job, const Activations *x, u32 n) {
  const u32 vectors = STRIP / lane_depth(KERNEL);
  const uint8_t *strip = job->weights + n * job->depth;
  const ints signs = x->signs, ones = x->ones;
  for (u32 m = 0; m < job->rows; m++) {
    const Entry *entry = x->bounds[m], *end = x->bounds[m + 1];
    // A loop of nothing but loads waits for many lines at once.
    if (m < COLD_ROWS)
      for (const Entry *ahead = entry; ahead < end; ahead++) prefetch(strip + ahead->offset);
    ints sums[1][MOST_SUMS] = {}, of_zeros[MOST_SUMS] = {};
    for (; entry < end; entry++) {
      const uint8_t *step = strip + entry->offset;
      const ints bytes = wasm_v128_load32_splat(&entry->quad);
      const ints quad = KERNEL == PAIRS ? bytes : general_activations(bytes);
      UNROLL(i, vectors) {
        // These activations are unsigned, so for PAIRS they change places with the weights, which stay signed.
        const ints weights = load_weights(KERNEL == PAIRS ? BYTES : KERNEL, step, i, signs);
        sums[0][i] = KERNEL == PAIRS ? add_products(PAIRS, sums[0][i], quad, weights, ones)
                                     : add_general_products(sums[0][i], weights, quad);
        // A signed zero is -128, and the columns' totals cannot make up for it, since most quads are left out.
        if (KERNEL == SIGNED) of_zeros[i] = add_general_products(of_zeros[i], weights, signs);
        SETTLE(sums[0][i]);
      }
    }
    UNROLL(i, vectors) sums[0][i] -= of_zeros[i];
    finish(job, KERNEL, sums, 1, vectors, m, n, 0);
  }
}

void product(Product *job, void *scratch) {
  const Activations *x = 0;
  EACH_ITEM(item, job) {
    if (!x) x = prepare(job, scratch);
    const u32 last = least((item + 1) * job->span, job->columns);
    for (u32 n = item * job->span; n < last; n += STRIP) {
      const uint8_t *ahead = job->weights + (n + STRIP < last ? n + STRIP : n) * job->depth;
      if (KERNEL == PAIRS && x->form == PAIRED) tiled_strip(PAIRS, job, x, n, ahead);
      else if (x->form == LISTED) listed_strip(job, x, n);
      else tiled_strip(GENERAL, job, x, n, ahead);
    }
  }
}
