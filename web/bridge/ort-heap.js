// The memory of ONNX Runtime's module, and how its functions take arguments and report errors.

/** The module, once `ort.js` has started it. @type {any} */
export let wasm;

/** @param {object} started */
export function setModule(started) {
  wasm = started;
}

/** @returns {Uint8Array} */
export function heap() {
  wasm.getValue(0, "i8"); // renews the views if another thread has grown the memory
  return wasm.HEAPU8;
}

/** @param {number} size */
export function allocate(size) {
  const pointer = size < 2 ** 32 ? wasm._malloc(Math.max(size, 1)) >>> 0 : 0;
  if (!pointer) throw new Error(`out of memory: could not allocate ${Math.ceil(size / 1e6)} MB`);
  return pointer;
}

/** @param {number} pointer @param {number} index */
export function word(pointer, index) {
  return wasm.getValue(pointer + 4 * index, "*") >>> 0;
}

/** @param {number} pointer @param {number} count */
export function wordsAt(pointer, count) {
  const words = [];
  for (let index = 0; index < count; index++) words.push(word(pointer, index));
  return words;
}

/** @param {number[]} words */
export function onStack(words) {
  const pointer = wasm.stackAlloc(4 * words.length) >>> 0;
  heap();
  wasm.HEAPU32.set(words, pointer / 4);
  return pointer;
}

/**
 * Call a function that answers through pointers.
 * @param {number} count
 * @param {(pointer: number) => number} call
 */
export function outWords(count, call) {
  const stack = wasm.stackSave();
  try {
    const pointer = wasm.stackAlloc(4 * count) >>> 0;
    check(call(pointer) === 0);
    return wordsAt(pointer, count);
  } finally {
    wasm.stackRestore(stack);
  }
}

/** @param {boolean} succeeded */
export function check(succeeded) {
  if (succeeded) return;
  const [, message] = outWords(2, (at) => wasm._OrtGetLastError(at, at + 4));
  throw new Error(message ? wasm.UTF8ToString(message) : "unknown error");
}
