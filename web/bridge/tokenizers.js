// SentencePiece and Hugging Face's tokenizers as WebAssembly, for inkhorn/runtime/browser/text.py.

import { vendorUrl } from "./site.js";
import { asError, compile, once } from "./starting.js";

let attempts = 0;

/** @returns {Promise<typeof import("@mlc-ai/web-tokenizers").Tokenizer>} */
async function start() {
  // A browser remembers a failed import, so a retry needs another URL.
  const retry = attempts++ ? `#${attempts}` : "";
  const scope = /** @type {any} */ (globalThis);
  const previous = scope.tokenizers;
  const importLibrary = async () => {
    await import(vendorUrl("web-tokenizers.js") + retry);
    const library = scope.tokenizers;
    if (previous !== undefined) scope.tokenizers = previous;
    return library;
  };
  const [library, module] = await Promise.all([importLibrary(), compile(vendorUrl("web-tokenizers.wasm"))]);
  const { Tokenizer } = library;
  // The first use starts the WebAssembly module. Two first uses at once would start two and mix them up.
  const empty = new TextEncoder().encode('{"model": {"type": "BPE", "vocab": {}, "merges": []}}');
  const first = await new Promise((resolve, reject) => {
    /** @type {(imports: WebAssembly.Imports, done: (instance: object) => void) => void} */
    const instantiateWasm = (imports, done) =>
      void WebAssembly.instantiate(module, imports).then(done, reject);
    library.settings = { instantiateWasm };
    Tokenizer.fromJSON(empty.buffer).then(resolve, reject);
  });
  first.dispose();
  return Tokenizer;
}

export const prepare = once(start);

/**
 * Lists cross as JSON, which leaves Python no proxy to destroy.
 * @param {"sentencepiece" | "json"} kind
 * @param {Uint8Array<ArrayBuffer>} bytes the whole of its buffer
 */
export async function load(kind, bytes) {
  const Tokenizer = await prepare();
  const loading =
    kind === "json" ? Tokenizer.fromJSON(bytes.buffer) : Tokenizer.fromSentencePiece(bytes.buffer);
  const tokenizer = await loading.catch((cause) => Promise.reject(asError(cause)));
  const piece = tokenizer.idToToken.bind(tokenizer);

  /** @param {string} text */
  const encode = (text) => `[${tokenizer.encode(text).join()}]`;

  /** @param {string} ids */
  function decode(ids) {
    /** @type {number[]} */
    const list = JSON.parse(ids);
    const text = tokenizer.decode(Int32Array.from(list));
    // The library's TextDecoder drops a byte order mark at the start of a text. Byte-level pieces spell it so.
    const start = list.slice(0, 3).map((id) => piece(id));
    return start.join("").startsWith("ï»¿") && !text.startsWith("\ufeff") ? `\ufeff${text}` : text;
  }

  const size = tokenizer.getVocabSize();
  const pieces = () => JSON.stringify(Array.from({ length: size }, (_, id) => piece(id)));

  return { size, encode, decode, piece, pieces, close: () => tokenizer.dispose() };
}
