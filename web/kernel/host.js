// What the kernel knows of one build of onnxruntime-web. docs/dev/kernels.md says how to move to another.

/** Of ort-wasm-simd-threaded.wasm. No site is built with a different file. */
export const SHA256 = "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d";

/** The place of `MlasGemmQuantOperation` for unsigned activations in the table of functions. */
export const SLOT = 1413;

/** The address of `OrtApi`, which holds its functions' places in that table. */
export const API = 815656;

// The table cannot grow, so we take the places of the API's 14 functions for sparse tensors:
// one for each dialect's `work`, and then those for the callbacks.
export const WORK_SLOT = 2775;
export const CALLBACK_SLOT = WORK_SLOT + 3;

/** What ONNX Runtime calls in a custom operator, with the number of parameters and of results. */
export const CALLBACKS = {
  name: [1, 1],
  provider: [1, 1],
  zero: [2, 1], // for each field whose default is 0
  inputType: [2, 1],
  inputCount: [1, 1],
  outputType: [2, 1],
  outputCount: [1, 1],
  isOptional: [2, 1],
  create: [4, 1],
  compute: [2, 1],
  destroy: [1, 0],
};

/** An address below all of the runtime's data, which every thread sees. */
export const SWITCH = 512;

/** Byte offsets in `MLAS_GEMM_QUANT_SHAPE_PARAMS`. */
export const SHAPE = { depth: 8, signedWeights: 13, accumulates: 14 };

/** Byte offsets in `MLAS_GEMM_QUANT_DATA_PARAMS`. */
export const DATA = {
  left: 0,
  leftStride: 4,
  leftZero: 8,
  weights: 12,
  weightsStride: 16,
  weightZeros: 20,
  zeroPerColumn: 25,
  results: 28,
  resultsStride: 32,
  finisher: 36, // an object whose first method scales the results, or null
};

/**
 * The build's names are minified.
 * @param {WebAssembly.Instance} runtime
 * @param {WebAssembly.Imports} imports
 */
export function hostOf({ exports }, imports) {
  return {
    memory: imports.a.a,
    table: /** @type {WebAssembly.Table} */ (exports.Fb),
    stackPointer: exports.Sb,
  };
}
