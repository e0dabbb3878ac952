// https://webmachinelearning.github.io/translation-api/#translator-api, with Inkhorn's own additions.
import { data } from "../bridge/site.js";
import { toProgress } from "../engine/meter.js";
import { checkQuota, isBlank, TEXT_QUOTA, textUsage } from "./client.js";
import { availability, create } from "./creation.js";
import { PageText } from "./page-text.js";
import { notSupported, quotaError } from "./errors.js";
import { checkKey, isObject, isSequence, KEY, nameInterface, readDictionary, readInput } from "./idl.js";
import { bestFit, isSameWriting, readTag } from "./languages.js";

/**
 * @typedef {import("./client.js").Client} Client
 * @typedef {import("../inkhorn.js").Segment} Segment
 * @typedef {import("../engine/messages.js").Route & {needsNoEngine?: boolean}} Route
 */

/**
 * @param {unknown} options
 * @returns {() => Route}
 */
function planner(options) {
  const given = readDictionary(options, "sourceLanguage", "targetLanguage");
  const [from, into] = ["sourceLanguage", "targetLanguage"].map((name) => readTag(given[name], name));
  return () => {
    if (isSameWriting(from, into)) return { models: [], source: from, to: into, needsNoEngine: true };
    const source = bestFit(Object.keys(data.routes), from);
    const to = source && bestFit(Object.keys(data.routes[source]), into);
    if (source && to && isSameWriting(to, into)) return { models: data.routes[source][to], source, to };
    const known = source
      ? `From "${source}" it has ${Object.keys(data.routes[source]).join(", ")}`
      : `It translates from ${Object.keys(data.routes).join(", ") || "no language"}`;
    throw notSupported(
      `This site cannot translate from "${from}" into "${into}". ${known}. ` +
        "Build it with more: inkhorn build --languages.",
    );
  };
}

/**
 * @param {unknown} given An object, a Map, or a list of pairs.
 * @param {string} name
 * @returns {[string, string][]}
 */
function readPairs(given = {}, name) {
  const pairs = isSequence(given) ? [...given] : isObject(given) ? Object.entries(given) : [given];
  const isPair = (/** @type {unknown} */ pair) =>
    Array.isArray(pair) && pair.length === 2 && pair.every((side) => typeof side === "string");
  if (!pairs.every(isPair)) throw new TypeError(`${name} must map strings to strings.`);
  return /** @type {[string, string][]} */ (pairs);
}

/** @param {unknown} options */
function readReviewOptions(options) {
  const { glossary, memory, onProgress } = readDictionary(options);
  if (onProgress !== undefined && typeof onProgress !== "function") {
    throw new TypeError("onProgress must be a function.");
  }
  return {
    wording: { glossary: readPairs(glossary, "glossary"), memory: readPairs(memory, "memory") },
    /** @param {import("../engine/messages.js").Progress} progress */
    onEvent: ({ loaded, total }) => onProgress?.(toProgress(loaded, total)),
  };
}

export class Translator {
  #client;
  #route;
  #isIdentity;
  #hasNoted = false;

  /**
   * @param {symbol} key
   * @param {Client} client
   * @param {Route} route
   */
  constructor(key, client, route) {
    checkKey(key);
    this.#client = client.belongTo(this);
    this.#route = { models: route.models, source: route.source, to: route.to };
    this.#isIdentity = route.needsNoEngine;
  }

  static {
    nameInterface(this);
  }

  /** @param {unknown} options */
  static async availability(options) {
    return availability(planner(options));
  }

  /** @param {unknown} options */
  static async create(options) {
    return create(options, planner(options), async (client, route) => new Translator(KEY, client, route));
  }

  get sourceLanguage() {
    return readTag(this.#route.source, "sourceLanguage");
  }

  get targetLanguage() {
    return readTag(this.#route.to, "targetLanguage");
  }

  get inputQuota() {
    return TEXT_QUOTA;
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async translate(input, options) {
    const text = `${readInput(arguments)}`;
    return this.#client.promise(options, (signal) => this.#translate(text, signal));
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  translateStreaming(input, options) {
    const text = `${readInput(arguments)}`;
    return this.#client.stream(options, (signal, write) => this.#translate(text, signal, write));
  }

  /**
   * @param {string} text
   * @param {AbortSignal} signal
   * @param {(chunk: string) => void} [write]
   */
  async #translate(text, signal, write) {
    checkQuota(text);
    if (this.#isIdentity || isBlank(text)) return (write?.(text), text);
    const args = { route: this.#route, text, streaming: Boolean(write) };
    const result = await this.#client.call("library.translation.translate", args, signal, write);
    // A string has no place for them.
    if (result.notes.length && !this.#hasNoted) console.warn(`Inkhorn: ${result.notes.join(" ")}`);
    this.#hasNoted = true;
    if (result.warnings.length) {
      console.warn(`Inkhorn: ${result.warnings.join(" ")} Use review() to get each sentence's level.`);
    }
    return result.text;
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   * @returns {Promise<import("../inkhorn.js").Review>}
   */
  async review(input, options) {
    const text = `${readInput(arguments)}`;
    const { wording, onEvent } = readReviewOptions(options);
    return this.#client.promise(options, async (signal) => {
      checkQuota(text);
      if (this.#isIdentity || isBlank(text)) return { text, segments: [], notes: [] };
      const args = { route: this.#route, text, ...wording };
      return this.#client.call("library.translation.review", args, signal, onEvent);
    });
  }

  /**
   * @param {File} file
   * @param {unknown} [options]
   * @returns {Promise<import("../inkhorn.js").FileReview>}
   */
  async translateFile(file, options) {
    if (typeof file?.name !== "string" || typeof file.arrayBuffer !== "function") {
      throw new TypeError('translateFile takes a File. Give a Blob a name: new File([blob], "letter.docx").');
    }
    const { wording, onEvent } = readReviewOptions(options);
    const { encoding } = readDictionary(options);
    return this.#client.promise(options, async (signal) => {
      if (file.size > data.limits.fileBytes) throw quotaError(file.size, data.limits.fileBytes, "bytes");
      if (this.#isIdentity) return { file, segments: [], warnings: [], notes: [] };
      const bytes = new Uint8Array(await file.arrayBuffer());
      const args = { route: this.#route, name: file.name, data: bytes, encoding, ...wording };
      const result = await this.#client.call("library.translation.translate_file", args, signal, onEvent);
      const { name, segments, warnings, notes } = result;
      return { file: new File([result.data], name, { type: file.type }), segments, warnings, notes };
    });
  }

  /**
   * @param {Element} element
   * @param {unknown} [options]
   * @returns {Promise<import("../inkhorn.js").ElementReview>}
   */
  async translateElement(element, options) {
    if (element?.nodeType !== Node.ELEMENT_NODE) throw new TypeError("translateElement takes an Element.");
    const { wording, onEvent } = readReviewOptions(options);
    return this.#client.promise(options, async (signal) => {
      if (this.#isIdentity) return { segments: [], notes: [], undo() {} };
      const page = new PageText(element, this.sourceLanguage);
      if (page.characters > TEXT_QUOTA) throw quotaError(page.characters, TEXT_QUOTA, "characters");
      const args = { route: this.#route, runs: page.runs, ...wording };
      const result = await this.#client.call("library.translation.translate_runs", args, signal, onEvent);
      signal.throwIfAborted();
      const { undo, changed } = page.replace(result.runs, this.targetLanguage);
      const reasons = ["The page changed this text while it was being translated."];
      /** @type {Segment[]} */
      const segments = result.segments.map(({ run, ...segment }) =>
        changed.has(run) ? { ...segment, text: segment.source, level: "kept", reasons } : segment,
      );
      return { segments, notes: result.notes, undo };
    });
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async measureInputUsage(input, options) {
    const text = `${readInput(arguments)}`;
    return this.#client.promise(options, async () => textUsage(text));
  }

  destroy() {
    this.#client.destroy();
  }
}
