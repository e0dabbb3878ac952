// https://webmachinelearning.github.io/prompt-api/
import { sum } from "../bridge/files.js";
import { data } from "../bridge/site.js";
import { Client } from "./client.js";
import { ContextWindow, turnsOf } from "./context-window.js";
import { availability, create } from "./creation.js";
import { notSupported } from "./errors.js";
import {
  addEventHandler,
  checkKey,
  KEY,
  nameInterface,
  readDictionary,
  readEnum,
  readInput,
  readSequence,
} from "./idl.js";
import { fitAll, readTags } from "./languages.js";
import { misplacedSystemMessage, readPrompt, readResponseForm, readType } from "./prompts.js";

/**
 * @typedef {import("../engine/messages.js").Measured} Measured
 * @typedef {import("./prompts.js").Prompt} Prompt
 * @typedef {import("./prompts.js").ResponseForm} ResponseForm
 * @typedef {import("../inkhorn.js").LanguageModelSamplingMode} SamplingMode
 * @typedef {{mode: SamplingMode, topK: number, temperature: number}} Sampling
 */

// A checkpoint does not say which languages it knows, and small ones know little besides English.
const LANGUAGES = ["en"];
const PARAMS = Object.freeze({ defaultTopK: 40, maxTopK: 128, defaultTemperature: 0, maxTemperature: 2 });
/** @type {Record<SamplingMode, number>} */
const TEMPERATURES = {
  "most-predictable": PARAMS.defaultTemperature,
  predictable: 0.3,
  balanced: 0.7,
  creative: 1,
  "most-creative": 1.3,
};

let lastSession = 0;

/**
 * @param {Record<string, any>} options
 * @returns {Sampling}
 */
function readSampling({ samplingMode, topK, temperature }) {
  if (topK === undefined && temperature === undefined) {
    const mode = readEnum(
      samplingMode,
      "samplingMode",
      /** @type {SamplingMode[]} */ (Object.keys(TEMPERATURES)),
    );
    return { mode, topK: PARAMS.defaultTopK, temperature: Math.fround(TEMPERATURES[mode]) };
  }
  if (samplingMode !== undefined)
    throw new TypeError("Give samplingMode, or topK and temperature, not both.");
  const [count, heat] = [Number(topK ?? PARAMS.defaultTopK), Number(temperature ?? TEMPERATURES.balanced)];
  if (!(count >= 1)) throw new RangeError(`topK must be at least 1, not ${topK}.`);
  if (!(heat >= 0)) throw new RangeError(`temperature must be at least 0, not ${temperature}.`);
  return {
    mode: count < 2 || !heat ? "most-predictable" : "balanced",
    topK: Math.min(Math.floor(count), PARAMS.maxTopK),
    temperature: Math.fround(Math.min(heat, PARAMS.maxTemperature)),
  };
}

/** @param {unknown} options */
function planner(options) {
  const given = readDictionary(options);
  const sampling = readSampling(given);
  const tools = readSequence(given.tools, "tools");
  const expected = ["expectedInputs", "expectedOutputs"]
    .flatMap((name) => readSequence(given[name], name))
    .map((each) => readDictionary(each, "type"))
    .map(({ type, languages }) => ({ type: readType(type), tags: readTags(languages, "languages") }));
  return () => {
    const model = data.defaults.chat;
    if (!model) throw notSupported("This site has no model that can chat. Build it with one.");
    if (tools.length) throw notSupported("Inkhorn's models cannot call tools.");
    for (const { type, tags } of expected) {
      if (type !== "text") throw notSupported(`Inkhorn's models read and write only text, not ${type}.`);
      fitAll(LANGUAGES, tags, "chat in");
    }
    return { models: [model], sampling };
  };
}

export class LanguageModel extends EventTarget {
  #client;
  #sampling;
  #context;
  #session = ++lastSession;
  /** A session's calls take turns. @type {Promise<unknown>} */
  #queue = Promise.resolve();

  /**
   * @param {symbol} key
   * @param {Client} client
   * @param {Sampling} sampling
   * @param {ContextWindow} context
   */
  constructor(key, client, sampling, context) {
    super();
    checkKey(key);
    this.#client = client.belongTo(this);
    this.#sampling = sampling;
    this.#context = context;
  }

  static {
    nameInterface(this);
    addEventHandler(this, "contextoverflow");
    addEventHandler(this, "quotaoverflow");
  }

  /** @param {unknown} [options] */
  static async availability(options) {
    const { topK, temperature } = readDictionary(options);
    // `create` has a RangeError for these.
    return topK < 1 || temperature < 0 ? "unavailable" : availability(planner(options));
  }

  static async params() {
    return data.defaults.chat ? PARAMS : null;
  }

  /** @param {unknown} [options] */
  static async create(options) {
    const makePlan = planner(options);
    const initial = readPrompt(readSequence(readDictionary(options).initialPrompts, "initialPrompts"));
    return create(options, makePlan, async (client, { models: [model], sampling }, signal) => {
      const size = await client.call("library.session.context_window", { model }, signal);
      const session = new LanguageModel(KEY, client, sampling, new ContextWindow(size));
      const turns = await session.#admit(initial, signal);
      session.#context.add(turns.map((turn) => ({ ...turn, stays: true })));
      return session;
    });
  }

  get contextUsage() {
    return this.#context.usage;
  }

  get contextWindow() {
    return this.#context.size;
  }

  get inputUsage() {
    return this.contextUsage;
  }

  get inputQuota() {
    return this.contextWindow;
  }

  get samplingMode() {
    return this.#sampling.mode;
  }

  get topK() {
    return this.#sampling.topK;
  }

  get temperature() {
    return this.#sampling.temperature;
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async prompt(input, options) {
    const [prompt, form] = [readPrompt(readInput(arguments)), readResponseForm(options)];
    return this.#client.promise(options, (signal) => this.#respond(prompt, form, signal));
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  promptStreaming(input, options) {
    const [prompt, form] = [readPrompt(readInput(arguments)), readResponseForm(options)];
    return this.#client.stream(options, (signal, write) => this.#respond(prompt, form, signal, write));
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async append(input, options) {
    const prompt = readPrompt(readInput(arguments));
    return this.#client.promise(options, (signal) =>
      this.#inTurn(signal, async () => {
        const turns = await this.#admit(prompt, signal);
        signal.throwIfAborted();
        this.#context.add(turns);
      }),
    );
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async measureContextUsage(input, options) {
    const [prompt, form] = [readPrompt(readInput(arguments)), readResponseForm(options)];
    return this.#client.promise(options, async (signal) =>
      sum((await this.#measure(prompt, form, signal)).usages),
    );
  }

  /** @param {Parameters<LanguageModel["measureContextUsage"]>} given */
  measureInputUsage(...given) {
    return this.measureContextUsage(...given);
  }

  /** @param {unknown} [options] */
  async clone(options) {
    return this.#client.promise(options, (signal) =>
      this.#inTurn(signal, async () => {
        const client = new Client(this.#client.models);
        return new LanguageModel(KEY, client, this.#sampling, this.#context.copy());
      }),
    );
  }

  destroy() {
    // The draft has an AbortError. This is Chrome's, which web-platform-tests expects and pages look for.
    this.#client.destroy(new DOMException("The session has been destroyed.", "InvalidStateError"));
  }

  /**
   * @template T
   * @param {AbortSignal} signal
   * @param {() => Promise<T>} work
   */
  #inTurn(signal, work) {
    const done = this.#queue.then(() => (signal.throwIfAborted(), work()));
    this.#queue = done.catch(() => {});
    return done;
  }

  /**
   * @param {Prompt} prompt
   * @param {ResponseForm} form
   * @param {AbortSignal} signal
   */
  #measure({ messages }, { constraint, isHinted }, signal) {
    const args = { model: this.#client.models[0], messages, constraint, with_hint: isHinted };
    return this.#client.call("library.session.measure", args, signal);
  }

  /** @param {Prompt} prompt */
  #checkOrder({ messages }) {
    if (messages[0]?.role === "system" && this.#context.usage) throw misplacedSystemMessage();
  }

  /** @param {Measured} measured */
  #makeRoom({ usages }) {
    if (this.#context.makeRoom(sum(usages))) this.#tellOverflow();
  }

  /**
   * Make room for messages that get no response.
   * @param {Prompt} prompt
   * @param {AbortSignal} signal
   */
  async #admit(prompt, signal) {
    this.#checkOrder(prompt);
    const measured = await this.#measure(prompt, readResponseForm({}), signal);
    this.#makeRoom(measured);
    return turnsOf(measured);
  }

  /**
   * There is no response to a prompt that does not fit.
   * @param {Prompt} prompt
   * @param {ResponseForm} form
   * @param {AbortSignal} signal
   * @param {(chunk: string) => void} [write]
   */
  #ask({ messages, endsInPrefix }, { constraint, isHinted }, signal, write) {
    const args = {
      model: this.#client.models[0],
      session: this.#session,
      history: this.#context.messages,
      room: this.contextWindow - this.contextUsage,
      messages: messages.length ? messages : readPrompt("").messages,
      ends_in_prefix: endsInPrefix,
      constraint,
      with_hint: isHinted,
      top_k: this.topK,
      temperature: this.temperature,
      streaming: Boolean(write),
    };
    return this.#client.call("library.session.respond", args, signal, write);
  }

  /**
   * A turn that fails or is aborted leaves nothing in the session.
   * @param {Prompt} prompt
   * @param {ResponseForm} form
   * @param {AbortSignal} signal
   * @param {(chunk: string) => void} [write]
   */
  #respond(prompt, form, signal, write) {
    return this.#inTurn(signal, async () => {
      this.#checkOrder(prompt);
      let result = await this.#ask(prompt, form, signal, write);
      while (!result.response) {
        this.#makeRoom(result);
        result = await this.#ask(prompt, form, signal, write);
      }
      signal.throwIfAborted();
      const { text, usage, cut } = result.response;
      const [system, turn] = turnsOf(result);
      const prefix = prompt.endsInPrefix ? turn.messages.pop()?.content : undefined;
      const content = (prefix ?? "") + text;
      if (!form.accepts(content)) {
        throw new DOMException("The model wrote no response that meets the constraint.", "SyntaxError");
      }
      turn.messages.push({ role: "assistant", content });
      turn.usage += usage;
      if (this.#context.add([system, turn])) this.#tellOverflow();
      if (cut) {
        console.warn("Inkhorn: the response reached its length limit, and was cut off there.");
        this.dispatchEvent(new Event("responsecut"));
      }
      return text;
    });
  }

  #tellOverflow() {
    for (const type of ["contextoverflow", "quotaoverflow"]) this.dispatchEvent(new Event(type));
  }
}
