// The line to one worker, for as long as that worker lives.
import { holdsSite } from "./service.js";
import { toError } from "./protocol.js";

/**
 * @typedef {{resolve: (value: any) => void, reject: (error: Error) => void, onEvent?: (event: any) => void}} Call
 */

/** @param {string} message */
export const workerError = (message) => toError({ name: "WorkerError", message });

export class Link {
  /** @type {Map<number, Call>} */
  #calls = new Map();
  #lastId = 0;
  #worker = spawn();
  #lock = `inkhorn-worker ${Math.random()}`;
  #started = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers());
  #onDeath;
  /** @type {Error | null} */
  ended = null;

  /**
   * @param {(download: {url: string, loaded: number}) => void} onReceived
   * @param {(error: Error) => void} onDeath
   */
  constructor(onReceived, onDeath) {
    this.#onDeath = onDeath;
    this.started = this.#started.promise;
    this.started.catch(() => {});
    this.#worker.onmessage = ({ data }) => (data.received ? onReceived(data.received) : this.#receive(data));
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#die({ name: "Error", message: event.message ?? "its script could not be loaded" });
    };
    this.#worker.postMessage({ start: { lock: this.#lock, checked: holdsSite() } });
  }

  /** @param {any} message */
  #receive(message) {
    const call = this.#calls.get(message.id);
    if (message.died) this.#die(message.died);
    else if (message.started) {
      // No event tells of a worker that the browser has ended, but its lock comes free.
      const gone = () => this.#die({ name: "Error", message: "the browser ended it" });
      if (message.started.watchable) navigator.locks.request(this.#lock, gone);
      this.#started.resolve();
    } else if ("event" in message) call?.onEvent?.(message.event);
    else {
      this.#calls.delete(message.id);
      if (message.error) call?.reject(toError(message.error));
      else call?.resolve(message.result);
    }
  }

  /** @param {import("./protocol.js").Failure} failure */
  #die(failure) {
    if (this.ended) return;
    const reason = failure.message.trim().split("\n").at(-1)?.replace(/\.$/, "");
    const error =
      failure.name === "DownloadError"
        ? toError(failure)
        : workerError(`The engine stopped (${reason}). The device may be short of memory.`);
    this.end(error);
    this.#onDeath(error);
  }

  /** @param {object} message */
  post(message) {
    this.#worker.postMessage(message);
  }

  /**
   * Run a Python handler. The promise settles when Python has finished with it, also after `cancel`.
   * @param {string} name
   * @param {object} args
   * @param {(event: any) => void} [onEvent]
   */
  call(name, args, onEvent) {
    if (this.ended) throw this.ended;
    const id = ++this.#lastId;
    const { promise, resolve, reject } = Promise.withResolvers();
    this.post({ id, name, args });
    this.#calls.set(id, { resolve, reject, onEvent });
    return { finished: promise, cancel: () => this.post({ id, cancel: true }) };
  }

  /** @param {Error} error What running and later calls fail with. */
  end(error) {
    this.ended ??= error;
    this.#worker.terminate();
    this.#started.reject(error);
    for (const call of this.#calls.values()) call.reject(error);
    this.#calls.clear();
  }
}

function spawn() {
  const script = new URL("worker.js", import.meta.url);
  if (script.origin === location.origin) return new Worker(script, { type: "module" });
  // A worker's first script must be of the page's own origin.
  const relay = new Blob([`import ${JSON.stringify(script)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(relay), { type: "module" });
}
