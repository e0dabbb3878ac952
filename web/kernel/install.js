// Puts our kernels into ONNX Runtime's table of functions, on each of its threads.

import { NAMES, PRODUCT_SLOT, SPARE_SLOT } from "./host.js";
import { KERNELS, compile } from "./modules.js";

/**
 * @typedef {object} Kernel
 * @property {string} name
 * @property {number} scratch the bytes of scratch space that an activation takes in a dense product
 * @property {number} slot the place of `work` in the table
 * @property {(job: number, thread: number) => void} work
 */

// The table cannot grow, so we take 14 spare places: one for each kernel's `work`, and then the callbacks'.
export const CALLBACK_SLOT = SPARE_SLOT + KERNELS.length - 1;

/** An address below all of the runtime's data, which every thread sees. src/stand_in.c reads it. */
export const SWITCH = 512;

/**
 * The build's names are minified.
 * @param {WebAssembly.Instance} runtime
 * @param {WebAssembly.Imports} imports
 */
export function hostOf({ exports }, imports) {
  return {
    memory: imports[NAMES.imports][NAMES.memory],
    table: /** @type {WebAssembly.Table} */ (exports[NAMES.table]),
    stackPointer: exports[NAMES.stackPointer],
  };
}

/**
 * Each kernel's stand-in passes on to the one before it what it cannot do.
 * @param {WebAssembly.Instance} runtime
 * @param {WebAssembly.Imports} imports
 * @returns {Kernel[]} those that this browser and processor can run, slowest first
 */
export function installKernels(runtime, imports) {
  const { memory, table, stackPointer } = hostOf(runtime, imports);
  /** @type {Kernel[]} */
  const kernels = [];
  for (const name of KERNELS) {
    const module = compile(name);
    if (!module) continue;
    const env = { memory, __indirect_function_table: table, stackPointer, fallback: table.get(PRODUCT_SLOT) };
    const { exports } = new WebAssembly.Instance(module, { env });
    const { isExact, multiply, work, scratchPerActivation } = /** @type {Record<string, any>} */ (exports);
    if (!isExact(0)) continue;
    if (multiply) table.set(PRODUCT_SLOT, multiply);
    const slot = SPARE_SLOT + kernels.length;
    table.set(slot, work);
    kernels.push({ name, scratch: scratchPerActivation(), slot, work });
  }
  return kernels;
}

/**
 * Stands for `new WebAssembly.Instance` in ONNX Runtime's loader, which is how each further thread starts.
 * @param {WebAssembly.Module} module
 * @param {WebAssembly.Imports} imports
 */
export function instantiateThread(module, imports) {
  const runtime = new WebAssembly.Instance(module, imports);
  installKernels(runtime, imports);
  return runtime;
}
