// Tensors that stay in ONNX Runtime's memory. Python holds only their handles.

import { allocate, check, heap, onStack, outWords, wasm, wordsAt } from "./ort-heap.js";

/**
 * @typedef {{type: number, dims: number[], data: number, owned: boolean}} Tensor
 * @typedef {[number | string, number, number[]]} Facts a tensor's handle or base64 bytes, its type and dims
 */

/** Bytes per element, by ONNX element type. @type {Record<number, number>} */
const ELEMENT_BYTES = { 1: 4, 2: 1, 3: 1, 4: 2, 5: 2, 6: 4, 7: 8, 9: 1, 10: 2, 11: 8, 12: 4, 13: 8 };
const SMALL_BYTES = 2048;
const ON_CPU = 1;

/** @type {Map<number, Tensor>} */
const tensors = new Map();

export const countTensors = () => tensors.size;

/** @param {Facts} facts @param {number[]} temporary */
export function unpack([content, type, dims], temporary) {
  const handle = wrap({ type, dims, data: allocate(byteLength(type, dims)), owned: true });
  temporary.push(handle);
  const [{ data }, memory, text] = [tensorOf(handle), heap(), atob(String(content))];
  for (let at = 0; at < text.length; at++) memory[data + at] = text.charCodeAt(at);
  return handle;
}

/** @param {Facts} facts @param {number[]} temporary @returns {Facts} */
export function pack(facts, temporary) {
  const [handle, type, dims] = facts;
  const length = byteLength(type, dims);
  if (length > SMALL_BYTES) return facts;
  temporary.push(Number(handle));
  const [{ data }, memory, codes] = [tensorOf(Number(handle)), heap(), new Array(length)];
  for (let at = 0; at < length; at++) codes[at] = memory[data + at];
  return [btoa(String.fromCharCode(...codes)), type, dims];
}

/** @param {number} handle an output that the runtime allocated @returns {Facts} */
export function adopt(handle) {
  const [type, data, shape, rank] = outWords(4, (at) =>
    wasm._OrtGetTensorData(handle, at, at + 4, at + 8, at + 12),
  );
  const dims = wordsAt(shape, rank);
  wasm._OrtFree(shape);
  tensors.set(handle, { type, dims, data, owned: false });
  return [handle, type, dims];
}

/**
 * Tensors of zeros: all of them, or none.
 * @param {number} type
 * @param {string} shapes JSON
 * @returns {string} JSON: their handles
 */
export function createTensors(type, shapes) {
  const handles = [];
  try {
    for (const dims of JSON.parse(shapes)) handles.push(createZeros(type, dims));
  } catch (error) {
    handles.forEach(releaseTensor);
    throw error;
  }
  return JSON.stringify(handles);
}

/** @param {number} type @param {number[]} dims */
export function createZeros(type, dims) {
  // Shared memory is filled element by element, so wide ones are faster.
  const doubles = Math.ceil(byteLength(type, dims) / 8);
  const data = allocate(8 * doubles);
  new Float64Array(heap().buffer, data, doubles).fill(0);
  return wrap({ type, dims, data, owned: true });
}

/** A view of a tensor's first rows. It must be released before the tensor. @param {number} handle @param {number} rows */
export function firstRows(handle, rows) {
  const { type, dims, data } = tensorOf(handle);
  return wrap({ type, dims: [rows, ...dims.slice(1)], data, owned: false });
}

/** @param {Tensor} tensor */
function wrap(tensor) {
  const handle = createValue(tensor);
  tensors.set(handle, tensor);
  return handle;
}

/** The runtime's record of a tensor, which does not own its memory. @param {Omit<Tensor, "owned">} tensor */
export function createValue({ type, dims, data }) {
  const stack = wasm.stackSave();
  const handle = wasm._OrtCreateTensor(
    type,
    data,
    byteLength(type, dims),
    onStack(dims),
    dims.length,
    ON_CPU,
  );
  wasm.stackRestore(stack);
  check(handle !== 0);
  return handle >>> 0;
}

/** The tensor's memory, valid until the next call. @param {number} handle */
export function bytesOf(handle) {
  const { type, dims, data } = tensorOf(handle);
  return heap().subarray(data, data + byteLength(type, dims));
}

/** @param {number} handle */
export function releaseTensor(handle) {
  const { data, owned } = tensorOf(handle);
  wasm._OrtReleaseTensor(handle);
  if (owned) wasm._free(data);
  tensors.delete(handle);
}

/** @param {string} request JSON: source tensors, target tensors, the time axis and the moves */
export function copy(request) {
  /** @type {[number[], number[], number, number[][]]} */
  const [sources, targets, timeAxis, moves] = JSON.parse(request);
  const memory = heap();
  sources.forEach((handle, index) => {
    const [from, to] = [tensorOf(handle), tensorOf(targets[index])];
    const lanes = product(from.dims.slice(1, timeAxis));
    const step = byteLength(from.type, from.dims.slice(timeAxis + 1));
    for (const [fromRow, toRow, fromStart, toStart, length] of moves) {
      for (let lane = 0; lane < lanes; lane++) {
        const start = from.data + ((fromRow * lanes + lane) * from.dims[timeAxis] + fromStart) * step;
        const at = to.data + ((toRow * lanes + lane) * to.dims[timeAxis] + toStart) * step;
        memory.copyWithin(at, start, start + length * step);
      }
    }
  });
}

/** @param {number} handle */
function tensorOf(handle) {
  return /** @type {Tensor} */ (tensors.get(handle));
}

/** @param {number[]} sizes */
function product(sizes) {
  return sizes.reduce((all, size) => all * size, 1);
}

/** @param {number} type @param {number[]} dims */
function byteLength(type, dims) {
  return ELEMENT_BYTES[type] * product(dims);
}
