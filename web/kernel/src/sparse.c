// A product after a ReLU, which leaves mostly zeros. It reads only the weights that meet the other activations,
// so they stay as they are stored: unsigned, in tiles of [depth, wide].

#include "finish.h"
#include "interleave.h"

// Two activations of one row, and where their weights are in a tile.
typedef struct {
  u32 offsets[2];
  uint16_t activations[2];
} Couple;

typedef struct {
  const Couple *first, *end;
  int32_t start; // of its sums, since the weights are 128 too large
} Row;

_Static_assert(sizeof(Couple) == 12 && sizeof(Row) == 12, "operators/int8.js reserves room for them");

SEPARATE void list_rows(const Product *job, Row *rows) {
  const u32 depth = job->depth, wide = job->wide, unskipped = job->skips_zeros ? 0 : 0xffff;
  Couple *couples = (Couple *)(rows + job->rows);
  for (u32 m = 0; m < job->rows; m++) {
    const uint8_t *bytes = job->activations + m * depth;
    u32 count = 0, total = 0;
    for (u32 block = 0; block < depth; block += BLOCK) {
      uint64_t listed = 0;
      UNROLL(i, BLOCK / 16) {
        const u32 zeros = wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(bytes + block + 16 * i), (ints){}));
        listed |= (uint64_t)((zeros ^ 0xffff) | unskipped) << 16 * i;
      }
      for (; listed; listed &= listed - 1, count++) {
        const u32 k = block + __builtin_ctzll(listed);
        couples[count / 2].offsets[count % 2] = k * wide;
        total += couples[count / 2].activations[count % 2] = bytes[k];
      }
    }
    if (count % 2) couples[count / 2].offsets[1] = couples[count / 2].activations[1] = 0;
    rows[m].first = couples, rows[m].end = couples += (count + 1) / 2, rows[m].start = -128 * total;
  }
}

SEPARATE void sparse_strip(const Product *job, const Row *row, u32 m, u32 n) {
  const uint8_t *strip = job->weights + (n - n % job->wide) * job->depth + n % job->wide;
  ints sums[1][MOST_SUMS];
  UNROLL(i, 4) sums[0][i] = wasm_v128_load32_splat(&row->start);
  for (const Couple *couple = row->first, *end = row->end; couple < end; couple++) {
    const ints one = wasm_v128_load(strip + couple->offsets[0]), other = wasm_v128_load(strip + couple->offsets[1]);
    const ints activations = wasm_v128_load32_splat(couple->activations);
    UNROLL(half, 2) {
      ints bytes = half ? high_bytes(one, other) : low_bytes(one, other);
      SETTLE(bytes);
      sums[0][2 * half] += wasm_i32x4_dot_i16x8(wasm_u16x8_extend_low_u8x16(bytes), activations);
      sums[0][2 * half + 1] += wasm_i32x4_dot_i16x8(wasm_u16x8_extend_high_u8x16(bytes), activations);
    }
  }
  finish(job, sums, 4, 1, 4, m, n, 0);
}

void sparse_product(Product *job, Share *share) {
  Row *rows = 0;
  EACH_ITEM(item, share) {
    if (!rows) list_rows(job, rows = share->scratch);
    const u32 last = least((item + 1) * job->span, job->columns);
    for (u32 m = 0; m < job->rows; m++)
      for (u32 n = item * job->span; n < last; n += STRIP) sparse_strip(job, rows + m, m, n);
  }
}
