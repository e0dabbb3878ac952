// The ways to multiply bytes in WebAssembly. Each lane of a sum is one column, so a step first brings a
// few rows of weights side by side, and then meets them with as many activations.

import { load, op, splat } from "./text.js";

/**
 * @typedef {object} Dialect
 * @property {string} name
 * @property {boolean} [pairs] whether our own products go by `pairs.js` where they can
 * @property {number} scratch the bytes of scratch space that an activation takes in a dense product
 * @property {number} rank 1 is the fastest. It is skipped once the switch reaches this.
 * @property {number} depth the rows of weights that one step takes
 * @property {string} interleave turns the rows `$r0`... of 16 columns into `$w0` to `$w3`, of 4 columns each
 * @property {(offset: number, address: string) => string} activations a step's, in every lane
 * @property {(sum: string, weights: string, activations: string) => string} add
 * @property {number} tallest the most rows of activations that meet repacked weights at once
 * @property {(address: string, offset: number) => string} quads repacked weights: four of each of `depth` columns
 * @property {(address: string, step: number) => string} quadOfActivations four activations, once for each such column
 * @property {(bytes: string) => string} spread the same, from a vector with those four bytes in every lane
 */

/**
 * Alternates pieces of two vectors' low (0) or high (1) halves.
 * @param {number} half @param {number} size of a piece, in bytes @param {string} one @param {string} other
 */
function zip(half, size, one, other) {
  const lanes = Array.from({ length: 16 }, (_, lane) => {
    const piece = Math.floor(lane / size);
    return 16 * (piece % 2) + 8 * half + size * Math.floor(piece / 2) + (lane % size);
  });
  return `(i8x16.shuffle ${lanes.join(" ")} (local.get $${one}) (local.get $${other}))`;
}

/** Widens to 16 bits. Every browser has these instructions. @type {Dialect} */
export const WORDS = {
  name: "words",
  scratch: 2,
  rank: 2,
  depth: 2,
  interleave: `
    (local.set $w1 ${zip(0, 1, "r0", "r1")})
    (local.set $w3 ${zip(1, 1, "r0", "r1")})
    (local.set $w0 (i16x8.extend_low_i8x16_s (local.get $w1)))
    (local.set $w1 (i16x8.extend_high_i8x16_s (local.get $w1)))
    (local.set $w2 (i16x8.extend_low_i8x16_s (local.get $w3)))
    (local.set $w3 (i16x8.extend_high_i8x16_s (local.get $w3)))`,
  activations: (offset, address) =>
    `(i16x8.extend_low_i8x16_u (v128.load16_splat offset=${offset} ${address}))`,
  add: (sum, weights, activations) => `(i32x4.add ${sum} (i32x4.dot_i16x8_s ${weights} ${activations}))`,
  tallest: 4,
  quads: (address, offset) => op(`v128.load8x8_s offset=${offset}`, address),
  quadOfActivations: (address, step) => op(`v128.load64_splat offset=${8 * step}`, address), // widened before
  spread: (bytes) => op("i16x8.extend_low_i8x16_u", bytes),
};

/** For x86 processors without VNNI. @type {Dialect} */
export const PAIRS = { ...WORDS, name: "pairs", pairs: true, scratch: 4 };

/** Relaxed SIMD's dot product, for processors on which it is exact for signed times unsigned. @type {Dialect} */
export const BYTES = {
  name: "bytes",
  scratch: 0,
  rank: 1,
  depth: 4,
  interleave: `
    (local.set $w1 ${zip(0, 1, "r0", "r1")})
    (local.set $w3 ${zip(1, 1, "r0", "r1")})
    (local.set $r0 ${zip(0, 1, "r2", "r3")})
    (local.set $r1 ${zip(1, 1, "r2", "r3")})
    (local.set $w0 ${zip(0, 2, "w1", "r0")})
    (local.set $w1 ${zip(1, 2, "w1", "r0")})
    (local.set $w2 ${zip(0, 2, "w3", "r1")})
    (local.set $w3 ${zip(1, 2, "w3", "r1")})`,
  activations: (offset, address) => `(v128.load32_splat offset=${offset} ${address})`,
  add: (sum, weights, activations) =>
    `(i32x4.relaxed_dot_i8x16_i7x16_add_s ${weights} ${activations} ${sum})`,
  tallest: 2,
  quads: load,
  quadOfActivations: (address, step) => splat(address, 4 * step),
  spread: (bytes) => bytes,
};
