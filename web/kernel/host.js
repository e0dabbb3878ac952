// What the kernel knows of one build of onnxruntime-web. docs/development.md says how to move to another.

/** Of ort-wasm-simd-threaded.wasm. No site is built with a different file. */
export const SHA256 = "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d";

/** The place of `MlasGemmQuantOperation` for unsigned activations in the table of functions. */
export const SLOT = 1413;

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
