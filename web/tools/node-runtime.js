// ONNX Runtime's WebAssembly module under Node.js, without a site: for derive-host.js and the kernels' tests.

import { allocate, check, heap, onStack, setModule, wasm, word } from "../bridge/ort-heap.js";
import { adopt, bytesOf, createZeros, releaseTensor } from "../bridge/ort-tensors.js";

/** @typedef {{type: number, dims: number[], bytes: Uint8Array}} Tensor */

const ONLY_FATAL_LOGS = 4;

/**
 * @param {Function} factory the loader's default export
 * @param {WebAssembly.Module} module
 * @param {number} threads
 * @param {(instance: WebAssembly.Instance, imports: WebAssembly.Imports) => object} prepare gives the instance
 *   that the loader gets
 */
export async function startRuntime(factory, module, threads, prepare) {
  /** @type {{instance: WebAssembly.Instance, imports: WebAssembly.Imports}[]} */
  const made = [];
  /** @type {(imports: WebAssembly.Imports, done: Function) => void} */
  const instantiateWasm = (imports, done) => {
    const instance = new WebAssembly.Instance(module, imports);
    made.push({ instance, imports });
    done(prepare(instance, imports), module);
  };
  setModule(await factory({ numThreads: threads, instantiateWasm }));
  check(wasm._OrtInit(threads, ONLY_FATAL_LOGS) === 0);
  return { wasm, ...made[0] };
}

/** @param {Uint8Array} graph @param {{addTo(options: number): void}} [domain] */
export function openSession(graph, domain) {
  const pointer = allocate(graph.length);
  heap().set(graph, pointer);
  const options = wasm._OrtCreateSessionOptions(0, false, false, 0, false, 0, 0, ONLY_FATAL_LOGS, 0, 0);
  try {
    domain?.addTo(options);
    const session = wasm._OrtCreateSession(pointer, graph.length, options) >>> 0;
    check(session !== 0);
    return session;
  } finally {
    wasm._OrtReleaseSessionOptions(options);
    wasm._free(pointer);
  }
}

/**
 * @param {number} session @param {Record<string, Tensor>} feeds @param {string[]} wanted
 * @returns {Tensor[]}
 */
export function runSession(session, feeds, wanted) {
  const stack = wasm.stackSave();
  const tensors = Object.values(feeds).map(({ type, dims, bytes }) => {
    const tensor = createZeros(type, dims);
    bytesOf(tensor).set(bytes);
    return tensor;
  });
  try {
    const [inputNames, outputNames] = [Object.keys(feeds), wanted].map((names) =>
      onStack(names.map(cString)),
    );
    const [inputs, outputs] = [onStack(tensors), onStack(wanted.map(() => 0))];
    check(!wasm._OrtRun(session, inputNames, inputs, tensors.length, outputNames, wanted.length, outputs, 0));
    return wanted.map((_, index) => {
      const [tensor, type, dims] = adopt(word(outputs, index));
      tensors.push(Number(tensor));
      return { type, dims, bytes: bytesOf(Number(tensor)).slice() };
    });
  } finally {
    wasm.stackRestore(stack);
    tensors.forEach(releaseTensor);
  }
}

/** On the stack. @param {string} text */
function cString(text) {
  const size = wasm.lengthBytesUTF8(text) + 1;
  const pointer = wasm.stackAlloc(size) >>> 0;
  wasm.stringToUTF8(text, pointer, size);
  return pointer;
}
