// Hands jobs to ONNX Runtime's threads.

import { SWITCH } from "../install.js";
import { CACHE_LINE, HEADER, JOBS } from "../jobs.js";

/** @typedef {import("../install.js").Kernel} Kernel */

const KINDS = Object.keys(JOBS);
/** The ranks of stand-ins that each choice switches off. "stock" is ONNX Runtime's own code. @type {Record<string, number>} */
const SKIPPED_RANKS = { stock: 2, words: 1, pairs: 1, bytes: 0, signed: 0 };
// Waking the other threads takes about as long as this many operations on vectors.
const WORTH_SHARING = 8000;

/** @param {number} bytes */
const aligned = (bytes) => Math.ceil(bytes / CACHE_LINE) * CACHE_LINE;

export class Dispatcher {
  #api;
  skipsZeros = true;
  #kernels;
  #job;
  #shares;
  #scratch = { at: 0, bytes: 0 };

  /** @param {import("./api.js").Api} api @param {Kernel[]} kernels @param {number} threads */
  constructor(api, kernels, threads) {
    this.#api = api;
    this.threads = threads;
    this.#job = api.runtime.allocate(
      4 * (HEADER.length + Math.max(...Object.values(JOBS).map((job) => job.length))),
    );
    this.#shares = aligned(api.runtime.allocate((threads + 1) * CACHE_LINE));
    this.#kernels = kernels;
    this.kernel = kernels[kernels.length - 1];
  }

  /**
   * All kernels give the same results. Our operators cannot use "stock", and take "words" in its place.
   * @param {string} name the fastest, unless given
   * @returns {boolean} whether it can run here; if not, nothing changes
   */
  choose(name = this.#kernels[this.#kernels.length - 1].name) {
    if (!Object.hasOwn(SKIPPED_RANKS, name))
      throw new Error(`Unknown kernel ${name}. The kernels are: ${Object.keys(SKIPPED_RANKS).join(", ")}.`);
    const kernel = name === "stock" ? this.#kernels[0] : this.#kernels.find((each) => each.name === name);
    if (!kernel) return false;
    this.kernel = kernel;
    this.#api.setWord(SWITCH, SKIPPED_RANKS[name]);
    return true;
  }

  /** @param {boolean} hasLowest whether a weight is -128, which "signed" cannot take: see src/simd.h */
  kernelFor(hasLowest) {
    return hasLowest && this.kernel.name === "signed" ? this.#kernels[0] : this.kernel;
  }

  /**
   * @template {keyof typeof JOBS} Name
   * @param {Name} name
   * @param {{call?: number, items: number, cost?: number, scratch?: number, kernel?: Kernel}} plan the operator's
   *   call, which has the threads; an item's cost in operations on vectors; and a thread's bytes of scratch space
   * @param {Record<typeof JOBS[Name][number], number>} fields
   */
  run(name, { call = 0, items, cost = 0, scratch = 0, kernel = this.kernel }, fields) {
    const threads = items * cost < WORTH_SHARING ? 1 : Math.min(items, this.threads);
    const bytes = aligned(scratch);
    this.#api.write(this.#job, [KINDS.indexOf(name), this.#shares, bytes]);
    this.#share(items, threads, this.#reserve(threads * bytes), bytes);
    const [names, start] = [JOBS[name], this.#job / 4 + HEADER.length];
    const words = this.#api.words(4 * (start + names.length));
    for (let index = 0; index < names.length; index++)
      words[start + index] = fields[/** @type {keyof typeof fields} */ (names[index])];
    if (threads === 1) kernel.work(this.#job, 0);
    else this.#api.check(this.#api.c.KernelContext_ParallelFor(call, kernel.slot, threads, 0, this.#job));
  }

  /** @param {number} items @param {number} threads @param {number} scratch @param {number} bytes of it for each */
  #share(items, threads, scratch, bytes) {
    const words = this.#api.words(this.#shares + threads * CACHE_LINE);
    for (let thread = 0; thread < threads; thread++) {
      const at = (this.#shares + thread * CACHE_LINE) / 4;
      words[at] = Math.ceil((thread * items) / threads);
      words[at + 1] = Math.ceil(((thread + 1) * items) / threads);
      words[at + 2] = this.#shares + ((thread + 1) % threads) * CACHE_LINE;
      words[at + 3] = scratch + thread * bytes;
    }
  }

  releaseScratch() {
    this.#api.runtime.free(this.#scratch.at);
    this.#scratch = { at: 0, bytes: 0 };
  }

  /** @param {number} bytes */
  #reserve(bytes) {
    if (bytes > this.#scratch.bytes) {
      this.releaseScratch();
      this.#scratch = { at: this.#api.runtime.allocate(bytes + CACHE_LINE), bytes };
    }
    return aligned(this.#scratch.at);
  }
}
