// A product's activations, as each thread prepares them in its own scratch space.
#pragma once

#include "dot.h"
#include "jobs.h"

// A quad that is not zero, and where its weights are in a strip.
typedef struct {
  u32 offset, quad;
} Entry;

typedef struct {
  ints signs, ones; // A browser keeps what it has loaded in a register, but makes a constant anew for each use.
  bool is_paired;
  const uint8_t *rows;
  u32 row_bytes;
  int32_t zero;          // the number in `rows` that means 0
  const Entry **bounds;  // if paired: where each row's entries start, and where the last row's end
  const int32_t *starts; // if paired: what each row's sums start from
} Activations;

_Static_assert(sizeof(Activations) <= CACHE_LINE, "operators/int8.js reserves one line for it");

// A pair of products cannot saturate while the sum of its signed activations is within 128. Rotated activations
// are bell-shaped, so about one pair in sixty is not. Its second activation is taken out and listed.
INLINE void split_pairs(const Product *job, Activations *prepared, uint8_t *kept) {
  const u32 rows = job->rows, depth = job->depth;
  const uint8_t *from = job->activations;
  int32_t *starts = (int32_t *)(kept + rows * depth);
  const Entry **bounds = (const Entry **)(starts + rows);
  Entry *next = (Entry *)(bounds + rows + 1);
  prepared->is_paired = true, prepared->rows = kept, prepared->row_bytes = depth;
  prepared->starts = starts, prepared->bounds = bounds, bounds[0] = next;
  for (u32 m = 0; m < rows; m++, from += depth, kept += depth) {
    ints total = {};
    for (u32 k = 0; k < depth; k += 16) {
      const ints x = wasm_v128_load(from + k) ^ sign_bits();
      const ints pairs = wasm_i16x8_extadd_pairwise_i8x16(x);
      const ints too_large = wasm_i16x8_gt(wasm_i16x8_abs(pairs), wasm_i16x8_const_splat(128));
      const ints out = x & wasm_i16x8_shl(too_large, 8);
      wasm_v128_store(kept + k, x ^ out);
      total += wasm_i32x4_extadd_pairwise_i16x8(pairs);
      // A zero is written and then overwritten, because a branch for each would often be mispredicted.
      if (wasm_v128_any_true(out)) UNROLL(i, 4) *next = (Entry){(k + 4 * i) * STRIP, out[i]}, next += out[i] != 0;
    }
    starts[m] = -128 * (total[0] + total[1] + total[2] + total[3]); // the weights will be 128 too large
    bounds[m + 1] = next;
  }
}

INLINE void prepare_dense(const Product *job, Activations *prepared, uint8_t *room) {
  const u32 count = job->rows * job->depth;
  const uint8_t *from = job->activations;
  prepared->is_paired = false;
  prepared->rows = GENERAL == BYTES ? from : room;
  prepared->row_bytes = GENERAL == WORDS ? 2 * job->depth : job->depth;
  prepared->zero = GENERAL == SIGNED ? job->zero - 128 : job->zero;
  if (GENERAL == WORDS)
    for (u32 k = 0; k < count; k += 8) wasm_v128_store(room + 2 * k, wasm_u16x8_load8x8(from + k));
  if (GENERAL == SIGNED)
    for (u32 k = 0; k < count; k += 16) wasm_v128_store(room + k, wasm_v128_load(from + k) ^ sign_bits());
}

// The bytes of scratch space that an activation takes.
EXPORT("scratchPerActivation") u32 scratch_per_activation(void) {
  return KERNEL == PAIRS ? 3 : KERNEL == WORDS ? 2 : KERNEL == SIGNED ? 1 : 0;
}

SEPARATE const Activations *prepare(const Product *job, void *scratch) {
  Activations *prepared = scratch;
  uint8_t *room = (uint8_t *)scratch + CACHE_LINE;
  prepared->signs = sign_bits(), prepared->ones = wasm_i16x8_const_splat(1);
  if (KERNEL == PAIRS && job->zero == 128) split_pairs(job, prepared, room);
  else prepare_dense(job, prepared, room);
  return prepared;
}
