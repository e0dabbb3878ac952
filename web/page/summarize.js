/** The Summarise tab. */

import { isBusy, rest, run } from "./activity.js";
import { box, button, find, followEnd, onControlEnter, setText } from "./dom.js";
import { keepRecord } from "./kept-state.js";
import { ModelPicker } from "./models.js";
import { settingsOf } from "./settings.js";
import { Source } from "./source.js";
import { copyText } from "./transfer.js";
import { unfinishedNote } from "./unfinished.js";

/**
 * @typedef {object} Summary
 * @property {string} text
 * @property {string} of the fingerprint of what it summarises
 * @property {string} unfinished the note that says why it is, or "" if it is finished
 * @property {string[]} notes
 */

/** @type {Summary} */
const NONE = { text: "", of: "", unfinished: "", notes: [] };

const field = find("summarize-input", HTMLTextAreaElement);
const output = box("summary");
const picker = new ModelPicker("summarize");
const source = new Source("summarize", field, followSource, () => {
  const then = summary;
  return () => show(then);
});
/** @type {Summary} */
let summary = { ...NONE, ...keepRecord("summary", () => summary) };
let isWriting = false;

/** Tells one input from another, without keeping a second copy of it. */
function fingerprint() {
  const { file, text } = source;
  if (file) return `${file.id} ${file.encoding ?? ""}`;
  let hash = 0;
  for (let place = 0; place < text.length; place += 1)
    hash = (Math.imul(hash, 31) + text.charCodeAt(place)) | 0;
  return `${text.length} ${hash}`;
}

/** Why the summary must not be taken as that of the text beside it, if there is a reason. */
function caveat() {
  if (summary.text && summary.of !== fingerprint()) return "Out of date: this summarises an earlier text.";
  return isWriting ? "" : summary.unfinished;
}

/** @param {Summary} next */
function show(next) {
  summary = next;
  setText(output, summary.text);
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
  if (cause !== "typing" || !isBusy()) rest("summarize");
  // The summary of a file goes with it, and comes back with its undo.
  show(hadFile ? NONE : summary);
  if (source.file && cause === "file") summarize();
}

function summarize() {
  if (!source.file && !source.text.trim()) return field.focus();
  let earlier = NONE;
  /** @type {Summary} */
  const mine = { ...NONE, of: fingerprint(), unfinished: unfinishedNote("left") };
  void run({
    tab: "summarize",
    doing: source.file ? `Summarising ${source.file.name}…` : "Summarising…",
    onStart() {
      earlier = summary;
      isWriting = true;
      show(earlier);
    },
    async work(task) {
      const request = { model: picker.value, settings: settingsOf("summarize") };
      /** @param {{text: string}} event */
      const write = ({ text }) => {
        if (summary !== mine) show(mine);
        mine.text += text;
        followEnd(output, () => output.append(text));
      };
      mine.of = fingerprint();
      const answer = await source.send((input) =>
        task.call("page.summary.summarize", { ...request, ...input }, write),
      );
      summary = Object.assign(mine, { text: answer.summary, notes: answer.notes, unfinished: "" });
      return [mine.text ? "Summarised." : "There is nothing to summarise.", ...mine.notes].join(" ");
    },
    onEnd(outcome, interrupter) {
      isWriting = false;
      if (outcome !== "done") mine.unfinished = unfinishedNote(outcome, interrupter);
      // Until there are new words, the earlier summary stays.
      show(summary.text || outcome === "failed" ? summary : mine);
      if (summary === mine && earlier.text && !earlier.unfinished && earlier.text !== mine.text)
        source.offerUndo("The earlier summary was replaced.", () => {
          rest("summarize");
          show(earlier);
        });
    },
  });
}

export function startSummarize() {
  show(summary);
  source.listen();
  onControlEnter(field, summarize);
  button("summarize-run").addEventListener("click", summarize);
  button("summary-copy").addEventListener("click", () => copyText(output, summary.text, caveat()));
}
