// The modules that compile.py makes of src/.

/* global MODULES */

/** Slowest first. No processor can run both of the last two. */
export const KERNELS = ["words", "pairs", "bytes", "signed"];

/**
 * @param {string} name
 * @returns {WebAssembly.Module | null} null if this browser lacks one of its instructions
 */
export function compile(name) {
  const text = atob(MODULES[name]);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return WebAssembly.validate(bytes) ? new WebAssembly.Module(bytes) : null;
}
