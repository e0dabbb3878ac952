// What each of the standard classes adds to a call: its whole time, less that of the task inside Python.
import { LanguageDetector, LanguageModel, site, Summarizer, Translator } from "../site/inkhorn.js";

const TIME_TASKS = `
import inspect, time
from inkhorn.api import Model
from inkhorn.app.library import detection, summary
from inkhorn.tasks.translation.translator import Translator

spent = []

def time_calls(owner, name):
    task = getattr(owner, name)
    def timed(*arguments, **options):
        start = time.perf_counter()
        result = task(*arguments, **options)
        spent.append(time.perf_counter() - start)
        return result
    async def awaited(*arguments, **options):
        start = time.perf_counter()
        result = await task(*arguments, **options)
        spent.append(time.perf_counter() - start)
        return result
    setattr(owner, name, awaited if inspect.iscoroutinefunction(task) else timed)

time_calls(Translator, "translate")
time_calls(detection, "rank_languages")
time_calls(summary, "read_outline")
time_calls(summary, "key_sentences")
time_calls(Model, "generate")
`;

/** For each class, the milliseconds that it added to each call. */
export async function measure(sentences) {
  const translator = await Translator.create({ sourceLanguage: "en", targetLanguage: "de" });
  const [detector, summarizer] = [await LanguageDetector.create(), await Summarizer.create()];
  const session = await LanguageModel.create();
  const engine = await (
    await import(`../site/static/${site.version}/builtin/shared-engine.js`)
  ).sharedEngine();
  await engine.python(TIME_TASKS);
  const calls = {
    Translator: (text) => translator.translate(text),
    LanguageDetector: (text) => detector.detect(text),
    Summarizer: (text) => summarizer.summarize(text),
    LanguageModel: async (text) => (await session.clone()).prompt(text, { responseConstraint: /yes|no/ }),
  };
  const added = {};
  for (const [name, call] of Object.entries(calls)) {
    added[name] = [];
    for (const sentence of sentences) {
      await engine.python("spent.clear()");
      const start = performance.now();
      await call(sentence);
      const whole = performance.now() - start;
      // A translation's own time comes last, and holds that of any call within it.
      const own = await engine.python(name === "Translator" ? "spent[-1]" : "sum(spent)");
      added[name].push(whole - 1000 * own);
    }
  }
  return added;
}
