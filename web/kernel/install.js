// Puts our kernels into ONNX Runtime's table of functions, on each of its threads.

import { SLOT, SWITCH, WORK_SLOT, hostOf } from "./host.js";

/* global KERNELS -- the modules in base64, slowest first, from tools/bundle-runtime.js */

/**
 * Each kernel passes on to the one before it what it cannot do.
 * @param {WebAssembly.Instance} runtime
 * @param {WebAssembly.Imports} imports
 * @returns {import("./operators/dispatcher.js").Kernel[]} those that this browser and processor can run
 */
export function installKernels(runtime, imports) {
  const host = hostOf(runtime, imports);
  /** @type {import("./operators/dispatcher.js").Kernel[]} */
  const kernels = [];
  for (const { name, scratch, code } of KERNELS) {
    const bytes = Uint8Array.from(atob(code), (letter) => letter.charCodeAt(0));
    if (!WebAssembly.validate(bytes)) continue;
    const { Instance, Module } = WebAssembly;
    const kernel = new Instance(new Module(bytes), { host: { ...host, fallback: host.table.get(SLOT) } });
    const { isExact, multiply, work } = /** @type {Record<string, any>} */ (kernel.exports);
    if (!isExact()) continue;
    host.table.set(SLOT, multiply);
    const slot = WORK_SLOT + kernels.length;
    host.table.set(slot, work);
    kernels.push({ name, scratch, slot, work });
  }
  return kernels;
}

/** @param {Uint8Array} heap @param {number} count the stand-ins up to this rank are left out */
export function skipKernels(heap, count) {
  heap[SWITCH] = count;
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
