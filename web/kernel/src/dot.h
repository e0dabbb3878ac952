// The ways to multiply bytes in WebAssembly. A kernel is compiled for one of them, which KERNEL names.
#pragma once

#include "simd.h"

typedef enum {
  WORDS,  // Both sides widened to 16 bits. Every browser has these instructions.
  PAIRS,  // Signed activations times unsigned weights, added pair by pair in 16 bits, which can saturate.
  BYTES,  // Signed weights times unsigned activations.
  SIGNED, // The same instruction, on processors where it reads both sides as signed.
} Dot;

// The kernel's way for any activations. PAIRS suits only those that centre on 128.
#define GENERAL (KERNEL == PAIRS ? WORDS : KERNEL)

// The products that add up in one lane.
INLINE u32 lane_depth(Dot dot) { return dot == WORDS ? 2 : 4; }

// Flipping each byte's highest bit subtracts 128 from an unsigned one, and adds it to a signed one.
INLINE ints sign_bits(void) { return wasm_u8x16_const_splat(128); }

INLINE ints add_products(Dot dot, ints sums, ints weights, ints activations, ints ones) {
#ifdef __wasm_relaxed_simd__
  if (dot == PAIRS)
    return sums + wasm_i32x4_dot_i16x8(wasm_i16x8_relaxed_dot_i8x16_i7x16(activations, weights), ones);
  if (dot != WORDS) return wasm_i32x4_relaxed_dot_i8x16_i7x16_add(weights, activations, sums);
#endif
  return sums + wasm_i32x4_dot_i16x8(weights, activations);
}

// For all ways but PAIRS, which needs a vector of 16-bit ones.
INLINE ints add_general_products(ints sums, ints weights, ints activations) {
  return add_products(GENERAL, sums, weights, activations, sums);
}

// A lane's unsigned activations, as GENERAL takes them. With SIGNED, they are 128 too small.
INLINE ints general_activations(ints bytes) {
  return GENERAL == WORDS ? wasm_u16x8_extend_low_u8x16(bytes) : GENERAL == SIGNED ? bytes ^ sign_bits() : bytes;
}
