// Each lane of a sum is one column, so a few rows of weights must first be brought side by side.
#pragma once

#include "simd.h"

INLINE ints low_bytes(ints one, ints other) {
  return wasm_i8x16_shuffle(one, other, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

INLINE ints high_bytes(ints one, ints other) {
  return wasm_i8x16_shuffle(one, other, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

// Two rows of 16 signed bytes become four vectors of four columns, in 16 bits.
INLINE void interleave_two(const ints rows[2], ints columns[4]) {
  ints halves[2] = {low_bytes(rows[0], rows[1]), high_bytes(rows[0], rows[1])};
  UNROLL(half, 2) {
    SETTLE(halves[half]);
    columns[2 * half] = wasm_i16x8_extend_low_i8x16(halves[half]);
    columns[2 * half + 1] = wasm_i16x8_extend_high_i8x16(halves[half]);
  }
}

// Four rows of 16 bytes become four vectors of four columns.
INLINE void interleave_four(const ints rows[4], ints columns[4]) {
  ints upper[2] = {low_bytes(rows[0], rows[1]), high_bytes(rows[0], rows[1])};
  ints lower[2] = {low_bytes(rows[2], rows[3]), high_bytes(rows[2], rows[3])};
  UNROLL(half, 2) {
    columns[2 * half] = wasm_i16x8_shuffle(upper[half], lower[half], 0, 8, 1, 9, 2, 10, 3, 11);
    columns[2 * half + 1] = wasm_i16x8_shuffle(upper[half], lower[half], 4, 12, 5, 13, 6, 14, 7, 15);
  }
}
