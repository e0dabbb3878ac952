// The one engine of all the classes, and what must be on the device before it can serve one.
import { sum } from "../bridge/files.js";
import { data, findModel, rootUrl, siteUrl, version } from "../bridge/site.js";
import * as store from "../bridge/store.js";
import { Engine } from "../engine/engine.js";
import { keptSite } from "../engine/offline.js";
import { useVersion } from "../engine/protocol.js";
import { fetchModel, modelAvailability } from "../engine/storage.js";

/** @typedef {import("../inkhorn.js").Availability} Availability */

// Outside the site's own page, the program lies in the HTTP cache, which cannot be asked. So a start leaves a note.
const startedNote = () => siteUrl("inkhorn.js?started");

/** @type {{started: Promise<Engine>, fraction: number, watchers: Set<() => void>} | undefined} */
let current;

/** The engine starts on first use, and again on the first use after it has died. */
function start() {
  if (current) return current;
  const engine = new Engine({ app: false, preload: null });
  function forget() {
    if (current === own) current = undefined;
    engine.close();
  }
  async function run() {
    await useVersion(rootUrl, version);
    await engine.start(({ fraction }) => {
      own.fraction = fraction;
      for (const watcher of own.watchers) watcher();
    });
    await store.save(startedNote(), new Uint8Array(), version);
    return engine;
  }
  const own = { started: run(), fraction: 0, watchers: new Set() };
  engine.addEventListener("crash", forget);
  own.started.catch(forget);
  return (current = own);
}

export const sharedEngine = () => start().started;

/** @returns {Promise<Availability>} */
async function programAvailability() {
  if (current?.fraction === 1 || (await store.find(startedNote()))?.edition === version) return "available";
  if ((await keptSite())?.version === version) return "available";
  return current ? "downloading" : "downloadable";
}

/**
 * The models of each `create` that is under way, from the moment of the call.
 * @type {Set<string[]>}
 */
const wanted = new Set();

/**
 * It neither starts the engine nor asks the network. Beside a model, the program is too small to count.
 * @param {string[]} models
 * @returns {Promise<Availability>}
 */
export async function availabilityOf(models) {
  if (!models.length) return programAvailability();
  const states = await Promise.all(models.map(modelAvailability));
  const missing = models.filter((_, index) => states[index] !== "available");
  if (!missing.length) return "available";
  const isWanted = [...wanted].flat().some((id) => missing.includes(id));
  return isWanted || states.includes("downloading") ? "downloading" : "downloadable";
}

/**
 * Start the engine, and meanwhile download the models that are missing.
 * @param {string[]} models
 * @param {(fraction: number) => void} onProgress Of the bytes that were missing, if any were.
 * @param {AbortSignal} signal Ends the models' downloads. The files that are whole stay.
 */
export async function prepare(models, onProgress, signal) {
  const own = [...models];
  wanted.add(own);
  try {
    await download(models, onProgress, signal);
  } finally {
    wanted.delete(own);
  }
}

/** @type {typeof prepare} */
async function download(models, onProgress, signal) {
  const [program, ...states] = await Promise.all([programAvailability(), ...models.map(modelAvailability)]);
  signal.throwIfAborted();
  const missing = models.filter((_, index) => states[index] !== "available");
  const engine = start();
  const programBytes = program === "available" ? 0 : sum(Object.values(data.startFiles));
  const total = programBytes + sum(missing.map((id) => findModel(id)?.size ?? 0));
  const loaded = missing.map(() => 0);
  const report = () => total && onProgress((engine.fraction * programBytes + sum(loaded)) / total);
  const downloads = missing.map((id, index) =>
    fetchModel(id, (bytes) => ((loaded[index] = bytes), report()), signal),
  );
  engine.watchers.add(report);
  try {
    const [started] = await Promise.all([engine.started, ...downloads]);
    if (missing.length) started.shareStorage();
  } finally {
    engine.watchers.delete(report);
  }
}
