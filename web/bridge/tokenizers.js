// SentencePiece and Hugging Face's tokenizers as WebAssembly, for inkhorn/runtime/browser/text.py.

import { vendorUrl } from "./site.js";

/** @typedef {import("@mlc-ai/web-tokenizers").Tokenizer} Tokenizer */
/** @typedef {typeof import("@mlc-ai/web-tokenizers").Tokenizer} TokenizerClass */

/** @type {Promise<TokenizerClass> | undefined} */
let starting;
let attempts = 0;

/** @returns {Promise<TokenizerClass>} */
async function start() {
  // A browser remembers a failed import, so a retry needs another URL.
  const retry = attempts++ ? `#${attempts}` : "";
  const scope = /** @type {any} */ (globalThis);
  const previous = scope.tokenizers;
  await import(vendorUrl("web-tokenizers.js") + retry);
  const { Tokenizer } = scope.tokenizers;
  if (previous !== undefined) scope.tokenizers = previous;
  // The first use starts the WebAssembly module. Two first uses at once would start two and mix them up.
  const empty = { model: { type: "BPE", vocab: {}, merges: [] } };
  (await Tokenizer.fromJSON(new TextEncoder().encode(JSON.stringify(empty)).buffer)).dispose();
  return Tokenizer;
}

/** Starts the library, once. A failure is forgotten, so that the next call tries again. */
export function prepare() {
  starting ??= start().catch((cause) => {
    starting = undefined;
    throw asError(cause);
  });
  return starting;
}

/**
 * @param {"sentencepiece" | "json"} kind
 * @param {Uint8Array<ArrayBuffer>} bytes the whole of its buffer
 */
export async function load(kind, bytes) {
  const Tokenizer = await prepare();
  let tokenizer;
  try {
    tokenizer = await (kind === "json"
      ? Tokenizer.fromJSON(bytes.buffer)
      : Tokenizer.fromSentencePiece(bytes.buffer));
  } catch (cause) {
    throw asError(cause);
  }
  return new Vocabulary(tokenizer);
}

/** Lists cross as JSON, which leaves Python no proxy to destroy. */
class Vocabulary {
  #tokenizer;

  /** @param {Tokenizer} tokenizer */
  constructor(tokenizer) {
    this.#tokenizer = tokenizer;
    this.size = tokenizer.getVocabSize();
  }

  /** @param {string} text */
  encode(text) {
    return `[${this.#tokenizer.encode(text).join()}]`;
  }

  /** @param {string} ids */
  decode(ids) {
    /** @type {number[]} */
    const list = JSON.parse(ids);
    const text = this.#tokenizer.decode(Int32Array.from(list));
    // The library's TextDecoder drops a byte order mark at the start of a text. Byte-level pieces spell it so.
    const start = list.slice(0, 3).map((id) => this.piece(id));
    return start.join("").startsWith("ï»¿") && !text.startsWith("\ufeff") ? `\ufeff${text}` : text;
  }

  /** @param {number} id */
  piece(id) {
    return this.#tokenizer.idToToken(id);
  }

  close() {
    this.#tokenizer.dispose();
  }
}

/**
 * WebAssembly may throw a bare number, and Pyodide would wait forever for a promise rejected with one.
 * @param {unknown} cause
 */
function asError(cause) {
  return cause instanceof Error ? cause : new Error(`The tokenizer library failed with code ${cause}.`);
}
