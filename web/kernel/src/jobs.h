// JavaScript writes a job, and the threads take its items until none is left. ../jobs.js lists the same
// kinds and fields in the same order. Every field is one word.
#pragma once

#include "simd.h"

enum {
  STRIP = 16,             // the columns of repacked weights that lie side by side
  STEP_BYTES = 4 * STRIP, // of a strip, for one quad: four activations in a row
  STREAMS = 4,            // places far apart, from which a thread reads weights at once: memory is faster so
  BLOCK = 64,             // of the rotation, and so of a row of activations
  QUERIES = 8,            // of one head, in one item of attention
};

typedef enum { QUANTIZE, REPACK, PRODUCT, SPARSE_PRODUCT, APPEND, ATTEND, BEST } Kind;

// One thread's part of a job. Its items lie in a row, so that it reads memory in long streams, and finds the same
// weights in its cache at the next step.
typedef struct Share {
  _Alignas(CACHE_LINE) u32 next;
  u32 end;
  struct Share *neighbour; // the shares form a ring
  void *scratch;
} Share;

typedef struct {
  Kind kind;
  Share *shares;
  u32 scratch_bytes; // of each share
} Job;

enum : u32 { NO_ITEM = ~0u };

// A thread that has done its own share helps with the others.
INLINE u32 take_item(Share *own) {
  Share *share = own;
  do {
    const u32 item = __atomic_fetch_add(&share->next, 1, __ATOMIC_SEQ_CST);
    if (item < share->end) return item;
  } while ((share = share->neighbour) != own);
  return NO_ITEM;
}
#define EACH_ITEM(item, share) for (u32 item; (item = take_item(share)) != NO_ITEM;)

typedef enum { NO_ACTIVATION, SILU, GELU_TANH, GELU } Activation;

// An item is a row.
typedef struct {
  Job job;
  const float *x;     // [rows, width]
  const float *gain;  // [width], if there is a norm
  const float *shift; // [width], if that is a LayerNorm and no RMS norm
  float *normed;      // [rows, width], for a LayerNorm's result
  float epsilon;
  Activation activation;
  const float *up;      // [rows, width], if the activation is a gate
  uint8_t *activations; // [rows, width]
  float *row_scales;    // [rows]
  u32 width, is_signed, rotates;
} Quantize;

// An item is a tile.
typedef struct {
  Job job;
  uint8_t *tiles;  // [tiles, depth, wide]
  int32_t *totals; // [tiles * wide], for the sum of each column
  u32 *has_lowest; // set if a weight is -128
  u32 depth, wide;
} Repack;

// An item is `span` columns. In a dense product, it is so many of each of the streams, which have `stream` columns.
typedef struct {
  Job job;
  const uint8_t *activations; // [rows, depth]
  const float *row_scales;    // [rows]
  int32_t zero;               // the activation that means 0
  const uint8_t *weights;     // in whole strips: repacked, or for a sparse product in tiles that are `wide`
  const int32_t *totals;      // for each column of those
  const float *scales;        // likewise
  const float *bias;          // [columns], or null
  const float *residual;      // [rows, columns], or null
  float *y;                   // [rows, columns]
  u32 rows, depth, columns, stream, span, wide, skips_zeros;
} Product;

// An item is a token.
typedef struct {
  Job job;
  const float *packed;          // [rows * count, (heads + 2 * kv_heads) * size]
  float *y;                     // [rows * count, heads * size], for the queries
  float *keys, *values;         // [rows, kv_heads, room, size]
  const u32 *last_places;       // [rows]
  const float *cosines, *sines; // [positions, size / 2], or null
  u32 count, heads, kv_heads, size, room;
} Append;

// An item is some queries of one head.
typedef struct {
  Job job;
  const float *queries;       // [rows * count, heads * size]
  const float *keys, *values; // [rows, kv_heads, room, size]
  float *y;                   // like the queries, and may be they
  const u32 *lengths;         // [rows]; with `causal`, the place of each row's last query
  u32 causal;
  float scale;
  u32 count, heads, kv_heads, size, room;
  const float *bias; // [rows or 1, heads, count, bias_width], or null
  u32 bias_stride;   // from row to row
  u32 bias_width;
} Attend;

// An item is a row.
typedef struct {
  Job job;
  const float *logits; // [rows, vocab]
  uint64_t *ids;
  float *sums; // of exp(logit - maximum)
  float *maxima;
  u32 vocab;
} Best;

void quantize(Quantize *job, Share *share);
void repack(Repack *job, Share *share);
void product(Product *job, Share *share);
void sparse_product(Product *job, Share *share);
void append(Append *job, Share *share);
void attend(Attend *job, Share *share);
void best(Best *job, Share *share);
