// Vectors of four floats or four 32-bit integers, with C's own operators on them.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <wasm_simd128.h>

typedef uint32_t u32;
typedef v128_t ints; // also holds bytes or 16-bit words, for the intrinsics that read it so
typedef float floats __attribute__((vector_size(16)));

// The kernels have no stack. So a function that takes a local array or a constant size is inlined, and a loop
// over such an array is unrolled: that leaves the array in registers.
#define INLINE static inline __attribute__((always_inline))
#define UNROLL(index, count) _Pragma("clang loop unroll(full)") for (u32 index = 0; index < (count); index++)

// A browser gives a small function its registers better than it would one part of a large one.
#define SEPARATE static __attribute__((noinline))

#define EXPORT(name) __attribute__((export_name(name)))

// Has a sum computed here. Clang would put off a chain of additions, until their terms outnumber the registers.
#define SETTLE(sum) __asm__ volatile("" : "+r"(sum))

enum { CACHE_LINE = 64 };

INLINE u32 least(u32 one, u32 other) { return one < other ? one : other; }

INLINE floats all(float number) { return (floats){number, number, number, number}; }
INLINE floats load(const float *from) { return (floats)wasm_v128_load(from); }
INLINE floats load_all(const float *from) { return (floats)wasm_v128_load32_splat(from); }
INLINE void store(float *to, floats four) { wasm_v128_store(to, (ints)four); }
INLINE floats larger(floats one, floats other) { return (floats)wasm_f32x4_pmax((ints)one, (ints)other); }

// WebAssembly has no prefetch, but a load that nothing waits for does the same.
INLINE void prefetch(const void *address) { (void)*(const volatile uint8_t *)address; }

// Lanes 0 to 3 are one's, and 4 to 7 the other's.
#define LANES __builtin_shufflevector
#define SWAP_HALVES(four) LANES(four, four, 2, 3, 0, 1)
#define SWAP_NEIGHBOURS(four) LANES(four, four, 1, 0, 3, 2)

// In every lane.
INLINE floats sum_of_lanes(floats four) {
  four += SWAP_HALVES(four);
  return four + SWAP_NEIGHBOURS(four);
}

// The signed kernel never gets a weight of -128. On older ARM chips, and in V8's first compilation, pairs of
// products are added in 16 bits, and twice -128 * -128 does not fit. Our own weights end at -127.
INLINE bool has_lowest(ints bytes) { return wasm_v128_any_true(wasm_i8x16_eq(bytes, wasm_i8x16_const_splat(-128))); }
