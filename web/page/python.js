/** The Python tab. Code runs when the person presses Run, and at no other time. */

import { fail, run } from "./activity.js";
import { lifecycle } from "./connection.js";
import { box, button, find, followEnd, make } from "./dom.js";
import { openEditor } from "./editor.js";
import { errorMessage } from "./format.js";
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
let interrupted = false;
/** @type {string} */
const draft = keepDraft("python", () => editor?.read() ?? draft);

function drawPrinted() {
  cancelAnimationFrame(frame);
  frame = 0;
  followEnd(output, () => (output.textContent = printed));
}

/** @param {string} text */
function print(text) {
  printed += text;
  if (printed.length > 2 * MOST_CHARACTERS) printed = `[Earlier output is not shown.]\n${printed.slice(-MOST_CHARACTERS)}`;
  frame ||= requestAnimationFrame(drawPrinted);
}

function runCode() {
  const code = editor?.read() ?? "";
  let traceback = "";
  void run({
    doing: "Running your code…",
    onStart() {
      printed = "";
      drawPrinted();
    },
    async work({ engine, signal }) {
      try {
        const value = await engine.python(code, { signal, onOutput: (text) => signal.aborted || print(text) });
        if (value !== undefined && value !== null) print(typeof value === "object" ? JSON.stringify(value) : `${value}`);
        return "Finished.";
      } catch (error) {
        if (!(error instanceof Error && "traceback" in error)) throw error;
        traceback = String(error.traceback);
        throw new Error(`${error.name}: ${error.message}`, { cause: error });
      }
    },
    onEnd(outcome) {
      interrupted = outcome === "stopped" || outcome === "replaced";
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
  const code = draft || all[titles[0]];
  const own = make("option", { value: "", disabled: true }, "Your code");
  choice.replaceChildren(...titles.map((title) => make("option", { value: title }, title)), own);
  choice.value = titles.find((title) => all[title] === code) ?? "";
  try {
    editor = await openEditor(box("editor"), code, runCode);
  } catch (error) {
    opening = false;
    return fail(`The editor could not be loaded: ${errorMessage(error)}`);
  }
  choice.addEventListener("change", () => editor?.write(all[choice.value]));
  lifecycle.addEventListener("reset", () => {
    if (interrupted) print("\n[Python was restarted to end the code. Its variables are gone.]\n");
    interrupted = false;
  });
  button("python-run").addEventListener("click", runCode);
  button("python-run").disabled = false;
}
