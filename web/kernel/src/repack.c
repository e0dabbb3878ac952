// Weights are repacked once, into strips that a product reads in one stream. In its own memory, a tile of
// unsigned [depth, wide] becomes signed [wide / 16, depth / 4, 16, 4].

#include "interleave.h"
#include "jobs.h"

void repack(Repack *job, Share *share) {
  const u32 depth = job->depth, wide = job->wide;
  uint8_t *copy = share->scratch;
  EACH_ITEM(tile, share) {
    uint8_t *to = job->tiles + tile * depth * wide;
    ints lowest = {};
    for (u32 k = 0; k < depth * wide; k += 16) {
      const ints weights = wasm_v128_load(to + k) ^ wasm_u8x16_const_splat(128);
      wasm_v128_store(copy + k, weights);
      lowest = wasm_i8x16_min(lowest, weights);
    }
    if (has_lowest(lowest)) *job->has_lowest = true;
    for (u32 n = 0; n < wide; n += STRIP) {
      ints totals[4] = {}, rows[4], columns[4];
      for (u32 k = 0; k < depth; k += 4, to += STEP_BYTES) {
        UNROLL(row, 4) rows[row] = wasm_v128_load(copy + (k + row) * wide + n);
        interleave_four(rows, columns);
        UNROLL(i, 4) {
          wasm_v128_store(to + 16 * i, columns[i]);
          totals[i] += wasm_i32x4_extadd_pairwise_i16x8(wasm_i16x8_extadd_pairwise_i8x16(columns[i]));
        }
      }
      UNROLL(i, 4) wasm_v128_store(job->totals + tile * wide + n + 4 * i, totals[i]);
    }
  }
}
