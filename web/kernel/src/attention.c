// Attention over keys and values of which each row uses only its own length. One or two queries go at a time.

#include "jobs.h"
#include "softmax.h"

// Lane i is the sum of the lanes of `four[i]`.
INLINE floats sums_of_lanes(const floats four[4]) {
  const floats low = LANES(four[0], four[1], 0, 4, 1, 5) + LANES(four[0], four[1], 2, 6, 3, 7);
  const floats high = LANES(four[2], four[3], 0, 4, 1, 5) + LANES(four[2], four[3], 2, 6, 3, 7);
  return LANES(low, high, 0, 1, 4, 5) + LANES(low, high, 2, 3, 6, 7);
}

// The scratch space holds the scores of two queries.
INLINE float *scores_of(const Attend *job, float *scratch, u32 query) {
  return scratch + query * (job->job.scratch_bytes / 2 / sizeof(float));
}

// Meets four keys at a time. Scores past `length`, and the bias that is read for them, are never used.
INLINE void score(u32 count, const Attend *job, const float *queries, const float *keys, u32 length,
                  const float *bias, float *scratch) {
  const u32 size = job->size, width = job->heads * size;
  for (u32 n = 0; n < length; n += 4) {
    const float *key[4], *query[2];
    floats sums[2][4] = {}, asked[2];
    UNROLL(i, 4) key[i] = keys + least(n + i, length - 1) * size;
    UNROLL(q, count) query[q] = queries + q * width;
    do {
      UNROLL(step, 4) {
        UNROLL(q, count) asked[q] = load(query[q] + 4 * step);
        UNROLL(i, 4) {
          const floats four = load(key[i] + 4 * step);
          UNROLL(q, count) {
            sums[q][i] += four * asked[q];
            SETTLE(sums[q][i]);
          }
        }
      }
      UNROLL(i, 4) key[i] += 16;
      UNROLL(q, count) query[q] += 16;
    } while (query[0] < queries + size);
    UNROLL(q, count) {
      const floats scores = sums_of_lanes(sums[q]) * load_all(&job->scale);
      store(scores_of(job, scratch, q) + n, bias ? scores + load(bias + q * job->bias_width + n) : scores);
    }
  }
}

// Turns scores into a softmax's weights, and gives what these must be multiplied by to add up to 1.
SEPARATE floats weigh(float *scores, u32 length) {
  __builtin_assume(scores);
  return all(1) / sum_of_weights(scores, length, maximum_of(scores, length), scores);
}

// Averages the values, 16 floats at a time.
INLINE void mix(u32 count, const Attend *job, float *scratch, const float *values, u32 length, float *y,
                const floats shares[]) {
  const u32 size = job->size, width = job->heads * size;
  for (u32 k = 0; k < size; k += 16) {
    const float *value = values + k, *weights[2];
    floats sums[2][4] = {}, weight[2];
    UNROLL(q, count) weights[q] = scores_of(job, scratch, q);
    do {
      UNROLL(q, count) weight[q] = load_all(weights[q]++);
      UNROLL(i, 4) {
        const floats four = load(value + 4 * i);
        UNROLL(q, count) {
          sums[q][i] += four * weight[q];
          SETTLE(sums[q][i]);
        }
      }
      value += size;
    } while (weights[0] < scratch + length);
    UNROLL(q, count) UNROLL(i, 4) store(y + q * width + k + 4 * i, sums[q][i] * shares[q]);
  }
}

// `count` queries of one head, from the row's `m`th on. `cache` is where that head's keys and values start.
INLINE void attend_with(u32 count, const Attend *job, u32 row, u32 head, u32 m, u32 cache, float *scratch) {
  const u32 place = ((row * job->count + m) * job->heads + head) * job->size;
  const u32 length = job->lengths[row] + (job->causal ? m + count + 1 - job->count : 0);
  const float *bias = job->bias;
  if (bias) bias += row * job->bias_stride + (head * job->count + m) * job->bias_width;
  score(count, job, job->queries + place, job->keys + cache, length, bias, scratch);
  floats shares[2];
  UNROLL(q, count) shares[q] = weigh(scores_of(job, scratch, q), job->causal ? length + q + 1 - count : length);
  if (count == 2 && job->causal) scratch[length - 1] = 0; // the first query does not see the second's token
  mix(count, job, scratch, job->values + cache, length, job->y + place, shares);
}

SEPARATE void attend_with_one(const Attend *job, u32 row, u32 head, u32 m, u32 cache, float *scratch) {
  attend_with(1, job, row, head, m, cache, scratch);
}

SEPARATE void attend_with_two(const Attend *job, u32 row, u32 head, u32 m, u32 cache, float *scratch) {
  attend_with(2, job, row, head, m, cache, scratch);
}

void attend(Attend *job, Share *share) {
  float *scratch = share->scratch;
  const u32 blocks = (job->count + QUERIES - 1) / QUERIES;
  EACH_ITEM(item, share) {
    const u32 row = item / blocks / job->heads, head = item / blocks % job->heads;
    const u32 cache = (row * job->kv_heads + head * job->kv_heads / job->heads) * job->room * job->size;
    if (job->count < 3) { // a step finds the cache in main memory, so many of its lines are fetched at once
      const float *keys = job->keys + cache, *values = job->values + cache;
      for (u32 k = 0, end = job->lengths[row] * job->size; k < end; k += CACHE_LINE / sizeof(float))
        prefetch(keys + k), prefetch(values + k);
    }
    u32 m = item % blocks * QUERIES;
    const u32 end = least(m + QUERIES, job->count);
    for (; m + 1 < end; m += 2) attend_with_two(job, row, head, m, cache, scratch);
    if (m < end) attend_with_one(job, row, head, m, cache, scratch);
  }
}

// Copies `heads` heads to places `stride` apart. With `turns`, they get the rotary position, if there are any.
INLINE const float *copy_heads(const Append *job, const float *from, u32 heads, float *to, u32 stride,
                               u32 position, bool turns) {
  const u32 half = job->size / 2;
  const float *cosines = turns ? job->cosines : 0, *sines = job->sines;
  for (u32 head = 0; head < heads; head++, from += 2 * half, to += stride) {
    for (u32 k = 0; k < half; k += 4) {
      const floats low = load(from + k), high = load(from + half + k);
      if (cosines) {
        const floats cosine = load(cosines + position * half + k), sine = load(sines + position * half + k);
        store(to + k, low * cosine - high * sine);
        store(to + half + k, high * cosine + low * sine);
      } else {
        store(to + k, low);
        store(to + half + k, high);
      }
    }
  }
  return from;
}

// A token's queries go to `y`, and its keys and values into the cache.
void append(Append *job, Share *share) {
  const u32 heads = job->heads, kv_heads = job->kv_heads, size = job->size, stride = job->room * size;
  EACH_ITEM(token, share) {
    const u32 row = token / job->count;
    const u32 position = job->last_places[row] + 1 + token % job->count - job->count;
    const u32 cache = row * kv_heads * stride + position * size;
    const float *from = job->packed + token * (heads + 2 * kv_heads) * size;
    from = copy_heads(job, from, heads, job->y + token * heads * size, size, position, true);
    from = copy_heads(job, from, kv_heads, job->keys + cache, stride, position, true);
    copy_heads(job, from, kv_heads, job->values + cache, stride, position, false);
  }
}
