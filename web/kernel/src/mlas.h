// The arguments of ONNX Runtime's int8 matrix product, `MlasGemmQuantOperation`, as its mlas.h lays them out.
// tools/derive-host.js checks that a release still does.
#pragma once

#include "simd.h"

typedef struct Finisher Finisher; // a C++ object whose first method scales the results
typedef void Finish(const Finisher *self, const int32_t *results, u32 first_row, u32 first_column, u32 rows,
                    u32 columns, u32 stride);
struct Finisher {
  Finish *const *methods;
};

typedef struct { // MLAS_GEMM_QUANT_SHAPE_PARAMS
  u32 rows, columns, depth;
  bool signed_left, signed_weights, accumulates;
} Shape;

typedef struct { // MLAS_GEMM_QUANT_DATA_PARAMS
  const uint8_t *left;
  u32 left_stride;
  uint8_t left_zero;
  const uint8_t *weights;
  u32 weights_stride;
  const uint8_t *weight_zeros;
  bool packed, zero_per_column;
  int32_t *results;
  u32 results_stride;
  const Finisher *finisher; // or null
} Data;
