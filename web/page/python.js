/** The Python tab. Code runs when the person presses Run, and at no other time. */

import { run } from "./activity.js";
import { lifecycle, noteStored } from "./connection.js";
import { box, button, find, followEnd, make, setText } from "./dom.js";
import { openEditor } from "./editor.js";
import { errorMessage } from "./format.js";
import { showProblem } from "./notices.js";
import { examples } from "./python-examples.js";
import { keepDraft } from "./saved.js";

// A loop that prints must not be able to fill the page's memory.
const MOST_CHARACTERS = 100_000;

const output = box("python-output");
const choice = find("python-example", HTMLSelectElement);

/** @type {Awaited<ReturnType<typeof openEditor>> | undefined} */
let editor;
let opening = false;
let printed = "";
let frame = 0;
let hasRun = false;
/** @type {string} what the person wrote, which looking at an example must not lose */
let ownCode = keepDraft("python", () => ownCode);

function drawPrinted() {
  cancelAnimationFrame(frame);
  frame = 0;
  followEnd(output, () => (output.textContent = printed));
}

/** @param {string} text */
function print(text) {
  printed += text;
  if (printed.length > 2 * MOST_CHARACTERS)
    printed = `[Earlier output is not shown.]\n${printed.slice(-MOST_CHARACTERS)}`;
  frame ||= requestAnimationFrame(drawPrinted);
}

function runCode() {
  const code = editor?.read() ?? "";
  let traceback = "";
  void run({
    tab: "python",
    doing: "Running your code…",
    onStart() {
      printed = "";
      drawPrinted();
      setText(box("python-note"), "");
    },
    async work({ engine, signal }) {
      hasRun = true;
      try {
        await engine.python(code, { signal, echo: true, onOutput: (text) => signal.aborted || print(text) });
        return "Finished.";
      } catch (error) {
        if (!(error instanceof Error && "traceback" in error)) throw error;
        traceback = String(error.traceback);
        throw new Error(`${error.name}: ${error.message}`, { cause: error });
      } finally {
        void noteStored(engine); // The code may have downloaded a model.
      }
    },
    onEnd() {
      drawPrinted();
      if (traceback) followEnd(output, () => output.append(make("span", { className: "stderr" }, traceback)));
    },
  });
}

export async function openPython() {
  if (opening) return;
  opening = true;
  const all = examples();
  const titles = Object.keys(all);
  const own = make("option", { value: "" }, "Your code");
  /** @param {string} code */
  const onChange = (code) => {
    choice.value = titles.find((title) => all[title] === code) ?? "";
    if (!choice.value) ownCode = code;
  };
  choice.replaceChildren(...titles.map((title) => make("option", { value: title }, title)), own);
  choice.value = ownCode ? "" : titles[0];
  try {
    editor = await openEditor(box("editor"), ownCode || all[titles[0]], { onRun: runCode, onChange });
  } catch (error) {
    opening = false;
    return showProblem(`The editor could not be loaded: ${errorMessage(error)}`);
  }
  choice.addEventListener("change", () => editor?.write(all[choice.value] ?? ownCode));
  choice.disabled = false;
  lifecycle.addEventListener("reset", () => {
    if (hasRun) setText(box("python-note"), "Python was restarted, so earlier variables are gone.");
  });
  button("python-run").addEventListener("click", runCode);
  button("python-run").disabled = false;
}
