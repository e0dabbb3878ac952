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
  #onReceived;
  #onDeath;
  /** @type {Error | null} */
  ended = null;

  /**
   * @param {(download: import("./messages.js").Download) => void} onReceived
   * @param {(error: Error) => void} onDeath
   * @param {import("./messages.js").Start["threads"]} threads
   */
  constructor(onReceived, onDeath, threads) {
    this.#onReceived = onReceived;
    this.#onDeath = onDeath;
    this.started = this.#started.promise;
    this.started.catch(() => {});
    this.#worker.onmessage = ({ data }) => this.#receive(data);
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#die(event.message ? { name: "Error", message: event.message } : notLoaded());
    };
    this.post({ start: { lock: this.#lock, checked: holdsSite(), threads } });
  }

  /** @param {import("./messages.js").FromWorker} message */
  #receive(message) {
    if ("received" in message) this.#onReceived(message.received);
    else if ("died" in message) this.#die(message.died);
    else if ("started" in message) {
      // No event tells of a worker that the browser has ended, but its lock comes free.
      const gone = () => this.#die({ name: "Error", message: "the browser ended it" });
      if (message.started.watchable) navigator.locks.request(this.#lock, gone);
      this.#started.resolve();
    } else if ("event" in message) this.#calls.get(message.id)?.onEvent?.(message.event);
    else {
      const call = this.#calls.get(message.id);
      this.#calls.delete(message.id);
      if ("error" in message) call?.reject(toError(message.error));
      else call?.resolve(message.result);
    }
  }

  /** @param {import("./messages.js").Failure} failure */
  #die(failure) {
    if (this.ended) return;
    const reason = failure.message.trim().split("\n").at(-1)?.replace(/\.$/, "");
    const error =
      failure.name === "DownloadError" || failure.name === "WorkerError"
        ? toError(failure)
        : workerError(`The engine stopped (${reason}). The device may be short of memory.`);
    this.end(error);
    this.#onDeath(error);
  }

  /**
   * @param {import("./messages.js").ToWorker} message
   * @param {Transferable[]} moved
   */
  post(message, moved = []) {
    this.#worker.postMessage(message, moved);
  }

  /**
   * Run a Python handler. The promise settles when Python has finished with it, also after `cancel`.
   * @template {string} Name
   * @param {Name} name
   * @param {import("./messages.js").Args<Name>} args
   * @param {import("./messages.js").OnEvent<Name>} [onEvent]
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

/** The browser does not tell why it would not load a worker's script, so this names what can stand in the way. */
function notLoaded() {
  const { origin } = new URL(import.meta.url);
  const checks = ["the network"];
  if (origin !== location.origin) {
    checks.push(
      `that the page's Content-Security-Policy has ${origin} and blob: in worker-src and script-src`,
    );
  } else if (crossOriginIsolated) {
    checks.push("that the site's static/ files are sent with Cross-Origin-Embedder-Policy, as this page is");
  }
  const message = `The engine's script could not be loaded. Check ${checks.join(", and ")}.`;
  return { name: "WorkerError", message };
}

function spawn() {
  const script = new URL("worker.js", import.meta.url);
  if (script.origin === location.origin) return new Worker(script, { type: "module" });
  // A worker's first script must be of the page's own origin.
  const relay = new Blob([`import ${JSON.stringify(script)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(relay), { type: "module" });
}
