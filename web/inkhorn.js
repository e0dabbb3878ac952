// Inkhorn for a web page. The types, with what each member does, are in inkhorn.d.ts.
export { connect, site } from "./engine/connect.js";
export { LanguageDetector } from "./builtin/language-detector.js";
export { LanguageModel } from "./builtin/language-model.js";
export { polyfill } from "./builtin/polyfill.js";
export { Summarizer } from "./builtin/summarizer.js";
export { Translator } from "./builtin/translator.js";
