// The site's models on this device.
import { downloadLock, fetchFiles, sum } from "../bridge/files.js";
import { data, escapePath, findModel, rootUrl, siteUrl } from "../bridge/site.js";
import * as store from "../bridge/store.js";
import { toProgress } from "./meter.js";
import { toError } from "./protocol.js";

/** @typedef {import("../bridge/site-data.js").ModelEntry} ModelEntry */

/** @param {ModelEntry} model */
const filesOf = (model) =>
  model.files.map(({ name, ...file }) => ({
    url: siteUrl(model.path) + escapePath(name),
    ...file,
  }));

/** @param {string} id */
function modelOf(id) {
  const model = findModel(id);
  const known = data.models.map((model) => model.id).join(", ");
  if (!model) throw toError({ name: "ModelError", message: `The site has no model ${id}. It has ${known}.` });
  return model;
}

/**
 * @param {string} id
 * @param {(loaded: number, total: number) => void} onProgress
 * @param {AbortSignal} [signal]
 */
export const fetchModel = (id, onProgress, signal) => fetchFiles(filesOf(modelOf(id)), onProgress, signal);

/**
 * A download in another tab counts too.
 * @param {string} id
 */
export async function modelAvailability(id) {
  const saved = new Set([...(await store.savedKeys()), ...store.unsaved.keys()]);
  const missing = filesOf(modelOf(id))
    .map(store.keyOf)
    .filter((key) => !saved.has(key));
  if (!missing.length) return "available";
  const locks = (await navigator.locks?.query().catch(() => null))?.held ?? [];
  const isUnderWay = missing.some((key) => locks.some(({ name }) => name === downloadLock(key)));
  return isUnderWay ? "downloading" : "downloadable";
}

/** Drop the weights of earlier deploys that this one does not use. */
export function removeOutdated() {
  const wanted = new Set(data.models.flatMap((model) => model.hashes));
  return store.remove((key) => {
    const hash = new URL(key).searchParams.get("sha256");
    return key.startsWith(siteUrl("models/")) && hash !== null && !wanted.has(hash);
  });
}

export async function listModels() {
  const saved = new Set(await store.savedKeys());
  return data.models.map((model) => {
    const present = filesOf(model).filter((file) => saved.has(store.keyOf(file)));
    const storedBytes = sum(present.map((file) => file.size));
    return { id: model.id, size: model.size, storedBytes, stored: present.length === model.files.length };
  });
}

export class ModelStorage {
  list = listModels;
  #tabs = new BroadcastChannel(`inkhorn-storage ${rootUrl}`);
  #onChange;

  /**
   * @param {() => void} onChange Also called for what other tabs change.
   * @param {AbortSignal} closed
   */
  constructor(onChange, closed) {
    this.#onChange = this.#tabs.onmessage = onChange;
    closed.addEventListener("abort", () => (this.#tabs.onmessage = null));
  }

  announceChange() {
    this.#tabs.postMessage(null);
    this.#onChange();
  }

  /**
   * @param {string} id
   * @param {import("../inkhorn.js").LoadOptions} options
   */
  async download(id, { signal, onProgress } = {}) {
    const keys = filesOf(modelOf(id)).map(store.keyOf);
    const forgetUnsaved = () => keys.filter((key) => store.unsaved.delete(key));
    try {
      forgetUnsaved();
      await fetchModel(id, (loaded, total) => onProgress?.(toProgress(loaded, total)), signal);
      if (forgetUnsaved().length) {
        throw toError({ name: "StorageError", message: `The browser has no room to store ${id}.` });
      }
    } finally {
      this.announceChange();
    }
  }

  /** @param {string} id */
  async remove(id) {
    const folder = siteUrl(modelOf(id).path);
    // One model's folder may lie in another's, as "org/name" does in "org".
    const inner = data.models
      .map((model) => siteUrl(model.path))
      .filter((other) => other.length > folder.length);
    const putBack = await store.remove(
      (key) => key.startsWith(folder) && !inner.some((other) => key.startsWith(other)),
    );
    this.announceChange();
    return () => putBack().finally(() => this.announceChange());
  }
}
