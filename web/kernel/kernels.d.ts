/** Filled in by tools/bundle-runtime.js. */
declare const KERNELS: { name: string; scratch: number; code: string }[];
declare const CALLBACK_MODULE: string;
