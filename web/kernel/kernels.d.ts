/** The compiled modules in base64, filled in by tools/bundle-runtime.js. */
declare const MODULES: Record<string, string>;
