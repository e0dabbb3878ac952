/** The Translate tab. */

import { describeEnding, isBusy, rest, run } from "./activity.js";
import { lifecycle, liveEngine } from "./connection.js";
import { box, button, find, make, setText } from "./dom.js";
import { count, errorMessage, languageName } from "./format.js";
import { Inspector } from "./inspector.js";
import { addToJournal, replayJournal } from "./journal.js";
import { ModelPicker, siteModel, wasRemoved } from "./models.js";
import { showProblem } from "./notices.js";
import { Saved } from "./saved.js";
import { onSettingsChange, settingsOf } from "./settings.js";
import { Source } from "./source.js";
import { copyText, saveFile } from "./transfer.js";
import { TranslationView } from "./translation-view.js";
import { flush } from "./vault.js";

// Each keystroke sends the whole text. Only a very long one is worth waiting for the next key.
const LONG_TEXT = 10_000;
const LONG_TEXT_PAUSE_MS = 150;

const field = find("source", HTMLTextAreaElement);
const target = box("target");
const language = find("language", HTMLSelectElement);
const savedLanguage = new Saved("localStorage", "language", "de");
const picker = new ModelPicker("translate", () => {
  listLanguages();
  translate();
});
const source = new Source("translate", field, (cause) => {
  if (cause !== "typing") view.clear(); // Reading takes a while, and what is shown is not its translation.
  translate();
});
const view = new TranslationView((index) => button("inspector-open").disabled || inspector.open(index));
const inspector = new Inspector(view, () => ({ model: picker.value, job }), keepChoice);

/** Numbers the inputs, so that Python never answers about an earlier one. */
let job = 0;
/** Whether the engine failed before it had answered the latest input. */
let cutShort = false;
/** @type {Promise<{name: string, data: Uint8Array<ArrayBuffer>}> | undefined} */
let download;

function listLanguages() {
  const model = siteModel(picker.value);
  if (!model) return;
  const wanted = savedLanguage.read();
  language.replaceChildren(
    ...model.languages.map((code) => make("option", { value: code }, languageName(code))),
  );
  language.value = [wanted, "de"].find((code) => model.languages.includes(code)) ?? model.languages[0];
  field.lang = model.sourceLanguage ?? "";
  setText(box("source-language"), field.lang ? languageName(field.lang) : "Text");
}

/** @param {{result?: boolean, note?: string, action?: string}} what the pane holds, lacks, and offers for it */
function offer({ result = false, note = "", action = "" }) {
  button("target-copy").disabled = !result;
  button("download").disabled = !result || Boolean(source.file && !download);
  button("inspector-open").disabled = !result || !view.segments.length || !liveEngine();
  button("translate-resume").hidden = !action;
  setText(button("translate-resume"), action);
  setText(box("target-note"), note);
}

/** What whoever copies or downloads the translation must know. */
function caveat() {
  const { unfinished, segments, untranslated } = view;
  if (!unfinished.length) return untranslated && `Not translated: ${untranslated}.`;
  return `Not translated yet: ${unfinished.length.toLocaleString("en")} of ${count(segments.length, "sentence")}.`;
}

/**
 * @param {number} index
 * @param {string} record
 */
function keepChoice(index, record) {
  source.choose({
    to: target.lang,
    source: view.segments[index].source,
    offset: view.offsetOf(index),
    record,
  });
  fetchDownload();
}

/**
 * @param {string | undefined} name the file's
 * @param {string[]} notes
 */
function describeResult(name, notes) {
  const but = view.untranslated && `, except for ${view.untranslated}`;
  const done = name ? `${name} is translated${but && `${but},`} and ready to download.` : `Translated${but}.`;
  const doubts = view.doubts.length;
  return [done, doubts && `Please check ${count(doubts, "marked sentence")}.`, ...notes]
    .filter(Boolean)
    .join(" ");
}

/** Fetched as soon as there is one, so that a finished file outlives the worker. */
function fetchDownload() {
  const shown = job;
  download =
    source.file && liveEngine()?.then((engine) => engine.call("page.translation.download", { job: shown }));
  download?.catch(() => {}); // reported when it is asked for
}

async function saveTranslation() {
  try {
    const state = view.unfinished.length ? ".unfinished" : "";
    const { name, data } = (await download) ?? {
      name: `translation.${target.lang}${state}.txt`,
      data: view.text,
    };
    saveFile(name, data);
  } catch (error) {
    showProblem(errorMessage(error));
  }
}

function translate() {
  const { file, text } = source;
  cutShort = false;
  inspector.close();
  button("source-clear").hidden = !file && !text;
  if (!file && !text) {
    rest("translate");
    view.clear();
    target.classList.remove("outdated");
    offer({});
    return;
  }
  let laidOut = false;
  const isLong = Boolean(file) || text.length > LONG_TEXT;
  void run({
    tab: "translate",
    doing: file ? `Translating ${file.name}…` : "Translating…",
    onStart() {
      job += 1;
      target.ariaBusy = "true";
      target.classList.add("outdated");
      offer({});
    },
    async work(task) {
      const request = { model: picker.value, job, to: language.value, settings: settingsOf("translate") };
      if (!file && isLong) await new Promise((wake) => setTimeout(wake, LONG_TEXT_PAUSE_MS));
      await replayJournal(task.engine);
      task.signal.throwIfAborted();
      /** @param {any} event */
      const draw = (event) => {
        if (event.type === "journal") return addToJournal(event.lines);
        if (event.type === "update") return view.update(event.segments);
        laidOut = true;
        target.lang = request.to;
        target.classList.remove("outdated");
        target.classList.toggle("document", Boolean(file));
        view.lay(event.segments, event.tail, event.omissions);
      };
      const choices = source.choices.filter(({ to }) => to === request.to);
      const { notes } = await source.send((input) =>
        task.call("page.translation.translate", { ...request, ...input, choices }, draw),
      );
      if (isLong) await flush(); // It is not done until a reload would keep it.
      return describeResult(file?.name, notes);
    },
    onEnd(outcome, interrupter) {
      target.ariaBusy = "false";
      cutShort = outcome === "failed" && !liveEngine();
      // Replaced by the next keystroke, the pane is left as it is.
      if (outcome === "replaced" && !interrupter) return;
      // What is shown must never pass for the translation of a newer input.
      target.classList.remove("outdated");
      if (laidOut) view.settle();
      else view.clear();
      if (laidOut) fetchDownload();
      if (outcome === "done") offer({ result: true });
      else if (outcome === "failed" && !laidOut) offer({ action: liveEngine() ? "Translate again" : "" });
      else {
        const note = `Unfinished: ${describeEnding(outcome, interrupter)} ${caveat()}`.trim();
        offer({ result: laidOut, note, action: "Continue" });
        void flush();
      }
    },
  });
}

export const translationModel = () => picker.value;

export function startTranslate() {
  listLanguages();
  language.addEventListener("change", () => {
    savedLanguage.write(language.value);
    translate();
  });
  button("source-clear").addEventListener("click", () => {
    field.focus();
    source.clear();
  });
  button("translate-resume").addEventListener("click", () => {
    target.focus();
    translate();
  });
  button("target-copy").addEventListener("click", () => copyText(target, view.text, caveat()));
  button("download").addEventListener("click", saveTranslation);
  onSettingsChange("translate", translate);
  lifecycle.addEventListener("reset", () => {
    if (!view.segments.length || target.ariaBusy === "true") return;
    inspector.close();
    button("inspector-open").disabled = true;
    button("translate-resume").hidden = false;
    setText(button("translate-resume"), "Translate again");
  });
  lifecycle.addEventListener("started", () => cutShort && !isBusy() && translate());
  if (wasRemoved(picker.value) && (source.text || source.file)) {
    // What was here before a reload is no reason to download a removed model again.
    button("source-clear").hidden = false;
    offer({ action: "Translate again" });
  } else if (picker.value) translate();
  source.listen();
}
