// What the kernels know of onnxruntime-web 1.31.1. tools/upgrade_runtime.py writes this file.

/** Of ort-wasm-simd-threaded.wasm. No site is built with a different file. */
export const SHA256 = "4b884c203b0fa48d057be3332c65513ff85aa3c5bddd6946acc0fab7ecda001d";

/** The place of `MlasGemmQuantOperation` for unsigned activations in the table of functions. */
export const PRODUCT_SLOT = 1413;

/** The address of `OrtApi`, which holds its functions' places in that table. */
export const API = 815656;

/** The first place of the API's functions for sparse tensors, which nothing calls. */
export const SPARE_SLOT = 2775;

export const NAMES = { imports: "a", memory: "a", table: "Fb", stackPointer: "Sb" };
