/** The Prompt tab: any model, with nothing added to what the person writes. */

import { run } from "./activity.js";
import { box, button, find, followEnd, make, onControlEnter, setText } from "./dom.js";
import { examplePrompt, ModelPicker } from "./models.js";
import { keepField } from "./saved.js";
import { settingsOf } from "./settings.js";
import { drawTokens } from "./tokens.js";
import { copyText } from "./transfer.js";

const input = find("prompt-input", HTMLTextAreaElement);
const output = box("prompt-output");
const picker = new ModelPicker("prompt", suggest);

/** Models differ in what they make of a bare prompt, so the empty field shows one that suits. */
function suggest() {
  const example = examplePrompt(picker.value);
  input.placeholder = `The model gets exactly what you write here. For example:\n\n${example}`;
}

/** @param {{text: string, tokens: import("./tokens.js").Token[], others: string[]}} result */
function draw({ text, tokens, others }) {
  setText(output, text);
  drawTokens(box("prompt-tokens"), tokens);
  box("prompt-details").hidden = !tokens.length;
  box("prompt-others").replaceChildren(...others.map((other) => make("li", {}, other)));
  box("prompt-sequences").hidden = !others.length;
}

function generate() {
  const prompt = input.value;
  if (!prompt) return input.focus();
  void run({
    tab: "prompt",
    doing: "Generating…",
    onStart: () => draw({ text: "", tokens: [], others: [] }),
    async work({ call }) {
      const request = { model: picker.value, prompt, settings: settingsOf("prompt") };
      const result = await call("page.prompting.generate", request, (event) =>
        followEnd(output, () => output.append(event.text)),
      );
      draw(result);
      return ["Done.", ...result.notes].join(" ");
    },
    onEnd: () => (button("prompt-copy").disabled = !output.textContent),
  });
}

export function startPrompt() {
  suggest();
  keepField(input);
  onControlEnter(input, generate);
  button("prompt-run").addEventListener("click", generate);
  button("prompt-copy").addEventListener("click", () => copyText(output));
}
