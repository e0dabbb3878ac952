// Usage: node derive-host.js NPM_FOLDER KERNELS_FOLDER GRAPH OUTFILE. Writes kernel/host.js for the release of
// onnxruntime-web in that folder, by running it. GRAPH is one MatMulInteger. upgrade_runtime.py calls this.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import { SWITCH } from "../kernel/install.js";
import { FUNCTIONS, SPARSE_FUNCTIONS } from "../kernel/operators/ort-api.js";
import { openSession, runSession, startRuntime } from "./node-runtime.js";

const [npmFolder, kernelsFolder, graph, outfile] = process.argv.slice(2);
const release = join(npmFolder, "node_modules/onnxruntime-web");
const { version } = JSON.parse(readFileSync(join(release, "package.json"), "utf8"));
const runtime = join(release, "dist/ort-wasm-simd-threaded");
const binary = readFileSync(`${runtime}.wasm`);
const module = new WebAssembly.Module(binary);

/** @template T @param {string} what @param {T[]} found */
function theOnly(what, found) {
  if (found.length === 1) return found[0];
  throw new Error(`onnxruntime-web ${version} has ${found.length} candidates for ${what}, not 1.`);
}

const memoryImport = theOnly(
  "its memory",
  WebAssembly.Module.imports(module).filter(({ kind }) => kind === "memory"),
);
const tableExport = theOnly(
  "its table",
  WebAssembly.Module.exports(module).filter(({ kind }) => kind === "table"),
);

/** The exports that the loader has called. @type {string[]} */
const called = [];
const { default: factory } = await import(pathToFileURL(`${runtime}.mjs`).href);
const { wasm, instance, imports } = await startRuntime(factory, module, 1, ({ exports }) => {
  const watched = Object.entries(exports).map(([name, value]) => [
    name,
    typeof value === "function"
      ? (/** @type {unknown[]} */ ...words) => (called.push(name), value(...words))
      : value,
  ]);
  return { exports: Object.fromEntries(watched) };
});
const memory = /** @type {WebAssembly.Memory} */ (imports[memoryImport.module][memoryImport.name]);
const table = /** @type {WebAssembly.Table} */ (instance.exports[tableExport.name]);

function findStackPointer() {
  called.length = 0;
  wasm.stackSave();
  return theOnly("its stack pointer", called);
}

/** `OrtApi` is where the functions that we call have the right numbers of parameters, at their distances. */
function findApi() {
  const words = new Uint32Array(memory.buffer);
  const parametersAt = (/** @type {number} */ at) => words[at] < table.length && table.get(words[at])?.length;
  const { first, count } = SPARSE_FUNCTIONS;
  const wanted = Object.values(FUNCTIONS);
  const found = [];
  for (let at = 0; at < words.length; at++) {
    // Functions that the linker has merged with others would break this run of places.
    let spare = 1;
    while (spare < count && words[at + first + spare] === words[at + first] + spare) spare++;
    if (spare === count && wanted.every(([place, parameters]) => parametersAt(at + place) === parameters))
      found.push({ api: 4 * at, spareSlot: words[at + first] });
  }
  return theOnly(`OrtApi with ${Object.keys(FUNCTIONS).join(", ")}`, found);
}

/** Puts our stand-in before every function of its type, and sees which of them a product calls. */
function findProduct() {
  const [rows, columns, depth] = [3, 32, 24];
  const noise = (/** @type {number[]} */ ...dims) => ({
    type: 2,
    dims,
    bytes: Uint8Array.from({ length: dims[0] * dims[1] }, (_, index) => index * index * 37 + 11),
  });
  const zero = (/** @type {number} */ byte) => ({ type: 2, dims: [], bytes: Uint8Array.of(byte) });
  const feeds = { left: noise(rows, depth), weights: noise(depth, columns), a: zero(77), b: zero(128) };
  const session = openSession(readFileSync(graph));
  const sums = () => runSession(session, feeds, ["sums"])[0].bytes.join();
  const expected = sums();

  const kernel = new WebAssembly.Module(readFileSync(join(kernelsFolder, "words.wasm")));
  const env = { memory, __indirect_function_table: table, stackPointer: wasm.stackSave };
  const standIn = (/** @type {Function} */ fallback) =>
    new WebAssembly.Instance(kernel, { env: { ...env, fallback } }).exports.multiply;
  /** @type {[number, Function][]} */
  const candidates = [];
  /** @type {number[]} */
  const passedOn = [];
  for (let slot = 0; slot < table.length; slot++) {
    const original = table.get(slot);
    if (original?.length !== 6) continue;
    try {
      standIn(original);
    } catch (error) {
      if (error instanceof WebAssembly.LinkError) continue; // its parameters or its result are of other types
      throw error;
    }
    const watch = (/** @type {number[]} */ ...words) => {
      if (words.slice(2).join() === [0, rows, 0, columns].join()) passedOn.push(slot);
      original(...words);
    };
    candidates.push([slot, original]);
    table.set(slot, standIn(watch));
  }
  wasm.setValue(SWITCH, 2, "i8"); // pass everything on
  sums();
  const productSlot = theOnly("MlasGemmQuantOperation", passedOn.splice(0));

  for (const [slot, original] of candidates) if (slot !== productSlot) table.set(slot, original);
  wasm.setValue(SWITCH, 0, "i8");
  if (sums() !== expected || passedOn.length)
    throw new Error(`The mlas.h of onnxruntime-web ${version} no longer matches kernel/src/mlas.h.`);
  return productSlot;
}

const stackPointer = findStackPointer();
const { api, spareSlot } = findApi();
writeFileSync(
  outfile,
  `// What the kernels know of onnxruntime-web ${version}. tools/upgrade_runtime.py writes this file.

/** Of ort-wasm-simd-threaded.wasm. No site is built with a different file. */
export const SHA256 = "${createHash("sha256").update(binary).digest("hex")}";

/** The place of \`MlasGemmQuantOperation\` for unsigned activations in the table of functions. */
export const PRODUCT_SLOT = ${findProduct()};

/** The address of \`OrtApi\`, which holds its functions' places in that table. */
export const API = ${api};

/** The first place of the API's functions for sparse tensors, which nothing calls. */
export const SPARE_SLOT = ${spareSlot};

export const NAMES = { imports: "${memoryImport.module}", memory: "${memoryImport.name}", table: "${tableExport.name}", stackPointer: "${stackPointer}" };
`,
);
