// Makes the classes global where the browser has none.
import { CreateMonitor } from "./creation.js";
import { quotaErrorClass } from "./errors.js";
import { LanguageDetector } from "./language-detector.js";
import { LanguageModel } from "./language-model.js";
import { Summarizer } from "./summarizer.js";
import { Translator } from "./translator.js";

/** @returns {string[]} The names that the browser lacked. */
export function polyfill() {
  const classes = { Translator, LanguageDetector, Summarizer, LanguageModel, CreateMonitor };
  const missing = Object.entries({ ...classes, QuotaExceededError: quotaErrorClass() }).filter(
    // An element whose id is "Translator" is a global too.
    ([name]) => typeof Reflect.get(globalThis, name) !== "function",
  );
  for (const [name, value] of missing) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
  return missing.map(([name]) => name);
}
