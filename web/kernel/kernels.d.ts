/** Filled in by tools/bundle-runtime.js. */
declare const KERNELS: string[];
declare const CALLBACK_MODULE: string;
