/** Numbers and names as people read them. */

import { site } from "../engine/connect.js";

const languages = new Intl.DisplayNames("en", { type: "language" });

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 1000) return count(bytes, "byte");
  if (bytes < 999_500) return `${Math.round(bytes / 1e3)} KB`;
  if (bytes < 999_500_000) return `${(bytes / 1e6).toFixed(bytes < 1e7 ? 1 : 0)} MB`;
  return `${(bytes / 1e9).toFixed(1)} GB`;
}

/** @param {number} seconds */
export function formatWait(seconds) {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} ms */
export function formatMilliseconds(ms) {
  return ms < 1000 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(ms / 1000).toFixed(2)} s`;
}

/** @param {number} fraction */
export function formatPercent(fraction) {
  return `${(fraction * 100).toFixed(fraction < 0.1 ? 1 : 0)}%`;
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function count(amount, noun) {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {string} code */
export function languageName(code) {
  try {
    return languages.of(code.replaceAll("_", "-")) ?? code;
  } catch {
    return code; // Some models name their languages in a way of their own.
  }
}

/** @param {string} id */
export const modelName = (id) => id.split("/").at(-1) ?? id;

/** @param {unknown} error */
export function errorMessage(error) {
  if (!(error instanceof Error)) return String(error);
  return error.name === "DownloadError" ? error.message.replace(/https?:\S+(?=: )/, nameFile) : error.message;
}

/**
 * A visitor knows a model's name, and whoever runs the site needs the file's. The rest would fill a phone.
 * @param {string} url
 */
function nameFile(url) {
  const file = url.slice(url.lastIndexOf("/") + 1);
  const model = site.models.find(({ id }) => url.includes(`/models/${id}/`));
  return model ? `${modelName(model.id)} (${file})` : file || url;
}
