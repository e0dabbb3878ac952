// One object's use of the shared engine: it keeps its models loaded, and its calls end when it is destroyed.
import { data } from "../bridge/site.js";
import { quotaError, toException } from "./errors.js";
import { Hold } from "./hold.js";
import { readSignal } from "./idl.js";

/** The quota of all but a language model. Longer texts are cut into sentences, so no model sets it. */
export const TEXT_QUOTA = data.limits.characters;

/** @param {string} text */
export const textUsage = (text) => Math.max(text.length, 1);

/** @param {string} text */
export function checkQuota(text) {
  if (text.length > TEXT_QUOTA) throw quotaError(text.length, TEXT_QUOTA, "characters");
}

/** @param {string} text */
export const isBlank = (text) => !/[^\s\p{Cc}\p{Cf}]/u.test(text);

/**
 * Settle as `work` does, or reject with the signal's reason as soon as it has one.
 * @template T
 * @param {AbortSignal} signal
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export function abortable(signal, work) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = () => reject(signal.reason);
    signal.addEventListener("abort", abort);
    work()
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Many programs never call `destroy`. @type {FinalizationRegistry<AbortController>} */
const forgotten = new FinalizationRegistry((release) => release.abort());

export class Client {
  #destruction = new AbortController();
  #release = new AbortController();
  #hold;

  /** @param {string[]} models */
  constructor(models) {
    this.models = models;
    this.#hold = Hold.take(models, this.#release.signal);
  }

  /**
   * Let go of the models once `owner` has been collected.
   * @param {object} owner
   */
  belongTo(owner) {
    forgotten.register(owner, this.#release);
    return this;
  }

  /** @param {unknown} reason */
  destroy(reason = new DOMException("The object has been destroyed.", "AbortError")) {
    this.#destruction.abort(reason);
    this.#release.abort();
  }

  /** The engine, with the models loaded. */
  open() {
    return this.#hold.open();
  }

  /**
   * @template {keyof import("../engine/messages.js").Handlers} Name
   * @param {Name} name
   * @param {import("../engine/messages.js").Args<Name>} args
   * @param {AbortSignal} signal
   * @param {import("../engine/messages.js").OnEvent<Name>} [onEvent]
   */
  async call(name, args, signal, onEvent) {
    try {
      return await (await this.open()).call(name, args, { signal, onEvent });
    } catch (error) {
      throw toException(error, "UnknownError");
    }
  }

  /** @param {unknown} options */
  #signal(options) {
    const signal = readSignal(options);
    const destruction = this.#destruction.signal;
    return signal ? AbortSignal.any([destruction, signal]) : destruction;
  }

  /**
   * @template T
   * @param {unknown} options The caller's, for their `signal`.
   * @param {(signal: AbortSignal) => Promise<T>} work
   */
  promise(options, work) {
    const signal = this.#signal(options);
    return abortable(signal, () => work(signal));
  }

  /**
   * @param {unknown} options
   * @param {(signal: AbortSignal, write: (chunk: string) => void) => Promise<unknown>} work
   * @returns {ReadableStream<string>}
   */
  stream(options, work) {
    const cancelled = new AbortController();
    const signal = AbortSignal.any([this.#signal(options), cancelled.signal]);
    signal.throwIfAborted();
    const chunks = new ReadableStream({
      start(stream) {
        /** @param {string} chunk */
        const write = (chunk) => void (chunk && !signal.aborted && stream.enqueue(chunk));
        abortable(signal, () => work(signal, write)).then(
          () => cancelled.signal.aborted || stream.close(),
          (error) => stream.error(error),
        );
      },
      cancel: () => cancelled.abort(),
    });
    // Programs read it with `for await`, which Safari's streams lack.
    return Symbol.asyncIterator in chunks
      ? chunks
      : Object.assign(chunks, { [Symbol.asyncIterator]: readChunks });
  }
}

/** @this {ReadableStream<string>} */
async function* readChunks() {
  const reader = this.getReader();
  try {
    for (let next; !(next = await reader.read()).done;) yield next.value;
  } finally {
    await reader.cancel();
    reader.releaseLock();
  }
}
