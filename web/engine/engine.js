// What `connect` gives: calls into Python, and the life of the worker that runs them.
import { collectSoon } from "../bridge/garbage.js";
import { readSessions } from "../bridge/ort-files.js";
import { data, findModel, siteUrl } from "../bridge/site.js";
import { unsaved } from "../bridge/store.js";
import { Link, workerError } from "./link.js";
import { Lull } from "./lull.js";
import { startMeter, toProgress } from "./meter.js";
import { keptSite, PENDING, SiteWatcher } from "./offline.js";
import { DEFAULT_THREADS, DOWNLOADS_CHANNEL } from "./protocol.js";
import { keepAwake } from "./service.js";
import { fetchModel, ModelStorage } from "./storage.js";

// How long Python code has to heed an abort before its worker is replaced.
const GRACE_MS = 2000;

const abortError = () => new DOMException("The request was aborted.", "AbortError");

/**
 * A path is relative to the page, which the worker cannot see.
 * @param {string | URL} model
 */
const locate = (model) =>
  /^\.{0,2}\//.test(String(model)) ? new URL(model, location.href).href : String(model);

export class Engine extends EventTarget {
  threads = crossOriginIsolated ? Math.min(DEFAULT_THREADS, navigator.hardwareConcurrency) : 1;
  offline = PENDING;
  updateAvailable = false;
  #closed = new AbortController();
  storage = new ModelStorage(() => this.#storageChanged(), this.#closed.signal);
  /** @type {Link | undefined} */
  #link;
  /** @type {SiteWatcher | undefined} */
  #watcher;
  #lull = new Lull();
  #preload;
  #app;

  /** @param {{app: boolean, preload: string | null}} options */
  constructor({ app, preload }) {
    super();
    this.#app = app;
    this.#preload = preload && locate(preload);
  }

  /** @param {import("../inkhorn.js").OnProgress} [onProgress] */
  async start(onProgress) {
    // The site's page loads its models as it needs them, so a restart fetches none that was removed since.
    const preload = this.#app && this.#link ? null : this.#preload;
    const model = preload ? findModel(preload) : undefined;
    const sizes = new Map(Object.entries(data.startFiles).map(([path, size]) => [siteUrl(path), size]));
    if (model) sizes.set(model.id, model.size);
    const over = new AbortController();
    const { count, finish } = startMeter(sizes, (progress) => over.signal.aborted || onProgress?.(progress));
    const downloads = new BroadcastChannel(DOWNLOADS_CHANNEL);
    downloads.onmessage = (event) => count(event.data);
    const letSleep = keepAwake();
    const link = (this.#link = new Link(count, (error) => this.#tell("crash", error), model && this.threads));
    try {
      const files =
        model && this.#handOver(model, link, (loaded) => count({ url: model.id, loaded }), over.signal);
      const [, fetched] = await Promise.all([link.started, this.#unlessDispensable(files)]);
      link.post({ unsaved });
      if (preload && fetched) {
        await this.#unlessDispensable(link.call("library.generation.load", { source: preload }).finished);
      }
      this.storage.announceChange();
      finish();
      this.#lull.begin();
      void this.#lull.first.then(() => link.post({ lull: true }));
    } catch (error) {
      link.end(/** @type {Error} */ (error));
      throw error;
    } finally {
      over.abort();
      downloads.close();
      letSleep();
    }
  }

  /**
   * The page's thread downloads, reads and checks the model, because the worker's is busy starting Python.
   * The worker opens its sessions as soon as it has them.
   * @param {import("../bridge/site-data.js").ModelEntry} model
   * @param {Link} link
   * @param {(loaded: number) => void} onProgress
   * @param {AbortSignal} signal
   */
  async #handOver(model, link, onProgress, signal) {
    const files = await fetchModel(model.id, onProgress, signal);
    try {
      const sessions = await readSessions(model, files);
      const buffers = new Set(sessions.flatMap(({ bytes }) => bytes.map(({ buffer }) => buffer)));
      link.post({ open: { threads: this.threads, sessions } }, [...buffers]);
    } catch (error) {
      // Where memory is short, Python reads the model itself, and says what is wrong if that fails too.
      if (/** @type {Error} */ (error).name === "DownloadError") throw error;
    } finally {
      collectSoon();
    }
  }

  /**
   * A page that is stored starts with whichever models are on the device.
   * @param {Promise<unknown> | undefined} loading
   * @returns {Promise<boolean>} Whether it succeeded.
   */
  async #unlessDispensable(loading) {
    try {
      await loading;
      return true;
    } catch (error) {
      if (/** @type {Error} */ (error).name === "DownloadError" && this.#app && (await keptSite()))
        return false;
      throw error;
    }
  }

  /** After the page's thread has downloaded a model: tell the worker, and the other tabs. */
  shareStorage() {
    this.#link?.post({ unsaved });
    this.storage.announceChange();
  }

  /** Complete the offline store, and from now on look out for a new deploy. */
  watchSite() {
    /** @param {import("../inkhorn.js").Offline} offline */
    const onOffline = (offline) => {
      if (offline.state === this.offline.state && offline.reason === this.offline.reason) return;
      this.#tell("offline", (this.offline = offline));
    };
    const onUpdate = () => {
      if (this.updateAvailable) return;
      this.updateAvailable = true;
      this.#tell("update", null);
    };
    this.#watcher = new SiteWatcher(
      findModel(this.#preload ?? "")?.id,
      onOffline,
      onUpdate,
      this.#lull.first,
      this.#closed.signal,
    );
  }

  /** @param {string[]} ids */
  needOffline(ids) {
    if (!this.#watcher) return;
    this.#watcher.needed = ids;
    this.#watcher.report();
  }

  #storageChanged() {
    this.#tell("storage", null);
    this.#watcher?.check(); // A download may have failed because the site was rebuilt.
  }

  /**
   * @param {string} type
   * @param {unknown} detail
   */
  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  /** @param {{onProgress?: import("../inkhorn.js").OnProgress}} options */
  async restart({ onProgress } = {}) {
    this.#closed.signal.throwIfAborted();
    this.#link?.end(workerError("The engine was restarted."));
    await this.start(onProgress);
    this.#tell("restart", null);
  }

  close() {
    const error = workerError("The engine is closed.");
    this.#closed.abort(error);
    this.#link?.end(error);
  }

  /**
   * @template {string} Name
   * @param {Name} name
   * @param {import("./messages.js").Args<Name>} args
   * @param {{signal?: AbortSignal, onEvent?: import("./messages.js").OnEvent<Name>, forceAbort?: boolean}} options
   * @returns {Promise<import("./messages.js").Result<Name>>}
   */
  call(name, args = /** @type {never} */ ({}), { signal, onEvent, forceAbort } = {}) {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) return reject(abortError());
      const link = /** @type {Link} */ (this.#link);
      /** @type {ReturnType<Link["call"]> | undefined} */
      let call;
      const abort = () => {
        reject(abortError());
        call?.cancel();
        if (call && forceAbort) this.#restartUnless(call.finished);
      };
      signal?.addEventListener("abort", abort);
      link.started
        .then(() => this.#forcing)
        .then(() => {
          if (signal?.aborted) return undefined;
          if (link !== this.#link) return this.call(name, args, { signal, onEvent, forceAbort });
          call = link.call(name, args, (event) => signal?.aborted || onEvent?.(event));
          return this.#lull.after(call.finished);
        })
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }

  /** Later calls wait for this, so that they are not lost with a worker that is about to be replaced. */
  #forcing = Promise.resolve();

  /** @param {Promise<unknown>} finished */
  #restartUnless(finished) {
    this.#forcing = new Promise((resolve) => {
      const timer = setTimeout(() => this.restart().catch((error) => this.#tell("crash", error)), GRACE_MS);
      const settled = () => resolve(clearTimeout(timer));
      finished.then(settled, settled);
    });
  }

  /**
   * @param {string} code
   * @param {{signal?: AbortSignal, onOutput?: (text: string) => void, echo?: boolean}} options
   */
  python(code, { signal, onOutput, echo } = {}) {
    return this.call("library.console.run", { code, echo }, { signal, onEvent: onOutput, forceAbort: true });
  }

  /**
   * @param {string | URL} model
   * @param {import("../inkhorn.js").LoadOptions & {precision?: import("../inkhorn.js").Precision}} options
   */
  async load(model, { signal, onProgress, precision } = {}) {
    /** @param {{loaded: number, total: number}} progress */
    const onEvent = ({ loaded, total }) => onProgress?.(toProgress(loaded, total));
    try {
      await this.call("library.generation.load", { source: locate(model), precision }, { signal, onEvent });
    } finally {
      this.storage.announceChange();
    }
  }

  /**
   * @param {string | URL} model
   * @param {string | number[]} prompt
   * @param {import("../inkhorn.js").StreamOptions} options
   */
  async *stream(model, prompt, { signal, precision, ...options } = {}) {
    const left = new AbortController();
    const either = signal ? AbortSignal.any([signal, left.signal]) : left.signal;
    const { readable, writable } = new TransformStream();
    const [reader, writer] = [readable.getReader(), writable.getWriter()];
    const args = { source: locate(model), prompt, precision, options };
    const onEvent = writer.write.bind(writer);
    const finished = this.call("library.generation.stream", args, { signal: either, onEvent });
    finished.catch(() => {}).then(() => writer.close());
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) {
        if (signal?.aborted) throw abortError();
        yield /** @type {import("../inkhorn.js").Chunk} */ (next.value);
      }
      await finished;
    } finally {
      left.abort();
    }
  }
}
