/** The Translate tab. */

import { textDirection } from "../../builtin/text-direction.js";
import { activity, isBusy, rest, run } from "../activity.js";
import { lifecycle, liveEngine } from "../connection.js";
import { box, button, find, setText } from "../dom.js";
import { count, errorMessage } from "../format.js";
import { isStored, wasRemoved } from "../models.js";
import { showProblem } from "../notices.js";
import { onSettingsChange, settingsOf } from "../settings.js";
import { Source } from "../source.js";
import { currentTab, onTabChange } from "../tabs.js";
import { copyText, saveFile } from "../transfer.js";
import { unfinishedNote } from "../unfinished.js";
import { flush } from "../vault.js";
import { Counterparts } from "./counterparts.js";
import { Glossary } from "./glossary.js";
import { Inspector } from "./inspector.js";
import { addToJournal, replayJournal } from "./journal.js";
import { LanguageBar } from "./language-bar.js";
import { PagesView } from "./pages-view.js";
import { Phrasebook } from "./phrasebook.js";
import { PhrasebookPanel } from "./phrasebook-panel.js";
import { startReview } from "./review.js";
import { SentenceEditor } from "./sentence-editor.js";
import { SourceView } from "./source-view.js";
import { TargetView } from "./target-view.js";

// Each keystroke sends the whole text. Only a very long one is worth waiting for the next key.
const LONG_TEXT = 10_000;
const LONG_TEXT_PAUSE_MS = 150;

const field = find("source", HTMLTextAreaElement);
const target = box("target");
const bar = new LanguageBar(() => translate());
const source = new Source("translate", field, (cause) => {
  if (cause !== "typing") view.clear(); // Reading takes a while, and what is shown is not its translation.
  if (cause === "file" || !(source.text || source.file)) bar.forgetText();
  else if (cause === "undo") drawLanguages();
  translate();
});
const pair = () => `${bar.source}>${bar.to}`;
const view = new TargetView();
const sourceView = new SourceView(view, () => Boolean(source.file));
const counterparts = new Counterparts(view, sourceView, align);
const inspector = new Inspector(view, () => ({ models: shownModels, job }), keepChoice);
const editor = new SentenceEditor(view, correct);
const glossary = new Glossary(view, counterparts, pair, translateInPlace);
const pages = new PagesView(saveText);
const corrections = new Phrasebook("corrections");
const correctionsPanel = new PhrasebookPanel(corrections, "correction", pair, translateInPlace);

/** Numbers the inputs, so that Python never answers about an earlier one. */
let job = 0;
/** Whether the engine failed before it had answered the latest input. */
let cutShort = false;
/** Whether another browser tab has changed the glossary or the corrections since the latest input. */
let isBehind = false;
/** The languages of what the view shows. */
let shownPair = "";
/** @type {string[]} */
let shownModels = [];
/** @type {AbortController | undefined} for the alignments of the latest input */
let aligning;
/** @type {Promise<import("./pages-view.js").Download> | undefined} */
let download;
/** The bytes of the file that was last sent. @type {Uint8Array | undefined} */
let original;

function drawLanguages() {
  button("swap").disabled = !bar.canSwap || Boolean(source.file);
  glossary.draw();
  correctionsPanel.draw();
}

/** @param {{result?: boolean, note?: string, action?: string, download?: string}} what the pane holds, lacks, and offers for it */
function offer({ result = false, note = "", action = "", download: question = "" }) {
  button("translate-agree").hidden = !question;
  setText(button("translate-agree"), question);
  button("target-copy").disabled = !result;
  button("download").disabled = !result || Boolean(source.file && !download);
  button("inspector-open").disabled = !result || !view.segments.length || !liveEngine();
  for (const id of ["marks-previous", "marks-next"]) button(id).disabled = button("inspector-open").disabled;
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
 * The next job may replace the one that shows this, but the correction is made all the same.
 * @param {number} index
 * @param {string} text
 */
async function correct(index, text) {
  const [shown, languages] = [job, shownPair];
  const place = { to: target.lang, offset: view.offsetOf(index) };
  const work = async () => {
    const engine = await liveEngine();
    if (!engine) throw new Error("The engine has stopped. Restart it, and save again.");
    const request = { job: shown, index, text, kept: corrections.json(languages) };
    const { change, segments } = await engine.call("page.sentence.correct", request);
    correctionsPanel.change(languages, change);
    if (shown !== job) return;
    source.choose(place);
    view.update(segments);
    view.settle();
    if (view.selected === index) inspector.show(index);
    fetchDownload();
  };
  const done = work();
  const kept = () => (corrections.isSaved ? "It is kept on this device." : "It could not be saved.");
  const status = () => [`Sentence corrected. ${kept()}`, describeMarks()].join(" ").trim();
  void run({ tab: "translate", doing: "Correcting…", work: () => done.then(status) });
  return done;
}

/** @param {number} index */
function uncorrect(index) {
  const languages = shownPair;
  const saved = editor.save();
  void run({
    tab: "translate",
    doing: "Deleting the correction…",
    async work({ call }) {
      await saved;
      const change = await call("page.sentence.uncorrect", { job, index, kept: corrections.json(languages) });
      correctionsPanel.change(languages, change, "The correction was deleted.");
      translateInPlace();
      return "";
    },
  });
}

/**
 * This is no job: it replaces none, and pointing must not start an engine or download a model.
 * @param {number} index
 */
async function align(index) {
  const [shown, signal] = [job, aligning?.signal];
  const engine = shownModels.every(isStored) && (await liveEngine());
  if (!engine) throw new Error("The model is not at hand.");
  return engine.call("page.sentence.align", { job: shown, index }, { signal });
}

function describeMarks() {
  const { length } = view.marked;
  return length ? `Please check ${count(length, "marked sentence")}.` : "";
}

/**
 * @param {string | undefined} name the file's
 * @param {string[]} notes
 */
function describeResult(name, notes) {
  const but = view.untranslated && `, except for ${view.untranslated}`;
  const done = name ? `${name} is translated${but && `${but},`} and ready to download.` : `Translated${but}.`;
  return [done, describeMarks(), ...notes].filter(Boolean).join(" ");
}

/** Fetched as soon as there is one, so that a finished file outlives the worker. */
function fetchDownload() {
  const shown = job;
  download =
    source.file && liveEngine()?.then((engine) => engine.call("page.translation.download", { job: shown }));
  download?.catch(() => {}); // reported when it is asked for
  void pages.show(original, download);
}

async function saveText() {
  await editor.save();
  if (editor.isOpen) return;
  const state = view.unfinished.length ? ".unfinished" : "";
  saveFile(`${source.file?.name.replace(/\.[^.]*$/, "")}.${target.lang}${state}.txt`, view.text);
}

async function saveTranslation() {
  await editor.save();
  if (editor.isOpen) return; // It says why the correction was refused.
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

async function copyTranslation() {
  await editor.save();
  if (!editor.isOpen) await copyText(target, view.text, caveat());
}

/** After a change to the glossary or the corrections, the person goes on from the same sentence. */
function translateInPlace() {
  translate(view.selected);
}

/** Work here is not interrupted for what another browser tab did, nor is stopped work taken up. */
function catchUp() {
  const isAtRest = !isBusy() && !editor.isOpen && liveEngine() && button("translate-resume").hidden;
  if (isBehind && isAtRest && currentTab() === "translate" && view.segments.length) translateInPlace();
}

/**
 * @param {import("../activity.js").Task} task
 * @param {string[]} models with none, the language is only detected
 * @param {boolean} detect
 * @param {() => void} onLayout
 * @returns {Promise<string[] | undefined>} the notes on the translation, if the languages held and there is one
 */
async function attempt(task, models, detect, onLayout) {
  const request = { models, job, source: bar.source, to: bar.to, detect, settings: settingsOf("translate") };
  const languages = pair();
  const books = { glossary: glossary.book.json(languages), corrections: corrections.json(languages) };
  /** @param {any} event */
  const draw = (event) => {
    if (event.type === "journal") return addToJournal(event.lines);
    if (event.type === "update") return view.update(event.segments);
    onLayout();
    [shownPair, shownModels, view.sourceLanguage] = [languages, models, request.source];
    target.lang = request.to;
    target.dir = textDirection(request.to);
    target.classList.remove("outdated");
    target.classList.toggle("document", Boolean(source.file));
    view.lay(event.segments, event.tail, event.omissions);
  };
  const choices = source.choices.filter(({ to }) => to === request.to);
  const { detected, notes } = await source.send((input) => {
    original = input.data instanceof Uint8Array ? input.data : undefined;
    return task.call("page.translation.translate", { ...request, ...input, ...books, choices }, draw);
  });
  bar.follow(detected);
  return notes;
}

/** The translation becomes the text, so that one can answer in the other language, or check the way back. */
function swap() {
  const text = view.segments.length && !view.unfinished.length ? view.text : "";
  const before = { source: bar.source, to: bar.to };
  bar.swap();
  if (text) source.retype(text, "The translation has taken the place of your text.", () => bar.set(before));
  else translate();
}

/** @param {number} [selected] the sentence that stays in the inspector */
function translate(selected) {
  const { file, text } = source;
  const corrected = editor.save();
  cutShort = isBehind = false;
  pages.hide();
  aligning?.abort();
  aligning = new AbortController();
  if (selected === undefined) inspector.close();
  else inspector.wait();
  button("source-clear").hidden = !file && !text;
  if (!file && !text) {
    rest("translate");
    view.clear();
    target.classList.remove("outdated");
    offer({});
    return;
  }
  let laidOut = false;
  /** @type {LanguageBar["obstacle"]} */
  let obstacle;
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
      if (!file && isLong) await new Promise((wake) => setTimeout(wake, LONG_TEXT_PAUSE_MS));
      await Promise.all([replayJournal(task.engine), corrected]);
      task.signal.throwIfAborted();
      const onLayout = () => (laidOut = true);
      let notes;
      // The first attempt goes by a guess, which must not start a download. Mostly the guess is right.
      if (bar.isDetecting)
        notes = await attempt(task, bar.models.every(isStored) ? bar.models : [], true, onLayout);
      obstacle = notes ? undefined : bar.obstacle;
      if (obstacle?.isFault) throw new Error(obstacle.note);
      if (obstacle) return obstacle.status ?? obstacle.note;
      notes ??= await attempt(task, bar.models, false, onLayout);
      if (isLong) await flush(); // It is not done until a reload would keep it.
      return describeResult(file?.name, notes ?? []);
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
      if (obstacle) offer(obstacle);
      else if (outcome === "done") offer({ result: true });
      else if (outcome === "failed" && !laidOut) offer({ action: liveEngine() ? "Translate again" : "" });
      else {
        const note = `${unfinishedNote(outcome, interrupter)} ${caveat()}`.trim();
        offer({ result: laidOut, note, action: "Continue" });
        void flush();
      }
      if (outcome === "done" && selected !== undefined && view.segments[selected]) inspector.show(selected);
      else inspector.close();
      editor.resume();
    },
  });
}

export const translationModel = () => bar.firstModel;

export function startTranslate() {
  bar.onDraw(drawLanguages);
  button("swap").addEventListener("click", swap);
  button("translate-agree").addEventListener("click", () => {
    bar.agree();
    target.focus();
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
  button("target-copy").addEventListener("click", copyTranslation);
  button("download").addEventListener("click", saveTranslation);
  onSettingsChange("translate", translate);
  startReview({ view, sourceView, inspector, editor, glossary, uncorrect });
  for (const book of [glossary.book, corrections])
    book.addEventListener("foreign", () => {
      isBehind = true;
      catchUp();
    });
  activity.addEventListener("idle", () => queueMicrotask(catchUp));
  onTabChange(catchUp);
  lifecycle.addEventListener("reset", () => {
    if (!view.segments.length || target.ariaBusy === "true") return;
    inspector.close();
    for (const id of ["inspector-open", "marks-previous", "marks-next"]) button(id).disabled = true;
    button("translate-resume").hidden = false;
    setText(button("translate-resume"), "Translate again");
  });
  lifecycle.addEventListener("started", () => cutShort && !isBusy() && translate());
  if (bar.models.some(wasRemoved) && (source.text || source.file)) {
    // What was here before a reload is no reason to download a removed model again.
    button("source-clear").hidden = false;
    offer({ action: "Translate again" });
  } else if (bar.to) translate();
  source.listen();
}
