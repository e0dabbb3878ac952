// `availability` and `create`, as all four classes have them.
import { checkBrowser } from "../engine/connect.js";
import { abortable, Client } from "./client.js";
import { toException } from "./errors.js";
import { addEventHandler, checkKey, KEY, nameInterface, readDictionary, readSignal } from "./idl.js";
import { availabilityOf, prepare } from "./shared-engine.js";

// Both are the drafts'.
const PROGRESS_STEPS = 65_536;
const PROGRESS_MS = 50;

/**
 * How options are honoured. Making a plan throws a NotSupportedError if they cannot be.
 * @typedef {{models: string[], needsNoEngine?: boolean}} Plan
 */

export class CreateMonitor extends EventTarget {
  /** @param {symbol} key */
  constructor(key) {
    super();
    checkKey(key);
  }

  static {
    nameInterface(this);
    addEventHandler(this, "downloadprogress");
  }
}

/**
 * @param {() => Plan} makePlan
 * @returns {Promise<import("../inkhorn.js").Availability>}
 */
export async function availability(makePlan) {
  try {
    checkBrowser();
    const plan = makePlan();
    return plan.needsNoEngine ? "available" : await availabilityOf(plan.models);
  } catch (error) {
    const exception = toException(error, "UnknownError");
    if (exception.name === "NotSupportedError") return "unavailable";
    throw exception;
  }
}

/**
 * @template {Plan} Chosen
 * @template Made
 * @param {unknown} options The caller's, for their `signal` and `monitor`.
 * @param {() => Chosen} makePlan
 * @param {(client: Client, plan: Chosen, signal: AbortSignal) => Promise<Made>} make
 */
export function create(options, makePlan, make) {
  const { monitor } = readDictionary(options);
  if (monitor !== undefined && typeof monitor !== "function") {
    throw new TypeError("monitor must be a function.");
  }
  const signal = readSignal(options) ?? new AbortController().signal;
  return abortable(signal, async () => {
    const target = new CreateMonitor(KEY);
    monitor?.(target);
    await Promise.resolve(); // An abort that follows the call at once comes before any event.
    signal.throwIfAborted();
    const failed = new AbortController();
    /** @type {Client | undefined} */
    let client;
    signal.addEventListener("abort", () => client?.destroy(signal.reason), { once: true });
    try {
      checkBrowser();
      const plan = makePlan();
      client = new Client(plan.models);
      const over = AbortSignal.any([signal, failed.signal]);
      const report = progressReporter(target, over);
      const onProgress = (/** @type {number} */ fraction) =>
        report(Math.min(fraction, 1 - 1 / PROGRESS_STEPS));
      const prepared = plan.needsNoEngine || prepare(plan.models, onProgress, over);
      report(0);
      await prepared;
      await nextTask();
      report(1);
      if (!plan.needsNoEngine) await client.open();
      const made = await make(client, plan, signal);
      await nextTask();
      return made;
    } catch (error) {
      failed.abort();
      client?.destroy();
      throw toException(error, "OperationError");
    }
  });
}

/** Lets a listener's own continuations run, which may abort. Unlike a timer, it is not slowed in a hidden tab. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

/**
 * @param {CreateMonitor} monitor
 * @param {AbortSignal} signal
 * @returns {(fraction: number) => void}
 */
function progressReporter(monitor, signal) {
  let [latest, time] = [-1, -Infinity];
  return (fraction) => {
    const loaded = Math.floor(fraction * PROGRESS_STEPS) / PROGRESS_STEPS;
    if (signal.aborted || loaded <= latest || (loaded < 1 && performance.now() - time < PROGRESS_MS)) return;
    [latest, time] = [loaded, performance.now()];
    const event = new ProgressEvent("downloadprogress", { loaded, total: 1, lengthComputable: true });
    // Older browsers round it to a whole number.
    if (event.loaded !== loaded) Object.defineProperty(event, "loaded", { value: loaded });
    monitor.dispatchEvent(event);
  };
}
