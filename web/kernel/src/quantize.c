// Rows of floats to bytes, each row by its own maximum, after a norm or an activation function if there is one.

#include "exponential.h"
#include "jobs.h"

enum { VECTORS = BLOCK / 4 };

INLINE float root_of_mean(floats squares, const Quantize *job) {
  return __builtin_sqrtf(sum_of_lanes(squares)[0] / (float)(int32_t)job->width + job->epsilon);
}

// Bytes do not depend on a row's size, so this only applies the gain. It gives what the scale must be divided by.
SEPARATE float rms_norm(const Quantize *job, const float *x, float *y) {
  const float *gain = job->gain;
  floats squares = {};
  for (u32 k = 0, width = job->width; k < width; k += 16) {
    floats v[4];
    UNROLL(i, 4) v[i] = load(x + k + 4 * i);
    UNROLL(i, 4) store(y + k + 4 * i, v[i] * load(gain + k + 4 * i));
    squares += v[0] * v[0] + v[1] * v[1] + v[2] * v[2] + v[3] * v[3];
  }
  return root_of_mean(squares, job);
}

// The mean is taken off before squaring, since it may be far larger than the deviations.
SEPARATE void layer_norm(const Quantize *job, const float *x, float *y) {
  const float *gain = job->gain, *shift = job->shift;
  const u32 width = job->width;
  floats sum = {}, squares = {}, v[4];
  for (u32 k = 0; k < width; k += 16) sum += load(x + k) + load(x + k + 4) + load(x + k + 8) + load(x + k + 12);
  const floats mean = sum_of_lanes(sum) / all(width);
  for (u32 k = 0; k < width; k += 16) {
    UNROLL(i, 4) v[i] = load(x + k + 4 * i) - mean;
    squares += v[0] * v[0] + v[1] * v[1] + v[2] * v[2] + v[3] * v[3];
  }
  const floats factor = all(1 / root_of_mean(squares, job));
  for (u32 k = 0; k < width; k += 4) store(y + k, (load(x + k) - mean) * factor * load(gain + k) + load(shift + k));
}

INLINE floats sigmoid(floats x) {
  const floats tail = exponential(-(floats)wasm_f32x4_abs((ints)x));
  return (floats)wasm_v128_bitselect((ints)tail, (ints)all(1), x < all(0)) / (all(1) + tail);
}

// The normal distribution's share below x, to 1e-7: formula 26.2.17 of Abramowitz and Stegun.
INLINE floats normal_share(floats x) {
  const floats t = all(1) / (all(1) + all(0.2316419f) * (floats)wasm_f32x4_abs((ints)x));
  floats series = all(1.330274429f) * t - all(1.821255978f);
  series = series * t + all(1.781477937f);
  series = series * t - all(0.356563782f);
  series = series * t + all(0.319381530f);
  const floats tail = series * t * all(0.398942280f) * exponential(all(-0.5f) * x * x); // 1 / sqrt(2 * pi)
  return (floats)wasm_v128_bitselect((ints)tail, (ints)(all(1) - tail), x < all(0));
}

// Each function is x times a share. Since 1 + tanh(t) is 2 * sigmoid(2 * t), two of the shares are sigmoids.
SEPARATE void activate(const Quantize *job, const float *x, const float *up, float *y) {
  const float gelu_slope = 1.59576912f; // 2 * sqrt(2 / pi)
  const bool is_tanh = job->activation == GELU_TANH, is_normal = job->activation == GELU;
  const floats linear = all(is_tanh ? gelu_slope : 1), cubic = all(is_tanh ? gelu_slope * 0.044715f : 0);
  for (u32 k = 0, width = job->width; k < width; k += 4) {
    const floats four = load(x + k);
    const floats activated = four * (is_normal ? normal_share(four) : sigmoid(four * (linear + cubic * four * four)));
    store(y + k, up ? activated * load(up + k) : activated);
  }
}

// The fast Walsh-Hadamard transform, which is too large by the root of BLOCK.
INLINE void rotate(floats v[VECTORS]) {
  const ints odd = (ints)(floats){0, -0.0f, 0, -0.0f}, high = (ints)(floats){0, 0, -0.0f, -0.0f};
  UNROLL(i, VECTORS) {
    v[i] = SWAP_NEIGHBOURS(v[i]) + (floats)((ints)v[i] ^ odd);
    v[i] = SWAP_HALVES(v[i]) + (floats)((ints)v[i] ^ high);
  }
  UNROLL(level, 4) UNROLL(i, VECTORS) {
    const u32 partner = i | 1 << level;
    if (partner == i) continue;
    const floats difference = v[i] - v[partner];
    v[i] += v[partner];
    v[partner] = difference;
  }
}

// Copies a row, rotated or without its negative numbers if so asked, and gives its largest size.
INLINE float measure(const float *x, float *y, u32 width, bool rotates, bool is_signed) {
  ints maximum = {}; // as whole numbers, sizes compare in one instruction, and NaN is the largest
  for (u32 k = 0; k < width; k += BLOCK) {
    floats v[VECTORS];
    UNROLL(i, VECTORS) v[i] = is_signed ? load(x + k + 4 * i) : larger(load(x + k + 4 * i), all(0));
    if (rotates) rotate(v);
    UNROLL(i, VECTORS) {
      store(y + k + 4 * i, v[i]);
      maximum = wasm_i32x4_max(maximum, wasm_f32x4_abs((ints)v[i]));
    }
  }
  maximum = wasm_i32x4_max(maximum, SWAP_HALVES(maximum));
  return ((floats)wasm_i32x4_max(maximum, SWAP_NEIGHBOURS(maximum)))[0];
}

SEPARATE void round_to_bytes(const float *x, uint8_t *bytes, u32 width, float factor, float zero) {
  const float rounder = 0x1.8p23f; // a sum with this has the nearest whole number in its lowest bits
  for (u32 k = 0; k < width; k += 16) {
    ints whole[4];
    UNROLL(i, 4) whole[i] = (ints)(load(x + k + 4 * i) * all(factor) + all(rounder + zero)) - (ints)all(rounder);
    const ints low = wasm_i16x8_narrow_i32x4(whole[0], whole[1]), high = wasm_i16x8_narrow_i32x4(whole[2], whole[3]);
    wasm_v128_store(bytes + k, wasm_u8x16_narrow_i16x8(low, high));
  }
}

void quantize(Quantize *job, Share *share) {
  float *scratch = share->scratch;
  const u32 width = job->width;
  EACH_ITEM(row, share) {
    const u32 start = row * width;
    const float *x = job->x + start;
    float rms = 1;
    if (job->shift) layer_norm(job, x, job->normed + start), x = job->normed + start;
    else if (job->gain) rms = rms_norm(job, x, scratch), x = scratch;
    else if (job->activation) activate(job, x, job->up ? job->up + start : 0, scratch), x = scratch;
    const float maximum = job->rotates     ? measure(x, scratch, width, true, true)
                          : job->is_signed ? measure(x, scratch, width, false, true)
                                           : measure(x, scratch, width, false, false);
    const float most = job->is_signed ? 127 : 255, zero = job->is_signed ? 128 : 0;
    round_to_bytes(scratch, job->activations + start, width, most / maximum, zero);
    job->row_scales[row] = (job->rotates ? maximum / __builtin_sqrtf(BLOCK) : maximum) / rms;
  }
}
