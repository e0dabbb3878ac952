// Hands jobs to ONNX Runtime's threads.

import { HEADER, JOBS } from "../jobs.js";

/** @typedef {{name: string, scratch: number, slot: number, work: (job: number, thread: number) => void}} Kernel */

const KINDS = Object.keys(JOBS);
const CACHE_LINE = 64;
// Waking the other threads takes about as long as this many operations on vectors.
const WORTH_SHARING = 8000;

export class Dispatcher {
  #api;
  skipsZeros = true;
  #job;
  #scratch = { at: 0, bytes: 0 };

  /** @param {import("./api.js").Api} api @param {Kernel} kernel @param {number} threads */
  constructor(api, kernel, threads) {
    this.#api = api;
    this.threads = threads;
    this.#job = api.runtime.allocate(
      4 * (HEADER.length + Math.max(...Object.values(JOBS).map((job) => job.length))),
    );
    this.kernel = kernel;
  }

  /**
   * @template {keyof typeof JOBS} Name
   * @param {Name} name
   * @param {{call?: number, items: number, cost?: number, scratch?: number}} plan the operator's call, which
   *   has the threads; an item's cost in operations on vectors; and the bytes of scratch space for a thread
   * @param {Record<typeof JOBS[Name][number], number>} fields
   */
  run(name, { call = 0, items, cost = 0, scratch = 0 }, fields) {
    const threads = items * cost < WORTH_SHARING ? 1 : Math.min(items, this.threads);
    const bytes = Math.ceil(scratch / CACHE_LINE) * CACHE_LINE;
    this.#api.write(this.#job, [KINDS.indexOf(name), 0, items, this.#reserve(threads * bytes), bytes]);
    let at = this.#job + 4 * HEADER.length;
    for (const field of JOBS[name]) {
      this.#api.setWord(at, fields[/** @type {keyof typeof fields} */ (field)]);
      at += 4;
    }
    if (threads === 1) this.kernel.work(this.#job, 0);
    else
      this.#api.check(this.#api.c.KernelContext_ParallelFor(call, this.kernel.slot, threads, 0, this.#job));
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
    return Math.ceil(this.#scratch.at / CACHE_LINE) * CACHE_LINE;
  }
}
