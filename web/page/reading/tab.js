/** The Summarise tab. */

import { isBusy, rest, run } from "../activity.js";
import { box, button, find, followEnd, make, onControlEnter, setText } from "../dom.js";
import { keepRecord } from "../kept-state.js";
import { ModelPicker } from "../models.js";
import { Saved } from "../saved.js";
import { settingsOf } from "../settings.js";
import { Source } from "../source.js";
import { copyText } from "../transfer.js";
import { unfinishedNote } from "../unfinished.js";
import { offerQuestionsInChat } from "./chat-hint.js";
import { Places } from "./places.js";
import { Questions } from "./questions.js";
import { Reader } from "./reader.js";

/**
 * @typedef {object} SummarySentence
 * @property {string} text
 * @property {import("./places.js").Quote | null} source itself, or the nearest to one that a model wrote
 * @property {string | null} [doubt] only of one that a model wrote: why the text does not support it
 */

/**
 * @typedef {object} Summary
 * @property {string} text
 * @property {SummarySentence[]} sentences once it is whole
 * @property {string} of the fingerprint of what it summarises
 * @property {string} unfinished the note that says why it is, or "" if it is finished
 * @property {string[]} notes
 */

/** @type {Summary} */
const NONE = { text: "", sentences: [], of: "", unfinished: "", notes: [] };

const field = find("summarize-input", HTMLTextAreaElement);
const output = box("summary");
const style = find("summary-style", HTMLSelectElement);
const length = find("summary-length", HTMLSelectElement);
const picker = new ModelPicker("summarize");
const source = new Source("summarize", field, followSource, () => {
  const [then, restoreAnswers] = [summary, questions.snapshot()];
  return () => {
    show(then);
    restoreAnswers();
  };
});
const reader = new Reader(source);
const places = new Places(field, reader);
/** @type {Questions} */
const questions = new Questions(source, reader, places);
/** @type {Summary} */
let summary = { ...NONE, ...keepRecord("summary", () => summary) };
let isWriting = false;
/** @type {SummarySentence[] | undefined} */
let drawn;

/** Why the summary must not be taken as that of the text beside it, if there is a reason. */
function caveat() {
  if (summary.text && summary.of !== reader.fingerprint)
    return "Out of date: this summarises an earlier text.";
  return isWriting ? "" : summary.unfinished;
}

/** @param {SummarySentence} sentence */
function drawSentence({ text, source: quote, doubt }) {
  const className = doubt === undefined ? "quote" : `written${doubt ? " doubtful" : ""}`;
  const element = make("span", { className }, text);
  if (quote) places.link(element, quote, summary.of);
  if (doubt) element.title = `Check this: ${doubt}.`;
  return element;
}

function drawSummary() {
  const { text, sentences } = summary;
  if (!sentences.length) output.replaceChildren(...(text ? [text] : []));
  else if (sentences !== drawn) {
    const gap = sentences[0].doubt === undefined ? "\n" : " ";
    output.replaceChildren(...sentences.flatMap((each) => [gap, drawSentence(each)]).slice(1));
  }
  drawn = sentences;
}

/** @param {Summary} next */
function show(next) {
  summary = next;
  drawSummary();
  const reason = caveat();
  output.classList.toggle("stale", Boolean(reason));
  const note = reason ? `${reason} Press Summarise for a new one.` : summary.notes.join(" ");
  setText(box("summary-note"), note);
  button("summary-copy").disabled = isWriting || !summary.text;
}

/**
 * @param {"typing" | "file" | "undo"} cause
 * @param {boolean} [hadFile]
 */
function followSource(cause, hadFile) {
  reader.forget();
  places.forget();
  questions.follow();
  if (cause !== "typing" || !isBusy()) rest("summarize");
  // The summary of a file goes with it, and comes back with its undo.
  show(hadFile ? NONE : summary);
  if (source.file && cause === "file") summarize();
}

function summarize() {
  if (reader.isEmpty) return field.focus();
  let earlier = NONE;
  /** @type {Summary} */
  const mine = { ...NONE, of: reader.fingerprint, unfinished: unfinishedNote("left") };
  void run({
    tab: "summarize",
    doing: source.file ? `Summarising ${source.file.name}…` : "Summarising…",
    onStart() {
      earlier = summary;
      isWriting = true;
      show(earlier);
    },
    async work(task) {
      const isQuoted = style.value === "quote";
      const writer = isQuoted ? {} : { model: picker.value, settings: settingsOf("summarize") };
      /** @param {{text: string}} event */
      const write = ({ text }) => {
        if (summary !== mine) show(mine);
        mine.text += text;
        followEnd(output, () => output.append(text));
      };
      mine.of = reader.fingerprint;
      const request = { length: length.value, ...writer };
      const answer = await reader.call(task.call, isQuoted ? "quote" : "write", request, write);
      summary = Object.assign(mine, answer, { unfinished: "" });
      void places.show();
      return [mine.text ? "Summarised." : "There is nothing to summarise.", ...mine.notes].join(" ");
    },
    onEnd(outcome, interrupter) {
      isWriting = false;
      if (outcome !== "done") mine.unfinished = unfinishedNote(outcome, interrupter);
      // Until there are new words, the earlier summary stays.
      show(summary.text || outcome === "failed" ? summary : mine);
      // Quoting it again is no loss.
      const isRemade =
        earlier.of === mine.of && earlier.sentences[0] && earlier.sentences[0].doubt === undefined;
      if (summary === mine && !isRemade && earlier.text && !earlier.unfinished && earlier.text !== mine.text)
        source.offerUndo("The earlier summary was replaced.", () => {
          rest("summarize");
          show(earlier);
        });
    },
  });
}

/**
 * A choice is remembered, and takes effect at once unless that would start a model unasked.
 * @param {HTMLSelectElement} select
 */
function followChoice(select) {
  const saved = new Saved("localStorage", select.id, "");
  if ([...select.options].some(({ value, disabled }) => !disabled && value === saved.read()))
    select.value = saved.read();
  select.addEventListener("change", () => {
    saved.write(select.value);
    showStyle();
    if (style.value === "quote" && !reader.isEmpty) summarize();
  });
}

function showStyle() {
  box("summarize").dataset.style = style.value;
  picker.setUsed(style.value === "abstract");
}

export function startSummarize() {
  if (!picker.value)
    Object.assign(style.options[1], { disabled: true, text: "By a model (not on this site)" });
  for (const select of [style, length]) followChoice(select);
  showStyle();
  show(summary);
  source.listen();
  questions.start();
  offerQuestionsInChat((text) => {
    source.setText(text);
    questions.focus();
  });
  onControlEnter(field, summarize);
  button("summarize-run").addEventListener("click", summarize);
  button("summary-copy").addEventListener("click", () => copyText(output, summary.text, caveat()));
}
