// The two passes of a softmax over `count` floats. The last vector may read up to 12 bytes past them; those
// lanes count as minus infinity. Only scratch space, which has room for them, is written.
#pragma once

#include "exponential.h"

INLINE floats load_first(const float *from, u32 count) {
  const ints in_range = (ints){0, 1, 2, 3} < wasm_i32x4_splat(count);
  return (floats)wasm_v128_bitselect(wasm_v128_load(from), (ints)all(-__builtin_inff()), in_range);
}

// In every lane.
INLINE floats maximum_of(const float *x, u32 count) {
  floats maximum = all(-__builtin_inff());
  for (; count >= 4; x += 4, count -= 4) maximum = larger(maximum, load(x));
  if (count) maximum = larger(maximum, load_first(x, count));
  maximum = larger(maximum, SWAP_HALVES(maximum));
  return larger(maximum, SWAP_NEIGHBOURS(maximum));
}

// The sum of exp(x - maximum), in every lane. Its terms go to `weights`, unless that is null.
INLINE floats sum_of_weights(const float *x, u32 count, floats maximum, float *weights) {
  floats sum = {};
  u32 n = 0;
  for (; n + 4 <= count; n += 4) {
    const floats four = exponential(load(x + n) - maximum);
    if (weights) store(weights + n, four);
    sum += four;
  }
  if (n < count) {
    const floats four = exponential(load_first(x + n, count - n) - maximum);
    if (weights) store(weights + n, four);
    sum += four;
  }
  return sum_of_lanes(sum);
}
