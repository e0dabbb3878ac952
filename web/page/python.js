/** The Python tab. Code runs when the person presses Run, and at no other time. */

import { run } from "./activity.js";
import { lifecycle, noteStored } from "./connection.js";
import { box, button, find, followEnd, make, setText } from "./dom.js";
import { openEditor } from "./editor.js";
import { errorMessage } from "./format.js";
import { keepRecord } from "./kept-state.js";
import { showProblem } from "./notices.js";
import { Programs } from "./python-programs.js";
import { unfinishedNote } from "./unfinished.js";

/**
 * @typedef {object} Run
 * @property {string} code
 * @property {string} printed
 * @property {string} traceback
 * @property {import("./unfinished.js").Unfinished} [unfinished]
 */

// A loop that prints must not be able to fill the page's memory.
const MOST_CHARACTERS = 100_000;

const output = box("python-output");
const choice = find("python-example", HTMLSelectElement);
const programs = new Programs();

/** @type {Run | undefined} */
let latest = keepRecord("python-output", () => ({ latest })).latest;
let restarted = latest !== undefined;
let running = false;
let opening = false;
let frame = 0;

function drawOutput() {
  cancelAnimationFrame(frame);
  frame = 0;
  followEnd(output, () => {
    output.textContent = latest?.printed ?? "";
    if (latest?.traceback) output.append(make("span", { className: "stderr" }, latest.traceback));
  });
}

function drawState() {
  const stale = Boolean(latest?.printed || latest?.traceback) && latest?.code !== programs.code;
  const notes = [
    stale && "Out of date: this is the output of other code.",
    !running && unfinishedNote(latest?.unfinished),
    restarted && "Python was restarted, so earlier variables are gone.",
  ];
  output.classList.toggle("stale", stale);
  setText(box("python-note"), notes.filter(Boolean).join(" "));
}

/**
 * @param {Run} into
 * @param {string} text
 */
function print(into, text) {
  into.printed += text;
  if (into.printed.length > 2 * MOST_CHARACTERS)
    into.printed = `[Earlier output is not shown.]\n${into.printed.slice(-MOST_CHARACTERS)}`;
  frame ||= requestAnimationFrame(drawOutput);
}

function runCode() {
  /** @type {Run} It counts as cut by a reload until it ends in another way. */
  const mine = { code: programs.code, printed: "", traceback: "", unfinished: "left" };
  void run({
    tab: "python",
    doing: "Running your code…",
    onStart() {
      latest = mine;
      running = true;
      restarted = false;
      drawOutput();
      drawState();
    },
    async work({ engine, signal }) {
      const onOutput = (/** @type {string} */ text) => signal.aborted || print(mine, text);
      try {
        await engine.python(mine.code, { signal, echo: true, onOutput });
        return "Finished.";
      } catch (error) {
        if (signal.aborted || !(error instanceof Error && "traceback" in error)) throw error;
        mine.traceback = String(error.traceback);
        throw new Error(`${error.name}: ${error.message}`, { cause: error });
      } finally {
        void noteStored(engine); // The code may have downloaded a model.
      }
    },
    onEnd(outcome) {
      running = false;
      mine.unfinished = outcome === "done" || mine.traceback ? undefined : outcome;
      drawOutput();
      drawState();
    },
  });
}

function drawChoice() {
  const { titles, chosen } = programs;
  if (choice.length !== titles.length)
    choice.replaceChildren(...titles.map((title) => new Option(title, title)));
  choice.value = chosen;
  drawState();
}

export async function openPython() {
  if (opening) return;
  opening = true;
  /** @param {string} code */
  const onChange = (code) => {
    programs.write(code);
    drawChoice();
  };
  drawChoice();
  drawOutput();
  let editor;
  try {
    editor = await openEditor(box("editor"), programs.code, { onRun: runCode, onChange });
  } catch (error) {
    opening = false;
    return showProblem(`The editor could not be loaded: ${errorMessage(error)}`);
  }
  choice.addEventListener("change", () => {
    programs.chosen = choice.value;
    editor.open(programs.code);
    drawState();
  });
  choice.disabled = false;
  lifecycle.addEventListener("reset", () => {
    restarted = latest !== undefined;
    drawState();
  });
  button("python-run").addEventListener("click", runCode);
  button("python-run").disabled = false;
}
