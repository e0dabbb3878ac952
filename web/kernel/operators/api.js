// The part of ONNX Runtime's C API that a custom operator needs. Its functions are in the module's table.

import { API } from "../host.js";
import { FUNCTIONS } from "./ort-api.js";

/**
 * @typedef {{data: number, dims: number[]}} Tensor
 * @typedef {object} Runtime
 * @property {WebAssembly.Memory} memory
 * @property {WebAssembly.Table} table
 * @property {(size: number) => number} allocate
 * @property {(pointer: number) => void} free
 */

export const [FLOAT, UINT8, INT32, INT64] = [1, 2, 6, 7];
/** An input that a node does not have. @type {Tensor} */
export const ABSENT = { data: 0, dims: [] };
const INVALID_ARGUMENT = 2;
const OUT_OF_MEMORY = "There is not enough memory. Try a shorter text or a smaller batch.";

export class Api {
  /** @type {Uint32Array} */
  #words = new Uint32Array();
  /** @type {Map<string, number>} */
  #names = new Map();
  #out; // room for a call's answers

  /** @param {Runtime} runtime */
  constructor(runtime) {
    this.runtime = runtime;
    this.#out = runtime.allocate(64);
    this.name(OUT_OF_MEMORY); // while there is room for it
    const functions = Object.entries(FUNCTIONS).map(([name, [place]]) => [
      name,
      runtime.table.get(this.word(API + 4 * place)),
    ]);
    /** @type {Record<keyof FUNCTIONS, (...words: number[]) => number>} */
    this.c = Object.fromEntries(functions);
  }

  /** A view of the memory, which may have grown, that reaches this address. @param {number} end */
  words(end) {
    if (4 * this.#words.length < end) this.#words = new Uint32Array(this.runtime.memory.buffer);
    return this.#words;
  }

  /** @param {number} address */
  word(address) {
    return this.words(address + 4)[address / 4];
  }

  /** @param {number} address @param {number} word */
  setWord(address, word) {
    this.words(address + 4)[address / 4] = word;
  }

  /** @param {number} address @param {number[]} words */
  write(address, words) {
    for (let index = 0; index < words.length; index++) this.setWord(address + 4 * index, words[index]);
  }

  /** @param {Tensor} tensor */
  floats({ data, dims }) {
    return new Float32Array(this.words(data + 4 * sizeOf(dims)).buffer, data, sizeOf(dims));
  }

  /** A C string that stays. @param {string} text */
  name(text) {
    if (!this.#names.has(text)) this.#names.set(text, this.#string(text));
    return Number(this.#names.get(text));
  }

  /** Throws what an API function's status says. @param {number} status */
  check(status) {
    if (!status) return;
    const message = this.#textAt(this.c.GetErrorMessage(status) >>> 0);
    this.c.ReleaseStatus(status);
    throw new Error(message);
  }

  /** The reverse, for what ONNX Runtime calls. @param {() => void} action */
  statusOf(action) {
    try {
      action();
      return 0;
    } catch (error) {
      // An exception of C++ comes as its address. The functions that we call throw only when they allocate.
      if (!(error instanceof Error)) return this.c.CreateStatus(INVALID_ARGUMENT, this.name(OUT_OF_MEMORY));
      const message = this.#string(error.message);
      const status = this.c.CreateStatus(INVALID_ARGUMENT, message);
      this.runtime.free(message);
      return status;
    }
  }

  /** @param {string} name */
  createDomain(name) {
    return this.#answer(this.c.CreateCustomOpDomain(this.name(name), this.#out));
  }

  /** @param {number} node @param {string} name @param {number} [otherwise] for a node that may lack it */
  wholeAttribute(node, name, otherwise) {
    const status = this.c.KernelInfoGetAttribute_int64(node, this.name(name), this.#out);
    if (!status || otherwise === undefined) return this.#answer(status);
    this.c.ReleaseStatus(status);
    return otherwise;
  }

  /** A float's bits. @param {number} node @param {string} name */
  floatAttribute(node, name) {
    return this.#answer(this.c.KernelInfoGetAttribute_float(node, this.name(name), this.#out));
  }

  /** @param {number} node @param {number} index @returns {Tensor | undefined} if it is a constant */
  constantInput(node, index) {
    const value = this.#answer(
      this.c.KernelInfoGetConstantInput_tensor(node, index, this.#out + 4, this.#out),
    );
    return this.word(this.#out + 4) ? this.#tensor(value) : undefined;
  }

  /** @param {number} node @param {number} index */
  inputName(node, index) {
    const text = this.runtime.allocate(
      this.#answer(this.c.KernelInfo_GetInputName(node, index, 0, this.#out)),
    );
    try {
      this.check(this.c.KernelInfo_GetInputName(node, index, text, this.#out));
      return this.#textAt(text);
    } finally {
      this.runtime.free(text);
    }
  }

  /** @param {number} call @param {number} index */
  input(call, index) {
    const value = this.#answer(this.c.KernelContext_GetInput(call, index, this.#out));
    return value ? this.#tensor(value) : ABSENT;
  }

  /** @param {number} call @param {number} index @param {number[]} dims @returns {Tensor} */
  output(call, index, dims) {
    const shape = this.#out + 8;
    for (let axis = 0; axis < dims.length; axis++) {
      this.setWord(shape + 8 * axis, dims[axis]);
      this.setWord(shape + 8 * axis + 4, 0);
    }
    const value = this.#answer(this.c.KernelContext_GetOutput(call, index, shape, dims.length, this.#out));
    return { data: this.#answer(this.c.GetTensorMutableData(value, this.#out)), dims };
  }

  /** @param {number} value @returns {Tensor} */
  #tensor(value) {
    const out = this.#out;
    const shape = this.#answer(
      this.c.GetTensorElementTypeAndShapeDataReference(value, out + 4, out, out + 8),
    );
    // Pushing would reserve room for 17. This runs hundreds of times a step, and garbage grows the heap.
    const dims = new Array(this.word(out + 8));
    for (let axis = 0; axis < dims.length; axis++) dims[axis] = this.word(shape + 8 * axis);
    return { data: this.#answer(this.c.GetTensorMutableData(value, out)), dims };
  }

  /** @param {number} status */
  #answer(status) {
    this.check(status);
    return this.word(this.#out);
  }

  /** @param {number} address of a C string */
  #textAt(address) {
    const bytes = new Uint8Array(this.runtime.memory.buffer, address);
    return new TextDecoder().decode(bytes.slice(0, bytes.indexOf(0)));
  }

  /** @param {string} text */
  #string(text) {
    const bytes = new TextEncoder().encode(`${text}\0`);
    const pointer = this.runtime.allocate(bytes.length);
    new Uint8Array(this.runtime.memory.buffer).set(bytes, pointer);
    return pointer;
  }
}

/** @param {number[]} dims */
export function sizeOf(dims) {
  return dims.reduce((all, size) => all * size, 1);
}

/** @param {Tensor} tensor @param {number[]} dims */
export function has(tensor, ...dims) {
  return tensor.dims.length === dims.length && dims.every((size, axis) => size === tensor.dims[axis]);
}

/** The kernels trust their jobs, so shapes are checked first. @param {boolean} fit @param {Tensor[]} tensors */
export function expectShapes(fit, ...tensors) {
  if (!fit) throw new Error(`These shapes do not fit: ${tensors.map(({ dims }) => `[${dims}]`).join(" ")}.`);
}
