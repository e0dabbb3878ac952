// What JavaScript and ONNX Runtime's threads call.

#include "dot.h"
#include "jobs.h"

EXPORT("work") void work(Job *job, u32 thread) {
  Share *share = job->shares + thread;
  switch (job->kind) {
  case QUANTIZE: return quantize((Quantize *)job, share);
  case REPACK: return repack((Repack *)job, share);
  case PRODUCT: return product((Product *)job, share);
  case SPARSE_PRODUCT: return sparse_product((Product *)job, share);
  case APPEND: return append((Append *)job, share);
  case ATTEND: return attend((Attend *)job, share);
  case BEST: return best((Best *)job, share);
  }
}

// The sum that a lane gets from these numbers, over and over.
INLINE int32_t lane_of(int32_t weight, int32_t activation) {
  const ints none = {}, ones = wasm_i16x8_const_splat(1);
  if (KERNEL == WORDS) return add_general_products(none, wasm_i16x8_splat(weight), wasm_i16x8_splat(activation))[0];
  return add_products(KERNEL, none, wasm_i8x16_splat(weight), wasm_i8x16_splat(activation), ones)[0];
}

// Relaxed instructions differ between processors: some saturate or wrap, and some read both sides as signed.
// The caller gives the 0, so that no compiler works the answer out itself.
EXPORT("isExact") bool is_exact(int32_t zero) {
  const int32_t weight = zero + (KERNEL == PAIRS ? 255 : KERNEL == SIGNED ? -127 : -128);
  const int32_t lowest = zero + (KERNEL == PAIRS ? -64 : KERNEL == SIGNED ? -128 : 0);
  const int32_t highest = zero + (KERNEL == PAIRS ? 64 : KERNEL == SIGNED ? 127 : 255);
  const int32_t depth = lane_depth(KERNEL);
  return lane_of(weight, lowest) == depth * weight * lowest && lane_of(weight, highest) == depth * weight * highest;
}
