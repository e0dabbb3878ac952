// What test_builtin.py checks in each browser. The checks run in order, in one visit, on one engine.
import * as inkhorn from "/inkhorn.js";

const { Translator, LanguageDetector, Summarizer, LanguageModel, polyfill } = inkhorn;
const GERMAN = { sourceLanguage: "en", targetLanguage: "de" };
const DOOR = ["The door is big.", "Die Tür ist groß."];
const NEWS = [
  "The city council approved a new bridge over the river on Monday.",
  "The bridge will cost 40 million euros and open in three years.",
  "Residents have asked for a second crossing since the old ferry closed.",
  "Shop owners fear that the building work will keep customers away.",
  "The mayor promised that the *market* square will stay open.",
  "A public meeting about the bridge is planned for the spring.",
].join(" ");

const workers = [];
globalThis.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    workers.push(this);
  }
};

function equal(found, expected) {
  const [one, other] = [found, expected].map((value) => JSON.stringify(value));
  if (one !== other) throw new Error(`Found ${one}, expected ${other}`);
}

function holds(condition, ...shown) {
  if (!condition) throw new Error(`It does not hold: ${JSON.stringify(shown)}`);
}

/** `expected` is the error's name, or the very reason. */
async function fails(action, expected) {
  const error = await (async () => (typeof action === "function" ? action() : action))().then(
    (value) => holds(false, "no error", expected, value),
    (error) => error,
  );
  holds(error === expected || error.name === expected, String(error), String(expected));
  return error;
}

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 20));
}

/** Add a page to this one, and run its scripts. */
async function show(name) {
  const html = await (await fetch(name)).text();
  document.body.replaceChildren(document.createRange().createContextualFragment(html));
}

const find = (selector) => document.querySelector(selector);
const chunks = (stream) => Array.fromAsync(stream);

const KINDS = [
  [Translator, GERMAN, "translate", "translateStreaming"],
  [LanguageDetector, {}, "detect"],
  [Summarizer, {}, "summarize", "summarizeStreaming"],
  [LanguageModel, {}, "prompt", "promptStreaming"],
];

export const checks = {
  async "availability and bad options start nothing"() {
    for (const [kind, options] of KINDS) {
      equal(await kind.availability(options), "downloadable");
      await fails(() => new kind(), "TypeError");
      await fails(kind.create({ ...options, signal: {} }), "TypeError");
      await fails(kind.create({ ...options, monitor: 1 }), "TypeError");
      await fails(kind.create({ ...options, signal: AbortSignal.abort("early") }), "early");
      const monitor = () => holds(false);
      equal((await fails(kind.create({ ...options, monitor }), "Error")).message, "It does not hold: []");
    }
    for (const [kind, options, name] of [
      [Translator, undefined, "TypeError"],
      [Translator, { sourceLanguage: "en" }, "TypeError"],
      [Translator, { ...GERMAN, sourceLanguage: "en_US" }, "RangeError"],
      [Translator, { ...GERMAN, targetLanguage: "zu" }, "NotSupportedError"],
      [Translator, { sourceLanguage: "zh-CN", targetLanguage: "zh-TW" }, "NotSupportedError"],
      [LanguageDetector, { expectedInputLanguages: "en" }, "TypeError"],
      [LanguageDetector, { expectedInputLanguages: ["en", ""] }, "RangeError"],
      [LanguageDetector, { expectedInputLanguages: ["tlh"] }, "NotSupportedError"],
      [Summarizer, { type: "poem" }, "TypeError"],
      [Summarizer, { expectedInputLanguages: ["en"], outputLanguage: "de" }, "NotSupportedError"],
      [LanguageModel, { topK: 0 }, "RangeError"],
      [LanguageModel, { samplingMode: "creative", temperature: 1 }, "TypeError"],
      [LanguageModel, { expectedInputs: [{ type: "image" }] }, "NotSupportedError"],
      [LanguageModel, { expectedOutputs: [{ type: "text", languages: ["ja"] }] }, "NotSupportedError"],
      [LanguageModel, { tools: [{ name: "clock" }] }, "NotSupportedError"],
    ]) {
      await fails(kind.create(options), name);
      if (name === "NotSupportedError" || options?.topK === 0)
        equal(await kind.availability(options), "unavailable");
      else await fails(kind.availability(options), name);
    }
    const same = await Translator.create({ sourceLanguage: "EN-us", targetLanguage: "en-GB" });
    equal([same.sourceLanguage, await same.translate("color")], ["en-US", "color"]);
    equal([workers.length, await (await caches.open("inkhorn-models-1")).keys()], [0, []]);
  },

  async "a first creation reports its download from 0 to 1"() {
    const seen = [];
    let meanwhile;
    const monitor = (monitor) => {
      monitor.ondownloadprogress = ({ loaded, total }) => {
        seen.push(loaded / total);
        if (loaded) meanwhile ??= Translator.availability(GERMAN);
      };
    };
    const translator = await Translator.create({ sourceLanguage: "EN-gb", targetLanguage: "deu", monitor });
    holds(seen.length > 2 && seen[0] === 0 && seen.at(-1) === 1, seen);
    holds(
      seen.every((each, index) => !index || (each > seen[index - 1] && (each * 65536) % 1 === 0)),
      seen,
    );
    equal([await meanwhile, await Translator.availability(GERMAN)], ["downloading", "available"]);
    equal(
      [await LanguageDetector.availability(), await LanguageModel.availability()],
      ["available", "downloadable"],
    );
    equal(
      [translator.sourceLanguage, translator.targetLanguage, `${translator}`],
      ["en", "de", "[object Translator]"],
    );
  },

  async "polyfill installs only what is lacking, and then a page for Chrome works"() {
    for (const [kind] of KINDS) holds(globalThis[kind.name] !== kind, kind.name);
    const own = (globalThis.Summarizer = class {});
    delete globalThis.Translator;
    await show("manual.html");
    await until(() => find("button").onclick);
    find("button").click();
    await until(() => find("output").value);
    equal(find("output").value, DOOR[1]);
    holds(globalThis.Translator === Translator && globalThis.Summarizer === own);
    equal(polyfill(), []);
  },

  async "translations are checked, also in a stream"() {
    const translator = await Translator.create(GERMAN);
    const text = `${DOOR[0]} The bus arrives at 5:30 AM.\n\n  We ordered seventy-four chairs. `;
    const [whole, pieces, review] = await Promise.all([
      translator.translate(text),
      chunks(translator.translateStreaming(text)),
      translator.review(text),
    ]);
    holds(whole.startsWith(DOOR[1]) && /\b0?5[:.]30/.test(whole) && /74|vierundsiebzig/.test(whole), whole);
    equal([pieces.join(""), review.text], [whole, whole]);
    holds(pieces.length > 1, pieces);
    const [morning] = (await translator.review("Good morning.")).segments;
    equal(morning, {
      source: "Good morning.",
      text: "Guten Morgen.",
      place: "line 1",
      level: "ok",
      reasons: [],
    });
    for (const blank of ["", " \r\n", "\x01"]) equal(await translator.translate(blank), blank);
    equal(await chunks(translator.translateStreaming("")), []);
    await fails(translator.translate(), "TypeError");
    // Left to itself, t5-small makes a hotel review of this one.
    const charged = await translator.translate("I was charged twice for the same item.");
    holds(!/Zimmer|room/.test(charged), charged);
    const [kept] = (await translator.review("这是一所老房子。")).segments;
    holds(kept.level === "kept" && kept.reasons.length, kept);
  },

  async "review and translateFile take a glossary and a memory"() {
    const translator = await Translator.create(GERMAN);
    const options = { glossary: { deposit: "Kaution" }, memory: new Map([["Sign out", "Abmelden"]]) };
    equal((await translator.review("Sign out", options)).text, "Abmelden");
    const source = new File(["# Sign out\n\nPlease pay the deposit.\n"], "notes.md", {
      type: "text/markdown",
    });
    const { file, segments } = await translator.translateFile(source, options);
    equal([file.name, file.type, segments.length], ["notes.de.md", "text/markdown", 2]);
    equal(await file.text(), "# Abmelden\n\nBitte zahlen Sie die Kaution.\n");
    await fails(translator.translateFile(new File(["PK\x03\x04 cut"], "letter.docx")), "DataError");
    await fails(translator.translateFile(new Blob(["Hello"])), "TypeError");
    await fails(translator.review("Hello", { glossary: { door: 1 } }), "TypeError");
  },

  async "the first example translates as one types"() {
    await show("examples/embed.html");
    await until(() => find("output").value);
    equal(find("output").value, "Guten Morgen.");
    for (const value of ["The do", DOOR[0]]) Object.assign(find("input"), { value }).oninput();
    await until(() => find("output").value !== "Guten Morgen.");
    equal(find("output").value, DOOR[1]);
  },

  async "the second example translates its page in place, and undoes that"() {
    await show("examples/translate-page.html");
    await until(() => find("button").onclick);
    const [before, link] = [document.documentElement.outerHTML, find("a")];
    await find("button").onclick();
    equal([document.documentElement.lang, find("b").textContent], ["de", "sehr groß"]);
    holds(find("a") === link && /Seite/.test(link.textContent), find("main").textContent);
    equal([find("#garden span").textContent, find("code").textContent], ["Green Apple", "open the door"]);
    holds(/Nachricht/.test(find("input").placeholder), find("input").placeholder);
    await find("button").onclick();
    equal(document.documentElement.outerHTML, before);
  },

  async "a page's markup is never a model's, and what the page changes is left alone"() {
    const translator = await Translator.create(GERMAN);
    const markup = "<img src=x> & <b>Tür</b>";
    document.body.innerHTML = `<p>Sign out</p><nav><a href="#">Good morning.</a> <a href="#">Thank you.</a></nav>
      <p lang="fr">Bonjour à tous.</p><pre>Good morning.</pre><p id="early">Good evening.</p>
      <p id="shop">You can <button>buy the book</button> today.</p><select><option>Good morning.</option></select><p id="late">Good morning.<br>The door is big.</p>`;
    const translating = translator.translateElement(document.body, { memory: { "Sign out": markup } });
    find("#early").textContent = "Changed.";
    const { segments, undo } = await translating;
    equal([find("p").textContent, find("img"), find("a").textContent], [markup, null, "Guten Morgen."]);
    equal([find("[lang=fr]").textContent, find("pre").textContent], ["Bonjour à tous.", "Good morning."]);
    equal([find("select").value, find("option").text], ["Good morning.", "Guten Morgen."]);
    holds(segments.some(({ source }) => source === "You can buy the book today.") && find("#shop button"));
    equal(find("#late").innerHTML, `Guten Morgen.<br>${DOOR[1]}`);
    equal(
      segments.filter(({ level }) => level === "kept").map(({ text }) => text),
      ["Good evening."],
    );
    find("#late").textContent = "Changed.";
    undo();
    equal(
      [...document.querySelectorAll("p:not(#shop)")].map((each) => each.textContent),
      ["Sign out", "Bonjour à tous.", "Changed.", "Changed."],
    );
  },

  async "an element outside the page is translated in whole sentences, and undone around a change"() {
    const translator = await Translator.create(GERMAN);
    const part = Object.assign(document.createElement("p"), { innerHTML: "I have <b>sold</b> the house." });
    const { segments, notes, undo } = await translator.translateElement(part);
    equal(
      [segments.map(({ source }) => source), Array.isArray(notes), part.dir],
      [["I have sold the house."], true, ""],
    );
    part.querySelector("b").textContent = "kept";
    undo();
    equal(part.innerHTML, "I have <b>kept</b> the house.");

    const { PageText } = await import(
      performance.getEntries().find(({ name }) => name.endsWith("/page-text.js"))?.name
    );
    const arabic = new PageText(part, "en").replace([null], "ar");
    equal(part.dir, "rtl");
    arabic.undo();
    equal(part.dir, "");
  },

  async "a stream can be looped over where the browser's streams cannot"() {
    const own = ReadableStream.prototype[Symbol.asyncIterator];
    const translator = await Translator.create(GERMAN);
    delete ReadableStream.prototype[Symbol.asyncIterator];
    const stream = translator.translateStreaming(DOOR[0]);
    const reading = chunks(stream);
    ReadableStream.prototype[Symbol.asyncIterator] = own;
    equal(await reading, [DOOR[1]]);
  },

  async "the detector ranks languages, and ends with und"() {
    const detector = await LanguageDetector.create({ expectedInputLanguages: ["DE-at", "de", "zh-TW"] });
    equal(detector.expectedInputLanguages, ["de", "zh"]);
    const results = await detector.detect("Das alte Haus steht am Ende der Straße.");
    equal([results[0].detectedLanguage, results.at(-1).detectedLanguage], ["de", "und"]);
    equal(await detector.detect(" 12 "), [{ confidence: 1, detectedLanguage: "und" }]);
  },

  async "a summary quotes its text in the form that was asked for"() {
    const summarizer = await Summarizer.create();
    equal([summarizer.type, summarizer.outputLanguage, summarizer.sharedContext], ["key-points", null, ""]);
    const points = await summarizer.summarize(NEWS);
    const lines = points.split("\n");
    holds(lines.length <= 3 && lines.every((line) => NEWS.includes(line.replace(/^\* |\\/g, ""))), points);
    equal((await chunks(summarizer.summarizeStreaming(NEWS))).join(""), points);
    equal([await summarizer.summarize(" \n"), await chunks(summarizer.summarizeStreaming(""))], ["", []]);
    const brief = await Summarizer.create({ type: "tldr", sharedContext: "For the owners of shops." });
    holds((await brief.summarize(NEWS)).startsWith("Shop owners"));
    const plain = await Summarizer.create({ type: "tldr" });
    holds(!/ferry|Shop/.test(await plain.summarize(NEWS)));
    holds((await plain.summarize(NEWS, { context: "What about the ferry?" })).includes("ferry"));
    await fails((await Summarizer.create({ outputLanguage: "de" })).summarize(NEWS), "NotSupportedError");
  },

  async "a session remembers, takes turns, and is cloned"() {
    const initialPrompts = [{ role: "system", content: [{ type: "text", value: "Answer briefly." }] }];
    const session = await LanguageModel.create({ initialPrompts });
    const usage = await session.measureInputUsage(initialPrompts);
    equal([session.contextUsage, session.inputUsage], [usage, usage]);
    await fails(session.prompt(initialPrompts), "TypeError");
    await fails(session.prompt([{ role: "user", content: "a", prefix: true }]), "SyntaxError");
    await fails(session.prompt("a", { omitResponseConstraintInput: true }), "TypeError");
    const short = { responseConstraint: /^[\w ]{1,40}\.$/ };
    const [, twin, reply] = await Promise.all([
      session.append("My dog is called Bruno."),
      session.clone(),
      session.prompt("What is my dog called?", short),
    ]);
    holds(
      /Bruno/.test(reply) && session.contextUsage > twin.contextUsage && twin.contextUsage > usage,
      reply,
    );
    session.destroy();
    equal((await chunks(twin.promptStreaming("What is my dog called?", short))).join(""), reply);
  },

  async "a response meets its constraint, and goes on from a prefix"() {
    const session = await LanguageModel.create({ samplingMode: "creative" });
    const stars = { type: "integer", minimum: 1, maximum: 5 };
    const responseConstraint = {
      type: "object",
      properties: { stars },
      required: ["stars"],
      additionalProperties: false,
    };
    const prefix = { role: "assistant", content: '{ "stars": ', prefix: true };
    const rest = await session.prompt([{ role: "user", content: "Rate: great!" }, prefix], {
      responseConstraint,
    });
    holds([1, 2, 3, 4, 5].includes(JSON.parse(prefix.content + rest).stars), rest);
    const answer = await session.prompt("Sure?", { responseConstraint: /^(?<word>yes|no)$/i });
    holds(/^(yes|no)$/i.test(answer), answer);
    await fails(session.prompt("a", { responseConstraint: /(a)\1/ }), "NotSupportedError");
    await fails(session.prompt("a", { responseConstraint: "yes" }), "TypeError");
  },

  async "a full context drops its oldest turns, but not the initial ones"() {
    const session = await LanguageModel.create({ initialPrompts: [{ role: "user", content: "Hello." }] });
    const [start, events] = [session.contextUsage, []];
    session.oncontextoverflow = session.onquotaoverflow = (event) => events.push(event.type);
    const most = " word".repeat(0.6 * session.contextWindow);
    await session.append(most);
    const filled = session.contextUsage;
    const error = await fails(session.append(most + most), "QuotaExceededError");
    const requested = filled + (await session.measureContextUsage(most + most));
    equal([error.requested, error.quota, events], [requested, session.inputQuota, []]);
    await session.append(most);
    equal([events, session.contextUsage], [["contextoverflow", "quotaoverflow"], filled]);
    equal(filled, start + (await session.measureContextUsage(most)));
    const initialPrompts = [{ role: "user", content: most + most }];
    await fails(LanguageModel.create({ initialPrompts }), "QuotaExceededError");
  },

  async "a cancelled stream leaves its session as it was"() {
    const session = await LanguageModel.create();
    const reader = session.promptStreaming("Write a long story.").getReader();
    holds((await reader.read()).value);
    await reader.cancel();
    equal((await session.clone()).contextUsage, 0);
  },

  async "signals, destroy and quotas work alike in every class"() {
    for (const [kind, options, method, streaming] of KINDS) {
      for (const moment of [0, 1]) {
        const stop = new AbortController();
        const monitor = (monitor) => {
          monitor.addEventListener("downloadprogress", async ({ loaded }) => {
            await null;
            if (loaded === moment) stop.abort("enough");
          });
        };
        await fails(kind.create({ ...options, monitor, signal: stop.signal }), "enough");
      }
      const life = new AbortController();
      const object = await kind.create({ ...options, signal: life.signal });
      const tooLong = await fails(object[method](" a".repeat(object.inputQuota)), "QuotaExceededError");
      holds(tooLong instanceof QuotaExceededError && tooLong.requested > tooLong.quota, kind.name);
      equal(tooLong.quota, object.inputQuota);

      const calls = (object, options) => [
        object[method](NEWS, options),
        object.measureInputUsage(NEWS, options),
        ...(streaming ? [(async () => chunks(object[streaming](NEWS, options)))()] : []),
      ];
      const failAll = (calls, reason) => Promise.all(calls.map((call) => fails(call, reason)));
      const stop = new AbortController();
      const running = calls(object, stop);
      stop.abort("stop");
      await failAll([...running, ...calls(object, stop)], "stop");
      holds((await object.measureInputUsage("Hello")) > 0);

      const outlived = calls(object);
      life.abort("gone");
      await failAll([...outlived, ...calls(object)], "gone");
      const other = await kind.create(options);
      const pending = calls(other);
      other.destroy();
      await failAll(
        [...pending, ...calls(other)],
        kind === LanguageModel ? "InvalidStateError" : "AbortError",
      );
    }
  },

  async "the manual's scripts print what it says"() {
    const { printed, expected } = await import("/manual.js");
    equal(printed, expected);
  },

  async "all of that took one engine, which loaded each model once"() {
    equal(workers.length, 1);
    equal(await navigator.serviceWorker.getRegistrations(), []);
    const [translator, session] = [await Translator.create(GERMAN), await LanguageModel.create()];
    const [store] = await caches.keys().then((names) => names.filter((name) => name.includes("models")));
    await caches.delete(store);
    equal(await Translator.availability(GERMAN), "downloadable");
    for (let round = 0; round < 2; round++) {
      equal(await translator.translate(DOOR[0]), DOOR[1]);
      await session.measureContextUsage("Hello");
    }
    equal(await (await caches.open(store)).keys(), []);
  },
};

/** The checks that failed, with their errors. */
export async function run() {
  const failures = {};
  for (const [name, check] of Object.entries(checks)) {
    await check().catch((error) => (failures[name] = `${error}\n${error?.stack ?? ""}`));
  }
  return JSON.stringify(failures);
}
