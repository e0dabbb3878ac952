/** The site's models: their pickers, and which of them are on the device. */

import { site } from "../engine/connect.js";
import { find, make, setText } from "./dom.js";
import { formatSize, languageName, modelName } from "./format.js";
import { Saved } from "./saved.js";
import { currentTab, onTabChange } from "./tabs.js";

/** @typedef {"translate" | "summarize" | "ask" | "chat" | "prompt"} TaskName */

// Remembered, so that the page can tell a download from a load before the engine is up.
const savedIds = new Saved("localStorage", "stored-models", /** @type {string[]} */ ([]));
let storedIds = savedIds.read();
const removedIds = new Saved("localStorage", "removed-models", /** @type {string[]} */ ([]));
/** @type {ModelPicker[]} */
const pickers = [];
/** @type {(() => void)[]} */
const storedListeners = [];

/** @param {string} id */
export const siteModel = (id) => site.models.find((model) => model.id === id);
/** @param {string} id */
export const isStored = (id) => storedIds.includes(id);

/** @param {string} id */
export function examplePrompt(id) {
  const model = siteModel(id);
  const sentence = "The weather is very nice today.";
  if (!model?.languages.length) return "The best way to learn a language is";
  return model.family === "t5"
    ? `translate English to ${languageName(model.languages[0])}: ${sentence}`
    : sentence;
}

/**
 * Whether the model was taken off the device, so that nothing but its use may download it again.
 * @param {string} id
 */
export const wasRemoved = (id) => removedIds.read().includes(id);

/** @param {string} id */
export const noteRemoved = (id) => wasRemoved(id) || removedIds.write([...removedIds.read(), id]);

/** @param {string[]} ids */
export function setStored(ids) {
  if (ids.join() === storedIds.join()) return;
  removedIds.write([...new Set([...removedIds.read(), ...storedIds])].filter((id) => !ids.includes(id)));
  storedIds = ids;
  savedIds.write(ids);
  for (const picker of pickers) picker.label();
  for (const listener of storedListeners) listener();
}

/** @param {() => void} listener */
export const onStoredChange = (listener) => storedListeners.push(listener);

/** @type {((ids: string[]) => void) | undefined} */
let neededListener;

function tellNeeded() {
  const inUse = pickers.filter(
    ({ task, isUsed }) => isUsed && (task === "translate" || task === currentTab()),
  );
  neededListener?.([...new Set(inUse.flatMap(({ needed }) => needed))].filter(Boolean));
}

/** @param {(ids: string[]) => void} listener gets the models that are chosen for translation and in the open tab */
export function watchNeeded(listener) {
  neededListener = listener;
  onTabChange(tellNeeded);
  tellNeeded();
}

export class ModelPicker {
  isUsed = true;
  #select;
  #models;
  #saved;
  /** @type {string[]} */
  #companions = [];
  #cost = make("p", { className: "hint cost" });

  /**
   * @param {TaskName} task
   * @param {() => void} [onChange]
   */
  constructor(task, onChange) {
    this.#saved = new Saved("localStorage", `model:${task}`, "");
    const wanted = this.#saved.read();
    this.task = task;
    this.#select = find(`${task}-model`, HTMLSelectElement);
    this.#models = site.models.filter((model) => model.tasks.includes(task));
    this.#select.append(...this.#models.map(({ id }) => make("option", { value: id })));
    this.#select.value = this.#models.some(({ id }) => id === wanted) ? wanted : (site.defaults[task] ?? "");
    this.#select.addEventListener("change", () => {
      this.#saved.write(this.value);
      this.label();
      tellNeeded();
      onChange?.();
    });
    this.#select.parentElement?.after(this.#cost);
    this.label();
    pickers.push(this);
    // A summary that quotes needs none.
    if (!this.#models.length && task !== "summarize") this.#explainAbsence();
  }

  get value() {
    return this.#select.value;
  }

  /** @param {boolean} isUsed whether its tab needs a model as things are set */
  setUsed(isUsed) {
    this.isUsed = isUsed;
    tellNeeded();
  }

  get needed() {
    return [this.value, ...this.#companions];
  }

  /**
   * Offers only `ids`, the best first. Each `scope` has its own saved choice. `companions` work with the chosen one.
   * @param {{ids: string[], scope: string, companions: string[]}} offer
   */
  narrow({ ids, scope, companions }) {
    const before = this.needed.join();
    this.#saved = new Saved("localStorage", `model:${this.task}${scope}`, "");
    this.#companions = companions;
    for (const option of this.#select.options) option.hidden = option.disabled = !ids.includes(option.value);
    this.#select.hidden = !ids.length;
    if (ids.length) this.#select.value = ids.includes(this.#saved.read()) ? this.#saved.read() : ids[0];
    this.label();
    if (this.needed.join() !== before) tellNeeded();
  }

  label() {
    this.#models.forEach(({ id, size }, index) => {
      const cost = isStored(id) ? formatSize(size) : `${formatSize(size)} download`;
      this.#select.options[index].text = `${modelName(id)} · ${cost}`;
    });
    // On a phone the picker has no room for this. The translator's download has begun, unless it was removed.
    const chosen = siteModel(this.value);
    const waits = chosen && !isStored(chosen.id) && (this.task !== "translate" || wasRemoved(chosen.id));
    setText(this.#cost, waits ? `The first use downloads this model, ${formatSize(chosen.size)}.` : "");
  }

  #explainAbsence() {
    const panel = find(this.task, HTMLElement);
    for (const child of panel.children) child.toggleAttribute("hidden", true);
    const text =
      "This site has no model for this task. Its publisher can add one with “inkhorn build --model”.";
    panel.append(make("p", { className: "notice" }, text));
  }
}
