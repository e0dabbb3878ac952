/** Filled in by tools/bundle-runtime.js. */
declare const KERNELS: string[];
