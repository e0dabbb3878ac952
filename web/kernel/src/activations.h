// A product's activations, as each thread prepares them in its own scratch space.
#pragma once

#include "dot.h"
#include "jobs.h"

// A quad that is not zero, and where its weights are in a strip.
typedef struct {
  u32 offset, quad;
} Entry;

typedef enum { DENSE, LISTED, PAIRED } Form;

typedef struct {
  ints signs, ones; // A browser keeps what it has loaded in a register, but makes a constant anew for each use.
  Form form;
  const uint8_t *rows; // DENSE and PAIRED
  u32 row_bytes;
  int32_t zero;          // the number in `rows` or in an entry that means 0
  const Entry **bounds;  // LISTED and PAIRED: where each row's entries start, and where the last row's end
  const int32_t *starts; // PAIRED: what each row's sums start from
} Activations;

_Static_assert(sizeof(Activations) <= CACHE_LINE, "operators/int8.js reserves one line for it");

// Gives the number of entries. They follow `bounds`. With `splits`, a quad becomes two entries if a pair of its
// unsigned bytes adds up to more than a byte, since their products could then saturate.
SEPARATE u32 list_quads(const uint8_t *bytes, u32 rows, u32 depth, const Entry **bounds, bool splits) {
  const u32 firsts = 0x00ff00ff, carries = KERNEL == PAIRS && splits ? ~firsts : 0;
  Entry *const first = (Entry *)(bounds + rows + 1), *next = first;
  bounds[0] = first;
  for (u32 m = 0; m < rows; m++, bytes += depth) {
    for (u32 k = 0; k < depth; k += 4) {
      u32 quad = *(const u32 *)(bytes + k);
      if (((quad & firsts) + (quad >> 8 & firsts)) & carries) {
        *next++ = (Entry){k * STRIP, quad & firsts};
        quad &= ~firsts;
      }
      // A zero is written and then overwritten, because a branch here would often be mispredicted.
      *next = (Entry){k * STRIP, quad};
      next += quad != 0;
    }
    bounds[m + 1] = next;
  }
  return next - first;
}

// A pair of products cannot saturate while the sum of its signed activations is within 128. Rotated activations
// are bell-shaped, so about one pair in sixty is not. Its second activation is taken out and listed.
INLINE void split_pairs(const Product *job, Activations *prepared, uint8_t *kept) {
  const u32 rows = job->rows, depth = job->depth;
  const uint8_t *from = job->activations;
  uint8_t *taken = kept + rows * depth;
  int32_t *starts = (int32_t *)(taken + rows * depth);
  for (u32 m = 0; m < rows; m++) {
    ints total = {};
    for (u32 at = m * depth; at < (m + 1) * depth; at += 16) {
      const ints x = wasm_v128_load(from + at) ^ sign_bits();
      const ints pairs = wasm_i16x8_extadd_pairwise_i8x16(x);
      const ints too_large = wasm_i16x8_gt(wasm_i16x8_abs(pairs), wasm_i16x8_const_splat(128));
      const ints out = x & wasm_i16x8_shl(too_large, 8);
      wasm_v128_store(taken + at, out);
      wasm_v128_store(kept + at, x ^ out);
      total += wasm_i32x4_extadd_pairwise_i16x8(pairs);
    }
    starts[m] = -128 * (total[0] + total[1] + total[2] + total[3]); // the weights will be 128 too large
  }
  prepared->form = PAIRED, prepared->rows = kept, prepared->row_bytes = depth, prepared->zero = 0;
  prepared->starts = starts, prepared->bounds = (const Entry **)(starts + rows);
  list_quads(taken, rows, depth, prepared->bounds, false);
}

INLINE void prepare_dense(const Product *job, Activations *prepared, uint8_t *room) {
  const u32 count = job->rows * job->depth;
  const uint8_t *from = job->activations;
  prepared->form = DENSE;
  prepared->rows = GENERAL == BYTES ? from : room;
  prepared->row_bytes = GENERAL == WORDS ? 2 * job->depth : job->depth;
  prepared->zero = GENERAL == SIGNED ? job->zero - 128 : job->zero;
  if (GENERAL == WORDS)
    for (u32 k = 0; k < count; k += 8) wasm_v128_store(room + 2 * k, wasm_u16x8_load8x8(from + k));
  if (GENERAL == SIGNED)
    for (u32 k = 0; k < count; k += 16) wasm_v128_store(room + k, wasm_v128_load(from + k) ^ sign_bits());
}

// The bytes of scratch space that an activation takes. Where zeros are skipped, it takes at least 2.
EXPORT("scratchPerActivation") u32 scratch_per_activation(void) {
  return KERNEL == PAIRS ? 4 : KERNEL == WORDS ? 2 : KERNEL == SIGNED ? 1 : 0;
}

SEPARATE const Activations *prepare(const Product *job, void *scratch) {
  Activations *prepared = scratch;
  uint8_t *room = (uint8_t *)scratch + CACHE_LINE;
  prepared->signs = sign_bits(), prepared->ones = wasm_i16x8_const_splat(1);
  if (KERNEL == PAIRS && job->zero == 128) {
    split_pairs(job, prepared, room);
    return prepared;
  }
  // A ReLU leaves mostly zeros. Past half of the quads, though, tiles are faster than lists.
  prepared->form = LISTED, prepared->zero = 0, prepared->bounds = (const Entry **)room;
  const u32 half = job->rows * job->depth / 8;
  if (!job->skips_zeros || list_quads(job->activations, job->rows, job->depth, prepared->bounds, true) >= half)
    prepare_dense(job, prepared, room);
  return prepared;
}
