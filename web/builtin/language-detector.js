// https://webmachinelearning.github.io/translation-api/#language-detector-api
import { data } from "../bridge/site.js";
import { checkQuota, TEXT_QUOTA, textUsage } from "./client.js";
import { availability, create } from "./creation.js";
import { checkKey, KEY, nameInterface, readDictionary, readInput } from "./idl.js";
import { fitAll, readTag, readTags } from "./languages.js";

/** @param {unknown} options */
function planner(options) {
  const tags = readTags(readDictionary(options).expectedInputLanguages, "expectedInputLanguages");
  return () => ({ models: [], languages: fitAll(data.detectable, tags, "detect") });
}

export class LanguageDetector {
  #client;
  #languages;

  /**
   * @param {symbol} key
   * @param {import("./client.js").Client} client
   * @param {readonly string[] | null} languages
   */
  constructor(key, client, languages) {
    checkKey(key);
    this.#client = client;
    this.#languages = languages;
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
    return create(options, planner(options), async (client, { languages }, signal) => {
      // So that the first call does not have to wait for the detector's tables.
      await client.call("library.detection.detect", { text: "Inkhorn reads this first." }, signal);
      return new LanguageDetector(KEY, client, languages);
    });
  }

  get expectedInputLanguages() {
    return this.#languages;
  }

  get inputQuota() {
    return TEXT_QUOTA;
  }

  /**
   * @param {unknown} input
   * @param {unknown} [options]
   */
  async detect(input, options) {
    const text = `${readInput(arguments)}`;
    return this.#client.promise(options, async (signal) => {
      checkQuota(text);
      const ranking = await this.#client.call("library.detection.detect", { text }, signal);
      return ranking.map(([code, confidence]) => ({ confidence, detectedLanguage: readTag(code, "A code") }));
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
