// https://webmachinelearning.github.io/writing-assistance-apis/#summarizer-api
import { data } from "../bridge/site.js";
import { checkQuota, isBlank, TEXT_QUOTA, textUsage } from "./client.js";
import { availability, create } from "./creation.js";
import { notSupported } from "./errors.js";
import { checkKey, KEY, nameInterface, readDictionary, readEnum, readInput } from "./idl.js";
import { fitAll, readTag, readTags } from "./languages.js";

/** @param {unknown} options */
function planner(options) {
  const given = readDictionary(options);
  const form = {
    type: readEnum(given.type, "type", ["key-points", "tldr", "teaser", "headline"]),
    format: readEnum(given.format, "format", ["markdown", "plain-text"]),
    length: readEnum(given.length, "length", ["short", "medium", "long"]),
  };
  const preference = readEnum(given.preference, "preference", ["auto", "speed", "capability"]);
  const sharedContext = given.sharedContext === undefined ? "" : `${given.sharedContext}`;
  const tags = [
    readTags(given.expectedInputLanguages, "expectedInputLanguages"),
    readTags(given.expectedContextLanguages, "expectedContextLanguages"),
    given.outputLanguage === undefined ? [] : [readTag(given.outputLanguage, "outputLanguage")],
  ];
  return () => {
    const [inputs, contexts, outputs] = tags.map((each) => fitAll(data.detectable, each, "summarise"));
    const output = outputs?.[0] ?? null;
    const other = output && inputs?.find((input) => input !== output);
    if (other) {
      throw notSupported(
        `A summary quotes its text, so that of a text in "${other}" cannot be in "${output}". ` +
          "Leave outputLanguage out, and give the summary to a Translator.",
      );
    }
    return { models: [], form, preference, sharedContext, inputs, contexts, output };
  };
}

export class Summarizer {
  #client;
  #plan;

  /**
   * @param {symbol} key
   * @param {import("./client.js").Client} client
   * @param {ReturnType<ReturnType<typeof planner>>} plan
   */
  constructor(key, client, plan) {
    checkKey(key);
    this.#client = client;
    this.#plan = plan;
  }

  static {
    nameInterface(this);
  }

  /** @param {unknown} [options] */
  static async availability(options) {
    return availability(planner(options));
  }

  /** @param {unknown} [options] */
  static async create(options) {
    return create(options, planner(options), async (client, plan, signal) => {
      checkQuota(plan.sharedContext);
      await client.call("library.summary.prepare", {}, signal);
      return new Summarizer(KEY, client, plan);
    });
  }

  get type() {
    return this.#plan.form.type;
  }

  get format() {
    return this.#plan.form.format;
  }

  get length() {
    return this.#plan.form.length;
  }

  get preference() {
    return this.#plan.preference;
  }

  get sharedContext() {
    return this.#plan.sharedContext;
  }

  get expectedInputLanguages() {
    return this.#plan.inputs;
  }

  get expectedContextLanguages() {
    return this.#plan.contexts;
  }

  get outputLanguage() {
    return this.#plan.output;
  }

  get inputQuota() {
    return TEXT_QUOTA;
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async summarize(input, options) {
    const request = this.#read(readInput(arguments), options);
    return this.#client.promise(options, async (signal) => (await this.#pieces(request, signal)).join(""));
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  summarizeStreaming(input, options) {
    const request = this.#read(readInput(arguments), options);
    return this.#client.stream(options, async (signal, write) => {
      for (const piece of await this.#pieces(request, signal)) write(piece);
    });
  }

  /**
   * @param {unknown} input
   * @param {unknown} options
   */
  #read(input, options) {
    const { context = "" } = readDictionary(options);
    return { text: `${input}`, context: `${this.sharedContext}\n${context}`.trim() };
  }

  /**
   * @param {{text: string, context: string}} request
   * @param {AbortSignal} signal
   */
  async #pieces({ text, context }, signal) {
    checkQuota(text + context);
    if (isBlank(text)) return [];
    const args = { text, context, ...this.#plan.form, language: this.#plan.output };
    return this.#client.call("library.summary.summarize", args, signal);
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async measureInputUsage(input, options) {
    const { text, context } = this.#read(readInput(arguments), options);
    return this.#client.promise(options, async () => textUsage(text + context));
  }

  destroy() {
    this.#client.destroy();
  }
}
