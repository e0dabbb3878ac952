/** Starting the engine, and what the page says when it goes offline, gets an update or dies. */

import { isOutdated } from "../engine/offline.js";
import { connect } from "../engine/connect.js";
import { box, setText } from "./dom.js";
import { errorMessage, modelName } from "./format.js";
import { isStored, setStored, wasRemoved, watchNeeded } from "./models.js";
import { hideNotice, showNotice } from "./notices.js";
import { saveAll } from "./saved.js";
import { showFigures, showLoading, showProgress, showStatus } from "./status.js";

/** @typedef {Awaited<ReturnType<typeof connect>>} Engine */
/** @typedef {{loaded: number, total: number, fraction: number}} Progress */

/** Fires "starting", "started" and "failed" (with the message as its detail), and "reset" when Python's state is lost. */
export const lifecycle = new EventTarget();

/** @type {Engine | undefined} */
let engine;
/** @type {Promise<Engine> | undefined} */
let started;
let firstModel = "";

/** @param {string} model the one to load while Python starts */
export function preload(model) {
  firstModel = wasRemoved(model) ? "" : model;
}

/** The running engine. After a failure, asking for it tries again. */
export function getEngine() {
  started ??= start();
  return started;
}

/** The engine for work that nobody asked for, which must not restart a dead one. */
export const liveEngine = () => started;

/** @param {boolean} [mayUpdate] whether to reload instead, if the host no longer has this version */
async function start(mayUpdate) {
  hideNotice("engine");
  lifecycle.dispatchEvent(new Event("starting"));
  showStatus(engine ? "Restarting…" : "Loading…");
  showProgress(0);
  try {
    if (mayUpdate && (await isOutdated())) await reload();
    if (engine) await engine.restart({ onProgress: ({ fraction }) => showProgress(fraction) });
    else
      engine = watch(
        await connect({
          app: true,
          preload: firstModel || undefined,
          onProgress: startReporter(),
          beforeReload: saveAll,
        }),
      );
  } catch (error) {
    fail("Inkhorn could not start. Your text is safe.", "Try again", error);
    throw error;
  }
  showProgress(1);
  showFigures();
  lifecycle.dispatchEvent(new Event("started"));
  return engine;
}

function startReporter() {
  const what = firstModel ? `${modelName(firstModel)} and the program that runs it` : "the program";
  const downloading = Boolean(firstModel) && !isStored(firstModel);
  return (/** @type {Progress} */ progress) => showLoading(what, downloading, progress);
}

/**
 * @param {string} text
 * @param {string} label
 * @param {unknown} error
 */
function fail(text, label, error) {
  started = undefined;
  const mayUpdate = !engine || (error instanceof Error && error.name === "DownloadError");
  // A second failure comes back here, so the rejection needs nothing more.
  const run = () => void (started ??= start(mayUpdate)).catch(() => {});
  showNotice("engine", text, { tone: "bad", action: { label, run } });
  lifecycle.dispatchEvent(new CustomEvent("failed", { detail: errorMessage(error) }));
}

/** @param {Engine} connected */
export async function noteStored(connected) {
  const models = await connected.storage.list();
  setStored(models.filter((model) => model.stored).map((model) => model.id));
  return models;
}

/** @param {Engine} connected */
function watch(connected) {
  connected.addEventListener("storage", () => noteStored(connected));
  connected.addEventListener("offline", () => {
    showOffline(connected.offline);
    void noteStored(connected); // The browser may have evicted a model.
  });
  watchNeeded((ids) => connected.needOffline(ids));
  connected.addEventListener("update", offerUpdate);
  connected.addEventListener("restart", () => lifecycle.dispatchEvent(new Event("reset")));
  connected.addEventListener("crash", (event) => {
    const text = "The engine has stopped, perhaps for lack of memory. Your text is safe.";
    fail(text, "Restart", /** @type {CustomEvent} */ (event).detail);
  });
  void noteStored(connected);
  showOffline(connected.offline);
  if (connected.updateAvailable) offerUpdate();
  return connected;
}

/** @param {Engine["offline"]} offline */
function showOffline({ state, reason, missing }) {
  const labels = { pending: "Saving for offline…", ready: "Ready offline", unavailable: "Online only" };
  document.body.dataset.offline = state;
  setText(box("offline-label"), missing ? "Needs a download" : labels[state]);
  box("offline").title = reason ?? "";
  if (state === "unavailable" && !missing)
    showNotice("offline", reason ?? "Inkhorn won’t work offline here.", { tone: "warn" });
  else hideNotice("offline");
}

/** Resolves only if what the person has made cannot be saved, and the page therefore stays. */
async function reload() {
  if (!(await saveAll())) return;
  location.reload();
  await new Promise(() => {});
}

/** @param {string} text */
const showUpdate = (text) => showNotice("update", text, { action: { label: "Update", run: update } });

function offerUpdate() {
  showUpdate("A new version of Inkhorn is available. Updating keeps what you have typed.");
}

async function update() {
  showNotice("update", "Updating…");
  // Asking again also tells the service worker to wait for a slow host, instead of opening the stored version.
  if (!(await isOutdated())) return showUpdate("The new version could not be reached. Check the network.");
  await reload();
  showUpdate(
    "Your work cannot be saved for the update. Copy or download what you need, then reload the page.",
  );
}
