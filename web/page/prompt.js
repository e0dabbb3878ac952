/** The Prompt tab: any model, with nothing added to what the person writes. */

import { run } from "./activity.js";
import { box, button, find, followEnd, make, onControlEnter, setText } from "./dom.js";
import { keepRecord } from "./kept-state.js";
import { examplePrompt, ModelPicker, siteModel } from "./models.js";
import { hideNotice, offerUndo } from "./notices.js";
import { keepField } from "./saved.js";
import { onSettingsChange, settingsOf } from "./settings.js";
import { drawTokens } from "./tokens.js";
import { copyText } from "./transfer.js";
import { unfinishedNote } from "./unfinished.js";

/**
 * @typedef {object} Request
 * @property {string} model
 * @property {string} prompt
 * @property {Record<string, string>} settings
 * @property {[option: string, typed: string]} [constraint] what the answer is held to
 */

/**
 * @typedef {object} Answer
 * @property {Request} request
 * @property {boolean} asChat whether the prompt went through the model's chat template
 * @property {string} text
 * @property {import("./tokens.js").Token[]} tokens
 * @property {string[]} others
 * @property {import("./unfinished.js").Unfinished} [unfinished]
 * @property {string} [silence] why there is no text
 */

const CLOSED_EARLY =
  "Valid, but it reached its length limit or got stuck in a loop, so its last values may be cut short " +
  "or made up. “Longest answer” in Settings raises the limit.";

const input = find("prompt-input", HTMLTextAreaElement);
const output = box("prompt-output");
const constraintKind = find("prompt-constraint", HTMLSelectElement);
const constraintFields = new Map(
  ["json_schema", "regex", "choices"].map((kind) => [kind, find(`prompt-${kind}`, HTMLTextAreaElement)]),
);
const picker = new ModelPicker("prompt", () => {
  suggest();
  drawState();
});

/** @type {Answer | undefined} */
let answer;
let writing = false;

/** @returns {Request} */
function currentRequest() {
  const request = { model: picker.value, prompt: input.value, settings: settingsOf("prompt") };
  const field = constraintFields.get(constraintKind.value);
  return field ? { ...request, constraint: [constraintKind.value, field.value] } : request;
}

/** @param {Request} request */
function fingerprint({ model, prompt, settings, constraint }) {
  const filled = Object.entries(settings).filter(([, value]) => value);
  return JSON.stringify([model, prompt, filled.sort(), constraint]);
}

/** Models differ in what they make of a bare prompt, so the empty field shows one that suits. */
function suggest() {
  const example = examplePrompt(picker.value);
  input.placeholder = `The model gets exactly what you write here. For example:\n\n${example}`;
}

/** Says in what way the answer is not simply the model's whole answer to the prompt beside it. */
function drawState() {
  const stale = answer !== undefined && fingerprint(answer.request) !== fingerprint(currentRequest());
  const unfinished = writing ? undefined : answer?.unfinished;
  const constrained = Boolean(answer?.request.constraint);
  const closedEarly = constrained && unfinished === "length";
  const notes = [
    stale && "Out of date: the prompt, the model or a setting has changed since.",
    closedEarly ? CLOSED_EARLY : unfinishedNote(unfinished),
    !stale && answer?.silence,
    answer?.asChat && "The prompt was sent as a chat message, in the model’s template.",
  ];
  setText(box("prompt-note"), notes.filter(Boolean).join(" "));
  output.classList.toggle("stale", stale);
  output.classList.toggle("unfinished", Boolean(unfinished) && !closedEarly);
  const chats = siteModel(picker.value)?.tasks.includes("chat");
  const mayDoBetter = answer?.silence || (constrained && !writing);
  button("prompt-as-chat").hidden = !(mayDoBetter && !answer?.asChat && chats);
  button("prompt-as-chat").className = answer?.silence ? "primary" : "outlined";
  for (const [kind, field] of constraintFields) field.hidden = kind !== constraintKind.value;
  button("prompt-copy").disabled = !answer?.text;
}

/** @param {Answer | undefined} shown */
function show(shown) {
  const { text = "", tokens = [], others = [] } = (answer = shown) ?? {};
  setText(output, text);
  drawTokens(box("prompt-tokens"), tokens);
  box("prompt-details").hidden = !tokens.length;
  box("prompt-others").replaceChildren(...others.map((other) => make("li", {}, other)));
  box("prompt-sequences").hidden = !others.length;
  drawState();
}

function generate(asChat = false) {
  const request = currentRequest();
  if (!request.prompt) return input.focus();
  /** @type {Answer} It counts as cut by a reload until it ends in another way. */
  const mine = { request, asChat, text: "", tokens: [], others: [], unfinished: "left" };
  /** @type {Answer | undefined} */
  let earlier;
  /** @param {{text: string}} event */
  const write = ({ text }) => {
    if (!text || mine.unfinished !== "left") return;
    // The earlier answer stays until there is something to put in its place.
    if (answer !== mine) {
      writing = true;
      show(mine);
    }
    mine.text += text;
    followEnd(output, () => output.append(text));
    button("prompt-copy").disabled = false;
  };
  void run({
    tab: "prompt",
    doing: "Generating…",
    onStart() {
      earlier = answer;
      hideNotice("prompt-undo");
    },
    async work({ call }) {
      const result = await call("page.prompting.generate", { ...request, as_chat: asChat }, write);
      const { text, tokens, others, silence, cut, notes } = result;
      Object.assign(mine, { text, tokens, others, silence, unfinished: cut ? "length" : undefined });
      return [silence ? "The model wrote no text." : "Done.", ...notes].join(" ");
    },
    onEnd(outcome) {
      writing = false;
      if (outcome === "done") return show(mine);
      mine.unfinished = outcome;
      drawState();
      if (answer !== mine || !earlier?.text) return;
      offerUndo("prompt-undo", "An unfinished answer has replaced the Prompt tab’s earlier one.", () =>
        show(earlier),
      );
    },
  });
}

export function startPrompt() {
  suggest();
  for (const field of [input, constraintKind, ...constraintFields.values()]) {
    keepField(field);
    field.addEventListener("input", drawState);
    onControlEnter(field, () => generate());
  }
  show(keepRecord("prompt-answer", () => ({ answer })).answer);
  onSettingsChange("prompt", drawState);
  addEventListener("storage", drawState); // Another tab may have changed the settings.
  button("prompt-run").addEventListener("click", () => generate());
  button("prompt-as-chat").addEventListener("click", () => {
    output.focus(); // The button is about to go.
    generate(true);
  });
  button("prompt-copy").addEventListener("click", () => copyText(output));
}
