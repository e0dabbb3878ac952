/** The storage dialog: which models are on the device. */

import { getEngine, noteStored } from "./connection.js";
import { box, button, find, make, setText } from "./dom.js";
import { errorMessage, formatSize, modelName } from "./format.js";
import { noteRemoved, siteModel } from "./models.js";

/** @typedef {import("./connection.js").Engine} Engine */

/** @type {Record<string, string>} */
const USES = {
  translate: "translation",
  summarize: "summaries",
  ask: "questions",
  chat: "chat",
  prompt: "prompts",
};

// The second tap of a double tap must not land on what the button has turned into.
const DOUBLE_TAP_MS = 600;

/** @type {Map<string, ModelRow>} */
const rows = new Map();
/** Why the last action failed. */
let problem = "";

/** @typedef {[label: string, run: () => unknown]} Action */

class ModelRow {
  #note = make("p", { className: "hint" });
  #side = make("button");
  #main = make("button", { className: "outlined" });
  /** @type {AbortController | undefined} */
  #downloading;
  /** Puts back what was removed, while the dialog stays open. @type {(() => Promise<void>) | undefined} */
  undo;
  #engine;
  #id;

  /**
   * @param {Engine} engine
   * @param {string} id
   */
  constructor(engine, id) {
    const uses = siteModel(id)?.tasks.map((task) => USES[task]) ?? [];
    const name = make("p", {}, modelName(id));
    const purpose = make("p", { className: "hint" }, `For ${new Intl.ListFormat("en").format(uses)}`);
    this.#engine = engine;
    this.#id = id;
    const about = make("div", {}, name, purpose, this.#note);
    const actions = make("div", { className: "actions" }, this.#side, this.#main);
    box("storage-models").append(make("li", {}, about, actions));
  }

  /** @param {{size: number, storedBytes: number, stored: boolean}} model */
  draw({ size, storedBytes, stored }) {
    if (this.#downloading) return;
    /** @type {(label: string, work: () => Promise<unknown>) => Action} */
    const action = (label, work) => [label, () => this.#attempt(work)];
    const remove = action("Remove", () => this.#remove());
    const download = action("Download", () => this.#download());
    const undo = this.undo && action("Undo", () => this.#putBack());
    const whole = formatSize(size);
    if (stored) this.#show(`${whole} · on this device`, remove);
    else if (storedBytes)
      this.#show(`${whole} · ${formatSize(storedBytes)} of it downloaded`, download, remove);
    else this.#show(`${whole} · not downloaded`, download, undo);
  }

  /**
   * @param {string} note
   * @param {Action} main
   * @param {Action} [side]
   */
  #show(note, main, side) {
    setText(this.#note, note);
    if (!side && document.activeElement === this.#side) this.#main.focus();
    this.#side.hidden = !side;
    this.#offer(this.#main, main);
    if (side) this.#offer(this.#side, side);
  }

  /**
   * @param {HTMLButtonElement} control
   * @param {Action} action
   */
  #offer(control, [label, run]) {
    setText(control, label);
    control.ariaLabel = `${label === "Undo" ? "Undo removing" : label} ${modelName(this.#id)}`;
    control.onclick = (event) => {
      if (control.ariaDisabled === "true" || event.detail > 1) return;
      if (label !== "Download") this.#pause();
      run();
    };
  }

  #pause() {
    for (const control of [this.#side, this.#main]) {
      control.ariaDisabled = "true";
      setTimeout(() => (control.ariaDisabled = null), DOUBLE_TAP_MS);
    }
  }

  /** @param {() => Promise<unknown>} work */
  async #attempt(work) {
    problem = "";
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Error && error.name === "AbortError")) problem = errorMessage(error);
    }
    this.#downloading = undefined;
    await refresh();
  }

  async #remove() {
    noteRemoved(this.#id);
    this.undo = await this.#engine.storage.remove(this.#id);
  }

  async #putBack() {
    await this.undo?.();
    this.undo = undefined;
  }

  #download() {
    const control = (this.#downloading = new AbortController());
    /** @type {Action} */
    const cancel = ["Cancel", () => control.abort()];
    this.undo = undefined;
    this.#show("Starting the download…", cancel);
    return this.#engine.storage.download(this.#id, {
      signal: control.signal,
      onProgress: ({ loaded, total }) => this.#show(`${formatSize(loaded)} of ${formatSize(total)}`, cancel),
    });
  }
}

async function refresh() {
  const summary = box("storage-summary");
  if (!rows.size) setText(summary, "The list appears when Inkhorn has loaded.");
  try {
    const engine = await getEngine();
    engine.addEventListener("storage", refreshIfOpen);
    const models = await noteStored(engine); // Another tab may have changed them.
    for (const model of models) {
      if (!rows.has(model.id)) rows.set(model.id, new ModelRow(engine, model.id));
      rows.get(model.id)?.draw(model);
    }
    const used = models.reduce((sum, model) => sum + model.storedBytes, 0);
    setText(summary, problem || `Models take up ${formatSize(used)}. Those on this device work offline.`);
  } catch (error) {
    setText(summary, errorMessage(error));
  }
}

const refreshIfOpen = () => find("storage", HTMLDialogElement).open && void refresh();

export function startStorage() {
  const dialog = find("storage", HTMLDialogElement);
  button("storage-open").addEventListener("click", () => {
    dialog.showModal();
    problem = "";
    void refresh();
  });
  dialog.addEventListener("close", () => rows.forEach((row) => (row.undo = undefined)));
}
