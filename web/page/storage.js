/** The storage dialog: which models are on the device. */

import { getEngine } from "./connection.js";
import { box, button, find, make, setText } from "./dom.js";
import { errorMessage, formatSize, modelName } from "./format.js";
import { setStored, siteModel } from "./models.js";

/** @typedef {import("./connection.js").Engine} Engine */

/** @type {Record<string, string>} */
const USES = { translate: "translation", summarize: "summaries", chat: "chat", prompt: "prompts" };

/** @type {Map<string, ModelRow>} */
const rows = new Map();

class ModelRow {
  #note = make("p", { className: "hint" });
  #button = make("button", { className: "outlined", onclick: () => this.#act() });
  /** @type {AbortController | undefined} */
  #downloading;
  #stored = false;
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
    box("storage-models").append(make("li", {}, make("div", {}, name, purpose, this.#note), this.#button));
  }

  /** @param {{size: number, storedBytes: number, stored: boolean}} model */
  draw({ size, storedBytes, stored }) {
    if (this.#downloading) return;
    const part = storedBytes ? `${formatSize(storedBytes)} of it downloaded` : "not downloaded";
    this.#stored = stored;
    this.#show(`${formatSize(size)} · ${stored ? "on this device" : part}`, stored ? "Remove" : "Download");
  }

  /**
   * @param {string} note
   * @param {string} action
   */
  #show(note, action) {
    setText(this.#note, note);
    setText(this.#button, action);
    this.#button.ariaLabel = `${action} ${modelName(this.#id)}`;
  }

  async #act() {
    if (this.#downloading) return this.#downloading.abort();
    let problem = "";
    try {
      await (this.#stored ? this.#engine.storage.remove(this.#id) : this.#download());
    } catch (error) {
      if (!(error instanceof Error && error.name === "AbortError")) problem = errorMessage(error);
    }
    this.#downloading = undefined;
    await refresh(problem);
  }

  #download() {
    this.#downloading = new AbortController();
    this.#show("Starting the download…", "Cancel");
    return this.#engine.storage.download(this.#id, {
      signal: this.#downloading.signal,
      onProgress: ({ loaded, total }) =>
        this.#show(`${formatSize(loaded)} of ${formatSize(total)}`, "Cancel"),
    });
  }
}

/** @param {string} [problem] */
async function refresh(problem) {
  const summary = box("storage-summary");
  if (!rows.size) setText(summary, "The list appears when Inkhorn has loaded.");
  try {
    const engine = await getEngine();
    const models = await engine.storage.list();
    setStored(models.filter(({ stored }) => stored).map(({ id }) => id)); // Another tab may have changed it.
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

export function startStorage() {
  const dialog = find("storage", HTMLDialogElement);
  button("storage-open").addEventListener("click", () => {
    dialog.showModal();
    void refresh();
  });
}
