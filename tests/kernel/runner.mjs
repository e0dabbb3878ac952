// Usage: node runner.mjs LOADER WASM [MOST_PAGES]. Says what it has started with, then answers a request a line.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

import { allocate } from "../../web/bridge/ort-heap.js";
import { openSession, runSession, startRuntime } from "../../web/tools/node-runtime.js";

const THREADS = 2;
const [loader, binary, mostPages = Infinity] = process.argv.slice(2);

const askedPages = [];
WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct(Memory, [limits]) {
    askedPages.push(limits.maximum);
    if (limits.maximum > mostPages) throw new RangeError("Out of memory");
    return new Memory(limits);
  },
});

const factory = await import(pathToFileURL(loader));
const module = new WebAssembly.Module(readFileSync(binary));
let kernels;
const { wasm, instance, imports } = await startRuntime(
  factory.default,
  module,
  THREADS,
  (instance, imports) => {
    kernels = factory.installKernels(instance, imports);
    return instance;
  },
);
const host = { ...factory.hostOf(instance, imports), allocate, free: wasm._free };
const domain = new factory.Domain(host, kernels, THREADS);
const names = kernels.map(({ name }) => name);
console.log(JSON.stringify({ kernels: names, chosen: domain.dispatcher.kernel.name, askedPages }));

const decoded = (tensor) => ({ ...tensor, bytes: Buffer.from(tensor.bytes, "base64") });
const encoded = (tensor) => ({ ...tensor, bytes: Buffer.from(tensor.bytes).toString("base64") });

for await (const line of createInterface({ input: process.stdin })) {
  const { graph, kernel, cases, outputs } = JSON.parse(line);
  if (!domain.dispatcher.choose(kernel)) throw new Error(`${kernel} cannot run here.`);
  const session = openSession(Buffer.from(graph, "base64"), domain);
  const answers = cases.map((feeds) => {
    const tensors = Object.entries(feeds).map(([name, tensor]) => [name, decoded(tensor)]);
    try {
      return runSession(session, Object.fromEntries(tensors), outputs).map(encoded);
    } catch (error) {
      return error.message;
    }
  });
  wasm._OrtReleaseSession(session);
  console.log(JSON.stringify(answers));
}
