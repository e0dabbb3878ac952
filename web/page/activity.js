/** The one job that the page is working on. A new job replaces it, and Stop ends it. */

import { getEngine, lifecycle } from "./connection.js";
import { button } from "./dom.js";
import { errorMessage, formatPercent, formatWait, modelName } from "./format.js";
import { isStored } from "./models.js";
import { hideNotice, showProblem } from "./notices.js";
import { showFigures, showLoading, showProgress, showState, showStatus } from "./status.js";

/** @typedef {"done" | "stopped" | "replaced" | "failed"} Outcome */

/**
 * @typedef {object} Task what a job works with
 * @property {import("./connection.js").Engine} engine
 * @property {AbortSignal} signal
 * @property {(name: string, args: Record<string, unknown>, onEvent?: (event: any) => void) => Promise<any>} call
 *   runs a Python handler, and shows its progress
 */

/**
 * @typedef {object} Job
 * @property {string} tab the one it belongs to
 * @property {string} doing the status while it runs
 * @property {(task: Task) => Promise<string>} work resolves to the status afterwards
 * @property {() => void} [onStart] called at once, after the previous job's `onEnd`
 * @property {(outcome: Outcome, interrupter?: string) => void} [onEnd] called exactly once; with the tab of
 *   the job that replaced it, if that is another
 */

/** Fires "idle" whenever a job has ended. */
export const activity = new EventTarget();

/** @type {{job: Job, control: AbortController} | undefined} */
let running;
/** @type {{model: string, control: AbortController, job: AbortSignal, done: Promise<void>} | undefined} */
let download;
let starting = true;
let failed = false;
let lastTab = "";

export const isBusy = () => running !== undefined;

function drawState() {
  if (running) showState("busy");
  else if (failed) showState("error");
  else showState(starting ? "loading" : "ready");
}

/**
 * @param {Outcome} outcome
 * @param {string} [status]
 * @param {string} [nextTab]
 */
function end(outcome, status, nextTab) {
  const ended = running;
  running = undefined;
  failed = outcome === "failed";
  if (outcome !== "done") ended?.control.abort();
  ended?.job.onEnd?.(outcome, nextTab === ended.job.tab ? undefined : nextTab);
  if (status === undefined) return;
  download?.control.abort();
  download = undefined;
  if (failed || !starting) showStatus(status);
  if (failed) showFigures();
  drawState();
  activity.dispatchEvent(new Event("idle"));
}

/** @param {Job} job */
export async function run(job) {
  end("replaced", undefined, job.tab);
  const mine = { job, control: new AbortController() };
  const { signal } = mine.control;
  running = mine;
  hideNotice("problem");
  drawState();
  job.onStart?.();
  try {
    const engine = await getEngine();
    signal.throwIfAborted();
    showStatus(job.doing);
    showProgress(0);
    if (job.tab !== lastTab) showFigures();
    lastTab = job.tab;
    const status = await job.work({ engine, signal, call: caller(engine, signal, job.doing) });
    if (running !== mine) return;
    showProgress(1);
    end("done", status);
  } catch (error) {
    if (running === mine) end("failed", errorMessage(error));
  }
}

/**
 * @param {Task["engine"]} engine
 * @param {AbortSignal} signal
 * @param {string} doing
 * @returns {Task["call"]}
 */
function caller(engine, signal, doing) {
  return async (name, args, onEvent) => {
    const models = [args.models ?? args.model].flat().filter((each) => typeof each === "string");
    for (const model of models) if (!isStored(model)) await fetchModel(engine, model, signal);
    /** @param {any} event */
    const receive = (event) => {
      if (event.type === "pace") showPace(doing, event);
      else if (event.type === "loading") showLoading(models.map(modelName).join(" and "), false, event);
      else onEvent?.(event);
    };
    const result = await engine.call(name, args, { signal, onEvent: receive });
    signal.throwIfAborted();
    return result;
  };
}

/**
 * A download outlasts the job that began it, or each keystroke would break it off. Stop ends it.
 * @param {Task["engine"]} engine
 * @param {string} model
 * @param {AbortSignal} job
 */
function fetchModel(engine, model, job) {
  if (download?.model !== model) {
    download?.control.abort();
    const control = new AbortController();
    /** @param {import("./connection.js").Progress} progress */
    const onProgress = (progress) =>
      download?.job.aborted || showLoading(modelName(model), progress.fraction < 1, progress);
    download = { model, control, job, done: engine.load(model, { signal: control.signal, onProgress }) };
  }
  download.job = job;
  return download.done;
}

/**
 * @param {string} doing
 * @param {{fraction: number, seconds_left: number | null, tokens_per_second: number | null, threads: number,
 *   kernel?: string}} pace
 */
function showPace(doing, { fraction, seconds_left: left, tokens_per_second: speed, threads, kernel }) {
  showStatus(doing);
  showProgress(fraction);
  showFigures(
    left !== null && `${formatPercent(fraction)} · about ${formatWait(left)} left`,
    speed !== null && `${speed.toFixed(speed < 10 ? 1 : 0)} tokens/s`,
    speed !== null && `${threads} ${threads === 1 ? "thread" : "threads"}`,
    speed !== null && kernel !== undefined && `“${kernel}” kernel`,
  );
}

/**
 * Shows short work that may be refused, and so must not replace a job that is running.
 * @param {string} tab
 * @param {string} doing
 * @param {Promise<unknown>} work
 */
export function showWork(tab, doing, work) {
  if (!running) void run({ tab, doing, work: () => work.then(() => "Ready.") });
  return work;
}

/**
 * Ends this tab's job, if it has one, because its input is gone.
 * @param {string} tab
 */
export function rest(tab) {
  if (running && running.job.tab !== tab) return;
  if (!starting) showFigures();
  if (!starting || running) end("replaced", "Ready.");
}

/**
 * Turns down an input unread. A job that is running goes on.
 * @param {string} message
 */
export function refuse(message) {
  if (running || starting) showProblem(message);
  else end("failed", message);
}

function stop() {
  if (!running) return;
  if (!starting) showFigures();
  end("stopped", "Stopped.");
}

export function startActivity() {
  button("stop").addEventListener("click", stop);
  addEventListener("keydown", (event) => {
    const taken = event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]");
    if (event.key === "Escape" && !taken) stop();
  });
  lifecycle.addEventListener("starting", () => {
    starting = true;
    failed = false;
    drawState();
  });
  lifecycle.addEventListener("started", () => {
    starting = false;
    if (!running) end("done", "Ready.");
  });
  lifecycle.addEventListener("failed", (event) => {
    starting = true;
    end("failed", /** @type {CustomEvent<string>} */ (event).detail);
  });
}
