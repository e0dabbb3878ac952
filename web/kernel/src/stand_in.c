// Stands in for ONNX Runtime's int8 matrix product, in graphs without our operators: (left - zero) × weights,
// both row by row. The sums are whole numbers, so the results are the same to the last bit.

#include "dot.h"
#include "interleave.h"
#include "jobs.h"
#include "mlas.h"

__attribute__((import_name("stackPointer"))) uintptr_t stack_pointer(void);
// What stood in the table before: a slower kernel, or ONNX Runtime's own.
__attribute__((import_name("fallback"))) void fallback(const Shape *shape, const Data *data, u32 first_row,
                                                       u32 rows, u32 first_column, u32 columns);

enum {
  BAND = 8, // the rows of weights that are read side by side
  PANEL_BYTES = 32768,
  PANEL_COLUMNS = 256,
  DEPTH = GENERAL == WORDS ? 2 : 4, // the rows of weights in one step
  WEIGHT_BYTES = 4 / DEPTH,         // in a panel
  RANK = GENERAL == WORDS ? 2 : 1,
};

// Stand-ins up to this rank are switched off. It is `SWITCH` in ../install.js.
#define SKIPPED_RANKS (*(const volatile uint8_t *)512)

// A step's activations, in every lane.
INLINE ints load_activations(const uint8_t *from) {
  return general_activations(DEPTH == 2 ? wasm_v128_load16_splat(from) : wasm_v128_load32_splat(from));
}

// Reads each weight once, in the order of memory, and leaves minus the zero point's share in `sums`. It either
// lays the weights out in strips at `panel`, or adds their product with `row`, which needs no such copy.
// Gives whether this kernel could take these weights.
INLINE bool sweep(bool packs, const uint8_t *weights, u32 stride, u32 wide, u32 deep, uint8_t sign, uint8_t zero,
                  int32_t *sums, uint8_t *panel, const uint8_t *row) {
  const ints signs = wasm_u8x16_splat(sign), zeros = general_activations(wasm_u8x16_splat(zero));
  ints lowest = {};
  __builtin_memset(sums, 0, wide * sizeof *sums);
  for (u32 k = 0; k < deep; k += BAND) {
    for (u32 n = 0; n < wide; n += STRIP) {
      const uint8_t *from = weights + k * stride + n;
      uint8_t *strip = panel + (n * deep + k * STRIP) * WEIGHT_BYTES;
      ints products[4], shares[4] = {}, rows[4], columns[4];
      UNROLL(i, 4) products[i] = wasm_v128_load(sums + n + 4 * i);
      UNROLL(step, BAND / DEPTH) {
        UNROLL(r, DEPTH) rows[r] = wasm_v128_load(from) ^ signs, from += stride;
        if (GENERAL == SIGNED) UNROLL(r, DEPTH) lowest = wasm_i8x16_min(lowest, rows[r]);
        (DEPTH == 2 ? interleave_two : interleave_four)(rows, columns);
        const ints x = packs ? zeros : load_activations(row + k + step * DEPTH);
        UNROLL(i, 4) {
          if (packs) wasm_v128_store(strip + step * STEP_BYTES + 16 * i, columns[i]);
          else products[i] = add_general_products(products[i], columns[i], x);
          shares[i] = add_general_products(shares[i], columns[i], zeros);
          SETTLE(products[i]);
          SETTLE(shares[i]);
        }
      }
      UNROLL(i, 4) wasm_v128_store(sums + n + 4 * i, products[i] - shares[i]);
    }
  }
  return !has_lowest(lowest);
}

SEPARATE bool pack(const uint8_t *weights, u32 stride, u32 wide, u32 deep, uint8_t sign, uint8_t zero,
                   int32_t *sums, uint8_t *panel) {
  for (u32 k = 0; k < deep; k += 4)
    for (u32 n = 0; n < wide; n += CACHE_LINE) UNROLL(r, 4) prefetch(weights + (k + r) * stride + n);
  return sweep(true, weights, stride, wide, deep, sign, zero, sums, panel, 0);
}

SEPARATE bool one_row(const uint8_t *weights, u32 stride, u32 wide, u32 deep, uint8_t sign, uint8_t zero,
                      int32_t *results, const uint8_t *row) {
  return sweep(false, weights, stride, wide, deep, sign, zero, results, (uint8_t *)results, row);
}

// Rows times one packed strip, two at a time; a last odd row is its own partner. The results start from
// `starts`, and with `continues` also from what they hold.
SEPARATE void many_rows(const uint8_t *left, u32 left_stride, u32 rows, const uint8_t *strip, u32 deep,
                        const int32_t *starts, int32_t *results, u32 stride, bool continues) {
  for (u32 m = 0; m < rows; m += 2) {
    const u32 pair[2] = {m, least(m + 1, rows - 1)};
    const uint8_t *row[2], *from = strip, *end = strip + deep / DEPTH * STEP_BYTES;
    ints sums[2][4], x[2];
    UNROLL(r, 2) {
      row[r] = left + pair[r] * left_stride;
      UNROLL(i, 4) sums[r][i] = wasm_v128_load(starts + 4 * i);
      if (continues) UNROLL(i, 4) sums[r][i] += wasm_v128_load(results + pair[r] * stride + 4 * i);
    }
    do {
      UNROLL(step, 2) {
        UNROLL(r, 2) x[r] = load_activations(row[r] + step * DEPTH);
        UNROLL(i, 4) {
          const ints weights = wasm_v128_load(from + step * STEP_BYTES + 16 * i);
          UNROLL(r, 2) {
            sums[r][i] = add_general_products(sums[r][i], weights, x[r]);
            SETTLE(sums[r][i]);
          }
        }
      }
      UNROLL(r, 2) row[r] += 2 * DEPTH;
      from += 2 * STEP_BYTES;
    } while (from < end);
    UNROLL(r, 2) UNROLL(i, 4) wasm_v128_store(results + pair[r] * stride + 4 * i, sums[r][i]);
  }
}

// Flipping `sign` makes the weights signed. They must be symmetric, which they are if it is their zero point.
INLINE bool suits(const Shape *shape, const Data *data, u32 rows, u32 first_column, u32 columns, uint8_t sign) {
  if (SKIPPED_RANKS >= RANK || shape->accumulates) return false;
  if (!rows || !columns || columns % STRIP || !shape->depth || shape->depth % BAND) return false;
  if (!data->zero_per_column) return data->weight_zeros[0] == sign;
  for (u32 n = first_column; n < first_column + columns; n++)
    if (data->weight_zeros[n] != sign) return false;
  return true;
}

EXPORT("multiply")
void multiply(const Shape *shape, const Data *data, u32 first_row, u32 rows, u32 first_column, u32 columns) {
  const uint8_t sign = shape->signed_weights ? 0 : 128, zero = data->left_zero;
  if (!suits(shape, data, rows, first_column, columns, sign))
    return fallback(shape, data, first_row, rows, first_column, columns);
  // Scratch space lies beyond the top of this thread's stack, and is free again before the finisher runs.
  uint8_t *panel = (uint8_t *)((stack_pointer() - PANEL_BYTES) & -CACHE_LINE);
  int32_t *starts = (int32_t *)panel - PANEL_COLUMNS;
  const u32 depth = shape->depth, stride = data->weights_stride, end = first_column + columns;
  const uint8_t *left = data->left + first_row * data->left_stride;
  for (u32 n = first_column; n < end; n += PANEL_COLUMNS) {
    const u32 wide = least(end - n, PANEL_COLUMNS), most = PANEL_BYTES / WEIGHT_BYTES / wide / BAND * BAND;
    int32_t *results = data->results + first_row * data->results_stride + n;
    if (rows == 1 && !one_row(data->weights + n, stride, wide, depth, sign, zero, results, left))
      return fallback(shape, data, first_row, rows, n, end - n);
    for (u32 k = 0; rows > 1 && k < depth; k += most) {
      const u32 deep = least(depth - k, most);
      if (!pack(data->weights + k * stride + n, stride, wide, deep, sign, zero, starts, panel))
        return fallback(shape, data, first_row, rows, n, end - n);
      for (u32 strip = 0; strip < wide; strip += STRIP)
        many_rows(left + k, data->left_stride, rows, panel + strip * deep * WEIGHT_BYTES, deep, starts + strip,
                  results + strip, data->results_stride, k > 0);
    }
    const Finisher *finisher = data->finisher;
    if (finisher) finisher->methods[0](finisher, data->results, first_row, n, rows, wide, data->results_stride);
  }
}
