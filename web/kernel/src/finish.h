// A product's whole sums become floats, plus the bias and the residual if there are any.
#pragma once

#include "jobs.h"

enum { MOST_SUMS = 8 }; // as many vectors as stay in registers

// Writes the results of `rows` rows from `m` on, at column `n`. In the last strip, some columns may be padding.
// A vector of sums holds 4 columns, or 2 columns in two lanes each.
INLINE void finish(const Product *job, const ints sums[][MOST_SUMS], u32 per_vector, u32 rows, u32 vectors, u32 m,
                   u32 n, int32_t zero) {
  const float *row_scales = job->row_scales + m, *bias = job->bias, *residual = job->residual;
  const u32 columns = job->columns;
  float *y = job->y;
  UNROLL(i, vectors * per_vector / 4) {
    const u32 column = n + 4 * i;
    if (column >= columns) return;
    const floats scales = load(job->scales + column);
    const ints of_zeros = zero ? wasm_v128_load(job->totals + column) * zero : (ints){};
    floats four[4];
    UNROLL(r, rows) {
      const ints *row = sums[r];
      const ints whole = per_vector == 4 ? row[i]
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
