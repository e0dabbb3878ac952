// The site's models, and the start of an engine. The site's own page needs no more of inkhorn.js than this.
import { data, rootUrl, version } from "../bridge/site.js";
import { Engine } from "./engine.js";
import { toError, useVersion } from "./protocol.js";
import { enlist } from "./service.js";

// A module whose one function returns a SIMD vector.
const SIMD_PROBE = "AGFzbQEAAAABBQFgAAF7AwIBAAoIAQYAQQD9Dws=";

/** @type {import("../inkhorn.js").Site} */
export const site = {
  version,
  defaults: data.defaults,
  models: data.models.map(({ id, name, family, precision, size, tasks, languages, sourceLanguage }) => ({
    id,
    name,
    family,
    precision,
    size,
    tasks,
    languages,
    sourceLanguage,
  })),
};

/**
 * @param {import("../inkhorn.js").ConnectOptions} options
 * @returns {Promise<import("../inkhorn.js").Engine>}
 */
export async function connect({ app = false, preload = null, onProgress, beforeReload = () => true } = {}) {
  checkBrowser();
  if (app) await enlist(beforeReload);
  await useVersion(rootUrl, version);
  const engine = new Engine({ app, preload });
  await engine.start(onProgress);
  if (app) engine.watchSite();
  else engine.offline = { state: "unavailable", reason: "This page did not ask to be kept offline." };
  return engine;
}

export function checkBrowser() {
  const probe = Uint8Array.from(atob(SIMD_PROBE), (character) => character.charCodeAt(0));
  const needs = {
    "WebAssembly with SIMD": globalThis.WebAssembly?.validate(probe),
    workers: globalThis.Worker,
    "current JavaScript":
      "any" in AbortSignal && "withResolvers" in Promise && "transfer" in ArrayBuffer.prototype,
  };
  const missing = Object.entries(needs).find(([, present]) => !present);
  if (missing) {
    const message = `This browser lacks ${missing[0]}. Update it, or use a current Chrome, Edge or Firefox.`;
    throw toError({ name: "UnsupportedError", message });
  }
}
