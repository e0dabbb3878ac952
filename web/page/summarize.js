/** The Summarise tab. */

import { rest, run } from "./activity.js";
import { box, button, find, followEnd, onControlEnter, setText } from "./dom.js";
import { ModelPicker } from "./models.js";
import { keepField } from "./saved.js";
import { settingsOf } from "./settings.js";
import { copyText, FileSlot, readFile } from "./transfer.js";

const input = find("summarize-input", HTMLTextAreaElement);
const output = box("summary");
const picker = new ModelPicker("summarize");
const slot = new FileSlot("summarize", () => (slot.file ? summarize() : closeFile()));

/** Its summary, finished or not, must not pass for that of the text below it. */
function closeFile() {
  slot.forget();
  rest("summarize");
  output.replaceChildren();
  button("summary-copy").disabled = true;
}

function summarize() {
  const { file } = slot;
  const text = input.value;
  if (!file && !text.trim()) return input.focus();
  void run({
    tab: "summarize",
    doing: file ? `Summarising ${file.name}…` : "Summarising…",
    onStart: () => output.replaceChildren(),
    async work(task) {
      const request = { model: picker.value, settings: settingsOf("summarize") };
      const content = file ? await readFile(task, file) : { text };
      const { summary, notes } = await task.call(
        "page.summary.summarize",
        { ...request, ...content },
        (event) => followEnd(output, () => output.append(event.text)),
      );
      setText(output, summary);
      return [summary ? "Summarised." : "There is nothing to summarise.", ...notes].join(" ");
    },
    onEnd: () => (button("summary-copy").disabled = !output.textContent),
  });
}

export function startSummarize() {
  keepField(input);
  input.addEventListener("input", () => slot.file && closeFile());
  onControlEnter(input, summarize);
  button("summarize-run").addEventListener("click", summarize);
  button("summary-copy").addEventListener("click", () => copyText(output));
}
