// ONNX Runtime's WebAssembly module, called directly. Its public API copies every input and output on each
// run; here tensors stay in its heap, and Python holds only their handles. These functions are private to
// onnxruntime-web, so its version is pinned and no other file touches them.

import { collectSoon } from "./garbage.js";
import { vendorUrl } from "./site.js";
import { importThreaded } from "./threaded.js";

/**
 * @typedef {{read(): Promise<Uint8Array>, size: number}} StoredFile
 * @typedef {{type: number, dims: number[], data: number, owned: boolean}} Tensor
 * @typedef {[number | string, number, number[]]} Facts a tensor's handle or base64 bytes, its type and dims
 * @typedef {{name: string, type: number, dims: (number | string)[], pointer: number}} Port
 * @typedef {{inputs: Port[], outputs: Port[]}} Session
 */

/** Bytes per element, by ONNX element type. @type {Record<number, number>} */
const ELEMENT_BYTES = { 1: 4, 2: 1, 3: 1, 4: 2, 5: 2, 6: 4, 7: 8, 9: 1, 10: 2, 11: 8, 12: 4, 13: 8 };
const KERNEL_NAMES = ["stock", "words", "bytes"]; // slowest first
const SMALL_BYTES = 2048;
const ON_CPU = 1;
const ONLY_FATAL_LOGS = 4;
const ALL_OPTIMIZATIONS = 99;

/** @type {any} */
let wasm;
let runOptions = 0;
/** Those that can run here, slowest first. @type {object[]} */
let kernels = [];
/** Our operators. @type {any} */
let domain;
let fusing = true;
/** @type {Promise<[any, WebAssembly.Module]> | undefined} */
let compiling;
/** @type {Promise<number> | undefined} */
let starting;
/** @type {Map<number, Tensor>} */
const tensors = new Map();
/** @type {Map<number, Session>} */
const sessions = new Map();
/** The lines that the module prints, while they are wanted. @type {string[] | undefined} */
let printed;

/** Fetch and compile the module. This can run beside other start-up work. */
export function prepare() {
  compiling ??= Promise.all([importThreaded(vendorUrl("ort-wasm-simd-threaded.mjs")), compile()]).catch(
    (error) => {
      compiling = undefined;
      throw error;
    },
  );
  return compiling;
}

async function compile() {
  const url = vendorUrl("ort-wasm-simd-threaded.wasm");
  const response = await fetch(url);
  if (!response.ok) throw new Error(`Could not download ${url}: status ${response.status}.`);
  const typed = response.headers.get("content-type") === "application/wasm";
  return typed ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

/** How many threads can run here. */
export function cores() {
  return globalThis.crossOriginIsolated ? navigator.hardwareConcurrency || 1 : 1;
}

/**
 * Start the runtime. The first call fixes the threads for good.
 * @param {number} threads
 * @returns {Promise<number>} the threads in use
 */
export function start(threads) {
  starting ??= instantiate(threads).catch((error) => {
    starting = undefined;
    throw asError(error);
  });
  return starting;
}

/** @param {number} threads */
async function instantiate(threads) {
  const [factory, module] = await prepare();
  let host = {};
  wasm = await new Promise((resolve, reject) => {
    /** @type {(imports: WebAssembly.Imports, done: Function) => void} */
    const instantiateWasm = (imports, done) => {
      WebAssembly.instantiate(module, imports)
        .then((instance) => {
          kernels = factory.installKernels(instance, imports);
          host = factory.hostOf(instance, imports);
          done(instance, module);
        })
        .catch(reject);
    };
    const locateFile = (/** @type {string} */ name) => name;
    // The module takes no `print` setting: it keeps whatever `console.log` is when it is made.
    const { log } = console;
    console.log = (line) => (printed ? printed.push(line) : log(line));
    try {
      factory.default({ numThreads: threads, instantiateWasm, locateFile }).then(resolve, reject);
    } finally {
      console.log = log;
    }
  });
  check(wasm._OrtInit(threads, ONLY_FATAL_LOGS) === 0);
  runOptions = wasm._OrtCreateRunOptions(ONLY_FATAL_LOGS, 0, false, 0);
  domain = new factory.Domain({ ...host, allocate, free: wasm._free }, kernels.at(-1), threads);
  return threads;
}

/**
 * Choose the code for int8 products, once the runtime has started. All give the same results.
 * @param {"stock" | "words" | "bytes"} name
 * @returns {Promise<boolean>} whether it can run here; if not, the one before it does
 */
export async function chooseKernel(name) {
  const place = KERNEL_NAMES.indexOf(name);
  if (place < 0) throw new Error(`Unknown kernel ${name}. The kernels are: ${KERNEL_NAMES.join(", ")}.`);
  const [factory] = await prepare();
  factory.skipKernels(heap(), KERNEL_NAMES.length - 1 - place);
  domain.crew.kernel = kernels.slice(0, Math.max(place, 1)).at(-1);
  return place <= kernels.length;
}

/** Whether sessions that open from now on get our operators. @param {boolean} on */
export function useOperators(on) {
  fusing = on;
}

/**
 * @param {StoredFile[]} graph its shards
 * @param {[string, StoredFile[]][]} data the external weights: each file's name and shards
 * @param {boolean} optimize
 * @param {boolean} profiled
 * @returns {Promise<string>} JSON: the session's handle, inputs and outputs
 */
export async function createSession(graph, data, optimize, profiled) {
  // One by one, because checking a file takes a copy of it.
  const model = await readJoined(graph);
  /** @type {Uint8Array[]} */
  const weights = [];
  for (const [, shards] of data) weights.push(await readJoined(shards));
  let [pointer, options] = [0, 0];
  try {
    pointer = allocate(model.length);
    heap().set(model, pointer);
    data.forEach(([name], index) => wasm.mountExternalData(name, weights[index]));
    const level = optimize ? ALL_OPTIMIZATIONS : 0;
    options = wasm._OrtCreateSessionOptions(level, false, false, 0, profiled, 0, 0, ONLY_FATAL_LOGS, 0, 0);
    if (fusing) domain.addTo(options);
    const handle = wasm._OrtCreateSession(pointer, model.length, options) >>> 0;
    check(handle !== 0);
    const session = describeSession(handle);
    sessions.set(handle, session);
    return JSON.stringify({ handle, ...session });
  } catch (error) {
    throw asError(error);
  } finally {
    wasm.unmountExternalData();
    collectSoon();
    if (options) wasm._OrtReleaseSessionOptions(options);
    wasm._free(pointer);
  }
}

/** @param {StoredFile[]} shards */
async function readJoined(shards) {
  if (shards.length === 1) return shards[0].read();
  const joined = new Uint8Array(shards.reduce((sum, shard) => sum + shard.size, 0));
  let at = 0;
  for (const shard of shards) {
    joined.set(await shard.read(), at);
    at += shard.size;
  }
  return joined;
}

/** @param {number} handle @returns {Session} */
function describeSession(handle) {
  const [inputs, outputs] = outWords(2, (at) => wasm._OrtGetInputOutputCount(handle, at, at + 4));
  const ports = Array.from({ length: inputs + outputs }, (_, index) => {
    const [pointer, facts] = outWords(2, (at) => wasm._OrtGetInputOutputMetadata(handle, index, at, at + 4));
    const type = word(facts, 0);
    const rank = type ? word(facts, 1) : 0;
    const dims = Array.from({ length: rank }, (_, axis) => {
      const symbol = word(facts, 2 + axis);
      return symbol ? wasm.UTF8ToString(symbol) : word(facts, 2 + rank + axis) | 0;
    });
    wasm._OrtFree(facts);
    return { name: wasm.UTF8ToString(pointer), type, dims, pointer };
  });
  return { inputs: ports.slice(0, inputs), outputs: ports.slice(inputs) };
}

/** A profiled session's record, which the module can only print. @param {number} handle */
export function endProfile(handle) {
  printed = [];
  try {
    wasm._OrtFree(wasm._OrtEndProfiling(handle));
    return printed.join("\n");
  } finally {
    printed = undefined;
  }
}

/** @param {number} handle */
export function releaseSession(handle) {
  const { inputs, outputs } = /** @type {Session} */ (sessions.get(handle));
  for (const port of [...inputs, ...outputs]) wasm._OrtFree(port.pointer);
  wasm._OrtReleaseSession(handle);
  sessions.delete(handle);
}

/**
 * Each call from Python has its price, so small tensors travel inside the request and the answer.
 * @param {number} handle
 * @param {string} request JSON: the inputs' name pointers and tensors, then the outputs', then how many of
 *   the first outputs will only be read. An output's tensor is 0, or the one to write into.
 * @returns {string} JSON: the `Facts` of each output that was 0
 */
export function run(handle, request) {
  /** @type {[number[], (number | Facts)[], number[], number[], number]} */
  const [inputNames, given, outputNames, outputs, read] = JSON.parse(request);
  /** @type {number[]} */
  const temporary = [];
  const stack = wasm.stackSave();
  try {
    const inputs = given.map((input) => (typeof input === "number" ? input : unpack(input, temporary)));
    const [inNames, inValues, outNames, outValues] = [inputNames, inputs, outputNames, outputs].map(onStack);
    const failed = wasm._OrtRun(
      ...[handle, inNames, inValues, inputs.length, outNames, outputs.length, outValues, runOptions],
    );
    check(!failed);
    const made = outputs.flatMap((target, index) => (target ? [] : [adopt(word(outValues, index))]));
    return JSON.stringify(made.map((facts, index) => (index < read ? pack(facts, temporary) : facts)));
  } catch (error) {
    throw asError(error);
  } finally {
    wasm.stackRestore(stack);
    temporary.forEach(releaseTensor);
  }
}

/** @param {Facts} facts @param {number[]} temporary */
function unpack([content, type, dims], temporary) {
  const handle = createTensor(type, ...dims);
  temporary.push(handle);
  const [bytes, text] = [bytesOf(handle), atob(String(content))];
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return handle;
}

/** @param {Facts} facts @param {number[]} temporary @returns {Facts} */
function pack(facts, temporary) {
  const [handle, type, dims] = facts;
  if (byteLength(type, dims) > SMALL_BYTES) return facts;
  temporary.push(Number(handle));
  return [btoa(String.fromCharCode(...bytesOf(Number(handle)))), type, dims];
}

/** @param {number} handle an output that the runtime allocated @returns {Facts} */
function adopt(handle) {
  const [type, data, shape, rank] = outWords(4, (at) =>
    wasm._OrtGetTensorData(handle, at, at + 4, at + 8, at + 12),
  );
  const dims = Array.from({ length: rank }, (_, axis) => word(shape, axis));
  wasm._OrtFree(shape);
  tensors.set(handle, { type, dims, data, owned: false });
  return [handle, type, dims];
}

/**
 * A tensor of zeros.
 * @param {number} type
 * @param {number[]} dims
 */
export function createTensor(type, ...dims) {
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
  const { type, dims, data } = tensor;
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
  tensors.set(handle >>> 0, tensor);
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

/** Resolves after the messages that are waiting. A timer would be slowed to 4 ms or more. */
export function nextTask() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** What is alive, for finding leaks. */
export function census() {
  return { tensors: tensors.size, sessions: sessions.size, heapBytes: wasm ? heap().length : 0 };
}

/** @param {number} handle */
function tensorOf(handle) {
  return /** @type {Tensor} */ (tensors.get(handle));
}

/** @returns {Uint8Array} */
function heap() {
  wasm.getValue(0, "i8"); // renews the views if another thread has grown the memory
  return wasm.HEAPU8;
}

/** @param {number} size */
function allocate(size) {
  const pointer = size < 2 ** 32 ? wasm._malloc(Math.max(size, 1)) >>> 0 : 0;
  if (!pointer) throw new Error(`out of memory: could not allocate ${Math.ceil(size / 1e6)} MB`);
  return pointer;
}

/** @param {number[]} sizes */
function product(sizes) {
  return sizes.reduce((all, size) => all * size, 1);
}

/** @param {number} type @param {number[]} dims */
function byteLength(type, dims) {
  return ELEMENT_BYTES[type] * product(dims);
}

/** @param {number} pointer @param {number} index */
function word(pointer, index) {
  return wasm.getValue(pointer + 4 * index, "*") >>> 0;
}

/** @param {number[]} words */
function onStack(words) {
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
function outWords(count, call) {
  const stack = wasm.stackSave();
  try {
    const pointer = wasm.stackAlloc(4 * count) >>> 0;
    check(call(pointer) === 0);
    return Array.from({ length: count }, (_, index) => word(pointer, index));
  } finally {
    wasm.stackRestore(stack);
  }
}

/** @param {boolean} succeeded */
function check(succeeded) {
  if (succeeded) return;
  const [, message] = outWords(2, (at) => wasm._OrtGetLastError(at, at + 4));
  throw new Error(message ? wasm.UTF8ToString(message) : "unknown error");
}

/** The runtime can throw a bare number, on which Python's `await` would hang. @param {unknown} thrown */
function asError(thrown) {
  return thrown instanceof Error ? thrown : new Error(`internal error ${thrown}; it may be out of memory`);
}
