// ONNX Runtime's WebAssembly module, called directly. Its public API copies every input and output on each
// run; here tensors stay in its heap, and Python holds only their handles. These functions are private to
// onnxruntime-web, so its version is pinned and only the files named `ort*` touch them.

import { collectSoon } from "./garbage.js";
import { readFiles } from "./ort-files.js";
import { allocate, check, heap, onStack, outWords, setModule, wasm, word } from "./ort-heap.js";
import { countBorrowed, SessionTables } from "./ort-tables.js";
import { adopt, countTensors, pack, releaseTensor, unpack } from "./ort-tensors.js";
import { vendorUrl } from "./site.js";
import { asError, compile, once } from "./starting.js";
import { downloadStatic } from "./static.js";

export { bytesOf, copy, createTensors, firstRows, releaseTensor } from "./ort-tensors.js";

/**
 * @typedef {import("./ort-tensors.js").Facts} Facts
 * @typedef {{name: string, type: number, dims: (number | string)[], pointer: number}} Port
 * @typedef {[number[], number[], number]} Call the inputs' name pointers, the outputs', and how many of the
 *   first outputs will only be read
 * @typedef {{inputs: Port[], outputs: Port[], calls: Call[], tables: SessionTables}} Session
 */

/**
 * @template [File=import("./ort-files.js").FileName]
 * @typedef {import("./ort-files.js").Wish<File>} Wish
 */

const ONLY_FATAL_LOGS = 4;
const ALL_OPTIMIZATIONS = 99;

let runOptions = 0;
/** Our operators. @type {any} */
let domain;
let usesOperators = true;
/** @type {Map<number, Session>} */
const sessions = new Map();
/** The lines that the module prints, while they are wanted. @type {string[] | undefined} */
let printed;
/** Modules that are starting. Nothing else refers to their threads, which Firefox would collect. */
const starting = new Set();

/** Fetch and compile the module. This can run beside other start-up work. */
export const prepare = once(() =>
  Promise.all([importLoader(), compile(vendorUrl("ort-wasm-simd-threaded.wasm"))]),
);

/** Threads start from the loader's address, which must be of the page's origin. From another one it is copied. */
async function importLoader() {
  const url = vendorUrl("ort-wasm-simd-threaded.mjs");
  if (!crossOriginIsolated || new URL(url).origin === origin) return import(url);
  return import(URL.createObjectURL(new Blob([await downloadStatic(url)], { type: "text/javascript" })));
}

/** How many threads can run here. */
export function cores() {
  return globalThis.crossOriginIsolated ? navigator.hardwareConcurrency || 1 : 1;
}

/** Start the runtime, and give the threads in use. The first call fixes them for good. */
export const start = once(instantiate);

/** @param {number} threads */
async function instantiate(threads) {
  const [factory, module] = await prepare();
  let [host, kernels] = [{}, []];
  const started = await new Promise((resolve, reject) => {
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
    const settings = { numThreads: threads, instantiateWasm, locateFile }; // Emscripten makes this its module.
    starting.add(settings);
    // The module takes no `print` setting: it keeps whatever `console.log` is when it is made.
    const { log } = console;
    console.log = (line) => (printed ? printed.push(line) : log(line));
    try {
      factory.default(settings).then(resolve, reject);
    } finally {
      console.log = log;
    }
  }).finally(() => starting.clear());
  setModule(started);
  check(wasm._OrtInit(threads, ONLY_FATAL_LOGS) === 0);
  runOptions = wasm._OrtCreateRunOptions(ONLY_FATAL_LOGS, 0, false, 0);
  domain = new factory.Domain({ ...host, allocate, free: wasm._free }, kernels, threads);
  return threads;
}

/**
 * Choose the code for int8 products, once the runtime has started.
 * @param {string} [name] the fastest, unless given
 * @returns {boolean} whether it can run here
 */
export function chooseKernel(name) {
  return domain.dispatcher.choose(name);
}

/** What the model runs on, once the runtime has started. @returns {string} JSON */
export function device() {
  const { kernel, threads } = domain.dispatcher;
  return JSON.stringify({ kernel: kernel.name, threads });
}

/** Whether sessions that open from now on get our operators. @param {boolean} on */
export function useOperators(on) {
  usesOperators = on;
}

/** Whether our products leave out a ReLU's zeros, once the runtime has started. @param {boolean} on */
export function skipZeros(on) {
  domain.dispatcher.skipsZeros = on;
}

/** Sessions that were opened before Python asked for them. @type {Map<string, Promise<string | undefined>>} */
const early = new Map();

/** @param {Wish} wish */
const keyOf = (wish) => JSON.stringify([wish, usesOperators]);

/**
 * @param {Wish<import("./ort-files.js").StoredFile>} wish
 * @returns {Promise<string>} JSON: the session's handle, inputs and outputs
 */
export async function createSession(...wish) {
  const opening = early.get(keyOf(wish));
  early.delete(keyOf(wish));
  return (await opening) ?? openSession(wish, await readFiles(wish));
}

/**
 * Open these sessions in turn, for `createSession` to find. It opens for itself any that fail here.
 * @param {import("./ort-files.js").Early} sessions
 */
export function openEarly({ threads, sessions }) {
  /** @type {Promise<unknown>} */
  let last = start(threads);
  for (const { wish, bytes } of sessions.splice(0)) {
    const opening = last.then(() => openSession(wish, bytes));
    last = opening;
    early.set(
      keyOf(wish),
      opening.catch(() => undefined),
    );
  }
}

/** Release the early sessions that nobody has asked for. */
export function dropEarly() {
  for (const opening of early.values())
    void opening.then((session) => session && releaseSession(JSON.parse(session).handle));
  early.clear();
}

/** @param {Wish} wish @param {Uint8Array[]} bytes of its graph, and then of its weights */
function openSession([, data, optimize, profiled], [model, ...weights]) {
  let [pointer, options, handle] = [0, 0, 0];
  const tables = new SessionTables(data);
  try {
    pointer = allocate(model.length);
    heap().set(model, pointer);
    data.forEach(([name], index) => wasm.mountExternalData(name, weights[index]));
    const level = optimize ? ALL_OPTIMIZATIONS : 0;
    options = wasm._OrtCreateSessionOptions(level, false, false, 0, profiled, 0, 0, ONLY_FATAL_LOGS, 0, 0);
    if (usesOperators) {
      domain.addTo(options);
      for (const [name, tensor] of tables.borrow()) domain.lendTo(options, name, tensor);
    }
    domain.onTable = tables.offer.bind(tables);
    handle = wasm._OrtCreateSession(pointer, model.length, options) >>> 0;
    check(handle !== 0);
    const session = describeSession(handle);
    sessions.set(handle, { ...session, tables });
    return JSON.stringify({ handle, ...session });
  } catch (error) {
    tables.close(() => handle && wasm._OrtReleaseSession(handle));
    throw asError(error);
  } finally {
    wasm.unmountExternalData();
    collectSoon();
    if (options) wasm._OrtReleaseSessionOptions(options);
    wasm._free(pointer);
  }
}

/** @param {number} handle @returns {Omit<Session, "tables">} */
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
  return { inputs: ports.slice(0, inputs), outputs: ports.slice(inputs), calls: [] };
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
  const { inputs, outputs, tables } = /** @type {Session} */ (sessions.get(handle));
  for (const port of [...inputs, ...outputs]) wasm._OrtFree(port.pointer);
  tables.close(() => wasm._OrtReleaseSession(handle));
  sessions.delete(handle);
}

/**
 * @param {number} handle
 * @param {string} call JSON: a `Call`
 * @returns {number} what stands for it in a request to `run`
 */
export function defineCall(handle, call) {
  return /** @type {Session} */ (sessions.get(handle)).calls.push(JSON.parse(call)) - 1;
}

/**
 * Each call from Python has its price, so small tensors travel inside the request and the answer.
 * @param {number} handle
 * @param {string} request JSON: the call's number, the inputs' tensors, and the outputs'. An output's tensor
 *   is 0, or the one to write into.
 * @returns {string} JSON: the `Facts` of each output that was 0
 */
export function run(handle, request) {
  /** @type {[number, (number | Facts)[], number[]]} */
  const [call, given, outputs] = JSON.parse(request);
  const [inputNames, outputNames, read] = /** @type {Session} */ (sessions.get(handle)).calls[call];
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
    const made = [];
    for (let index = 0; index < outputs.length; index++)
      if (!outputs[index]) made.push(adopt(word(outValues, index)));
    return JSON.stringify(made.map((facts, index) => (index < read ? pack(facts, temporary) : facts)));
  } catch (error) {
    throw asError(error);
  } finally {
    wasm.stackRestore(stack);
    temporary.forEach(releaseTensor);
  }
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
  return {
    tensors: countTensors(),
    sessions: sessions.size,
    borrowedTables: countBorrowed(),
    heapBytes: wasm ? heap().length : 0,
  };
}
