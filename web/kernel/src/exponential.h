#pragma once

#include "simd.h"

// exp(x) for x up to 0. Below -30 it is 0, before its products can be denormal and slow.
INLINE floats exponential(floats x) {
  const floats rounder = all(0x1.8p23f + 127); // a sum with this has a float's biased exponent in its lowest bits
  const ints small = x < all(-30);
  x *= all(1.44269504f); // log2(e)
  const floats whole = x + rounder;
  x -= whole - rounder;
  // 2 ** x between -0.5 and 0.5, to 2e-7 of its value: a least-squares fit at Chebyshev nodes.
  floats power = all(0.00132186725f) * x + all(0.00967169794f);
  power = power * x + all(0.0555089295f);
  power = power * x + all(0.24022238f);
  power = power * x + all(0.693146856f);
  power = power * x + all(1);
  return (floats)((ints)(power * (floats)wasm_i32x4_shl((ints)whole, 23)) & ~small);
}
