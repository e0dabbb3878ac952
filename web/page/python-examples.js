/** What the Python tab offers to run. */

import { site } from "../engine/connect.js";
import { examplePrompt, siteModel } from "./models.js";

/** @returns {Record<string, string>} code by title */
export function examples() {
  const id = site.defaults.translate ?? site.defaults.prompt ?? "";
  const language = siteModel(id)?.languages[0];
  const load = `model = await inkhorn.load(${JSON.stringify(id)})`;
  const prompt = `prompt = ${JSON.stringify(examplePrompt(id))}`;
  // A model that only continues text would go on until its context is full.
  const limit = language ? "" : ", max_new_tokens=30";
  const generation = {
    "Stream tokens": `import inkhorn

${load}
${prompt}

async with model:
    async for chunk in model.stream(prompt${limit}):
        print(chunk.text, end="", flush=True)
`,
    "A logits processor": `import itertools

import inkhorn
import numpy as np

${load}
${prompt}
steps = itertools.count()


def second_best_start(token_ids, scores):
    """Forbid the model's favourite first token."""
    if next(steps) == 0:
        scores[0, scores[0].argmax()] = -np.inf
    return scores


async with model:
    print((await model.generate(prompt${limit})).text)
    print((await model.generate(prompt, processors=[second_best_start]${limit})).text)
`,
    "Beams and their scores": `import inkhorn

${load}
${prompt}

async with model:
    result = await model.generate(prompt, num_beams=4, num_return_sequences=4${limit})
for sequence in result.sequences:
    print(f"{sequence.score:.3f}  {sequence.text}")
`,
  };
  if (!language) return generation;
  return {
    ...generation,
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
