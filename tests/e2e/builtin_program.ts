// A program for @types/dom-chromium-ai. test_builtin.py checks it as it is, and with Inkhorn's classes imported.
// The types that it names stay Chrome's, so ours must take all of Chrome's options, and give all of its members.
export {};

declare const pair: TranslatorCreateOptions;
declare const detecting: LanguageDetectorCreateOptions;
declare const summarizing: SummarizerCreateOptions;
declare const chatting: LanguageModelCreateOptions;
declare const prompt: LanguageModelPrompt;
declare const prompting: LanguageModelPromptOptions;

const states: Availability[] = [
  await Translator.availability(pair),
  await LanguageDetector.availability(detecting),
  await Summarizer.availability(summarizing),
  await LanguageModel.availability(chatting),
];
const translator: globalThis.Translator = await Translator.create(pair);
const detector: globalThis.LanguageDetector = await LanguageDetector.create(detecting);
const summarizer: globalThis.Summarizer = await Summarizer.create(summarizing);
const chat: globalThis.LanguageModel = await LanguageModel.create(chatting);
const params: LanguageModelParams = await LanguageModel.params();

const session = await LanguageModel.create({
  initialPrompts: [{ role: "system", content: "Be brief." }],
  monitor(monitor) {
    monitor.addEventListener("downloadprogress", (event) => event.loaded.toFixed());
    monitor.ondownloadprogress = ({ total }) => total.toFixed();
  },
});
session.addEventListener("contextoverflow", function () {
  this.contextUsage.toFixed();
});
session.onquotaoverflow = function () {
  this.inputUsage.toFixed();
};
for await (const chunk of session.promptStreaming(prompt, prompting)) chunk.trim();
(await session.clone()).destroy();
(await (await LanguageDetector.create()).detect("Hello"))[0].detectedLanguage?.trim();

// @ts-expect-error
new Translator();
// @ts-expect-error
Translator.create({ sourceLanguage: "en" });
// @ts-expect-error
Summarizer.create({ type: "poem" });
// @ts-expect-error
LanguageModel.create({ samplingMode: "creative", topK: 3 });
// @ts-expect-error
session.contextUsage = 0;
