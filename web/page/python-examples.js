/** What the Python tab offers to run. */

import { site } from "../inkhorn.js";
import { languageName } from "./format.js";
import { siteModel } from "./models.js";

/** @returns {Record<string, string>} code by title */
export function examples() {
  const id = site.defaults.translate ?? site.defaults.prompt ?? "";
  const model = siteModel(id);
  const language = model?.languages[0] ?? "de";
  const prefix = model?.family === "t5" ? `translate English to ${languageName(language)}: ` : "";
  const load = `model = await inkhorn.load(${JSON.stringify(id)})`;
  const prompt = `prompt = ${JSON.stringify(`${prefix}The weather is very nice today.`)}`;
  return {
    "Stream tokens": `import inkhorn

${load}
${prompt}

async with model:
    async for chunk in model.stream(prompt):
        print(chunk.text, end="", flush=True)
`,
    "A logits processor": `import numpy as np
import inkhorn

${load}
${prompt}


def second_best_start(token_ids, scores):
    """Forbid the model's favourite first token."""
    if token_ids.shape[1] == 1:
        scores[np.arange(len(scores)), scores.argmax(axis=1)] = -np.inf
    return scores


async with model:
    print((await model.generate(prompt)).text)
    print((await model.generate(prompt, processors=[second_best_start])).text)
`,
    "Beams and their scores": `import inkhorn

${load}
${prompt}

async with model:
    result = await model.generate(prompt, num_beams=4, num_return_sequences=4)
for sequence in result.sequences:
    print(f"{sequence.score:.3f}  {sequence.text}")
`,
    "Translate Markdown": `import inkhorn

${load}
notes = b"""# Getting started

- Run \`make\` in the new folder.
- Read [the manual](manual.md) first.
"""

async with model:
    data = await inkhorn.translate_file(model, notes, name="notes.md", to=${JSON.stringify(language)})
print(data.decode())
`,
  };
}
