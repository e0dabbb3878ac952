/** The Translate tab. */

import { isBusy, rest, run } from "./activity.js";
import { lifecycle, liveEngine } from "./connection.js";
import { box, button, find, make, setText } from "./dom.js";
import { count, errorMessage, languageName } from "./format.js";
import { Inspector } from "./inspector.js";
import { ModelPicker, siteModel } from "./models.js";
import { showProblem } from "./notices.js";
import { keepField, Saved } from "./saved.js";
import { onSettingsChange, settingsOf } from "./settings.js";
import { copyText, FileSlot, readFile, saveFile } from "./transfer.js";
import { TranslationView } from "./translation-view.js";

// Each keystroke sends the whole text. Only a very long one is worth waiting for the next key.
const LONG_TEXT = 10_000;
const LONG_TEXT_PAUSE_MS = 150;

const source = find("source", HTMLTextAreaElement);
const target = box("target");
const language = find("language", HTMLSelectElement);
const savedLanguage = new Saved("localStorage", "language", "de");
const picker = new ModelPicker("translate", () => {
  listLanguages();
  translate();
});
const slot = new FileSlot("translate", () => {
  view.clear(); // Reading a file takes a while, and what is shown is not its translation.
  translate();
});
const view = new TranslationView((index) => button("inspector-open").disabled || inspector.open(index));
const inspector = new Inspector(view, () => ({ model: picker.value, job }), fetchDownload);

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
  source.lang = model.sourceLanguage ?? "";
  setText(box("source-language"), source.lang ? languageName(source.lang) : "Text");
}

/** @param {{result: boolean, unfinished: boolean}} what the pane holds */
function offer({ result, unfinished }) {
  button("target-copy").disabled = !result;
  button("download").disabled = !result || Boolean(slot.file && !download);
  button("inspector-open").disabled = !result || !view.segments.length || !liveEngine();
  button("translate-resume").hidden = !unfinished;
  setText(button("translate-resume"), "Continue");
}

/** Fetched as soon as there is one, so that a finished file outlives the worker. */
function fetchDownload() {
  const shown = job;
  download =
    slot.file && liveEngine()?.then((engine) => engine.call("page.translation.download", { job: shown }));
  download?.catch(() => {}); // reported when it is asked for
}

async function saveTranslation() {
  try {
    const state = view.segments.every(({ finished }) => finished) ? "" : ".unfinished";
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
  const { file } = slot;
  const text = source.value;
  cutShort = false;
  inspector.close();
  button("source-clear").hidden = !file && !text;
  if (!file && !text) {
    rest("translate");
    view.clear();
    offer({ result: false, unfinished: false });
    return;
  }
  let laidOut = false;
  void run({
    tab: "translate",
    doing: file ? `Translating ${file.name}…` : "Translating…",
    onStart() {
      job += 1;
      target.ariaBusy = "true";
      offer({ result: false, unfinished: false });
    },
    async work(task) {
      const request = { model: picker.value, job, to: language.value, settings: settingsOf("translate") };
      if (!file && text.length > LONG_TEXT) await new Promise((wake) => setTimeout(wake, LONG_TEXT_PAUSE_MS));
      const input = file ? await readFile(task, file) : { text };
      const { notes } = await task.call("page.translation.translate", { ...request, ...input }, (event) => {
        if (laidOut) return view.update(event.segments);
        laidOut = true;
        target.lang = request.to;
        target.classList.toggle("document", Boolean(file));
        view.lay(event.segments, event.tail);
      });
      const doubts = view.doubts.length;
      const done = file ? `${file.name} is translated and ready to download.` : "Translated.";
      return [done, doubts && `Please check ${count(doubts, "marked sentence")}.`, ...notes]
        .filter(Boolean)
        .join(" ");
    },
    onEnd(outcome) {
      target.ariaBusy = "false";
      cutShort = outcome === "failed" && !liveEngine();
      // What is shown must never pass for the translation of a newer input.
      const settle = () => {
        if (laidOut) view.settle();
        else view.clear();
        if (laidOut) fetchDownload();
        offer({ result: laidOut, unfinished: outcome !== "done" && (laidOut || outcome !== "failed") });
      };
      if (outcome !== "replaced") return settle();
      // Replaced by the next keystroke, the pane is left as it is; by another tab's job, it settles.
      const ended = job;
      queueMicrotask(() => job === ended && (slot.file || source.value) && settle());
    },
  });
}

export const translationModel = () => picker.value;

export function startTranslate() {
  listLanguages();
  keepField(source);
  source.addEventListener("input", () => {
    slot.forget();
    translate();
  });
  language.addEventListener("change", () => {
    savedLanguage.write(language.value);
    translate();
  });
  button("source-clear").addEventListener("click", () => {
    source.value = "";
    source.focus();
    slot.forget();
    translate();
  });
  button("translate-resume").addEventListener("click", () => {
    target.focus();
    translate();
  });
  button("target-copy").addEventListener("click", () => copyText(target, view.text));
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
  if (picker.value) translate();
}
