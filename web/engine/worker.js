// Starts Python, and passes messages between it and the page.
import { DownloadError, explain } from "../bridge/download.js";
import { versionUrl } from "../bridge/site.js";
import { contentType, downloadStatic, splitStatic } from "../bridge/static.js";
import { unsaved } from "../bridge/store.js";
import { holdForLife } from "./protocol.js";
import { fetchLaterFiles } from "./python-files.js";
import { importModule, startPython } from "./python.js";

/** @type {(message: import("./messages.js").ToPython) => void} */
let passToPython;

/** @param {import("./messages.js").FromWorker} message */
const post = (message) => postMessage(message);

self.addEventListener("message", (event) => {
  /** @type {import("./messages.js").ToWorker} */
  const message = event.data;
  if ("start" in message) start(message.start).catch(die);
  else if ("unsaved" in message) for (const [key, file] of message.unsaved) unsaved.set(key, file);
  else if ("open" in message) withRuntime((ort) => ort.openEarly(message.open));
  else if ("lull" in message) {
    withRuntime((ort) => ort.dropEarly());
    fetchLaterFiles().catch(() => {}); // Python asks again when it needs one.
  } else passToPython(message);
});

/**
 * For work ahead of Python. A failure comes up again, with its message, when Python asks for the same.
 * @param {(ort: typeof import("../bridge/ort.js")) => unknown} work
 */
function withRuntime(work) {
  import("../bridge/ort.js").then(work).catch(() => {});
}

/** @param {any} error */
function die(error) {
  post({ died: { name: error?.name, message: error?.message ?? String(error) } });
}

/** @param {import("./messages.js").Start} options */
async function start({ lock, checked, threads }) {
  const watchable = await holdForLife(lock);
  const networkFetch = fetch;
  let started = false;
  // Pyodide waits for ever when one of its files fails, and needs the right type for its WASM.
  self.fetch = async (input, init) => {
    const url = input instanceof Request ? input.url : String(input);
    if (!splitStatic(url) || init?.cache) return networkFetch(input, init);
    try {
      const response = checked ? await throughServiceWorker(url) : await directly(url);
      post({ received: { url, loaded: Infinity } });
      return response;
    } catch (error) {
      if (!started) die(error);
      throw error;
    }
  };

  /** @param {string} url */
  async function throughServiceWorker(url) {
    // The browser may end the service worker in the middle of a long download.
    const response = await networkFetch(url)
      .catch(() => networkFetch(url))
      .catch((cause) => {
        throw new DownloadError(`Could not download ${url}: ${explain(cause)}.`, { cause });
      });
    if (!response.ok) throw new DownloadError(await response.text());
    return response;
  }

  withRuntime((ort) => ort.prepare());
  import("../bridge/tokenizers.js").then((tokenizers) => tokenizers.prepare()).catch(() => {});
  if (threads) withRuntime((ort) => ort.start(threads));
  const pyodide = await startPython(checked);
  /** @type {any} */ (pyodide)._api.on_fatal = die;
  pyodide.registerJsModule("inkhorn_worker", { versionUrl, importModule, post });
  passToPython = pyodide.pyimport("inkhorn.app.entry").receive;
  started = true;
  post({ started: { watchable } });
}

/** @param {string} url */
async function directly(url) {
  const bytes = await downloadStatic(url, {
    onBytes: (loaded) => post({ received: { url, loaded } }),
  });
  return new Response(bytes, { headers: { "Content-Type": contentType(url) } });
}
