// Starts Python, and passes messages between it and the page.
import { DownloadError, explain } from "../bridge/download.js";
import { data, siteUrl, vendorUrl, versionUrl } from "../bridge/site.js";
import { contentType, downloadStatic, splitStatic } from "../bridge/static.js";
import { unsaved } from "../bridge/store.js";
import { holdForLife } from "./protocol.js";

/** @type {(message: import("./messages.js").ToPython) => void} */
let passToPython;

/** @param {import("./messages.js").FromWorker} message */
const post = (message) => postMessage(message);

self.addEventListener("message", (event) => {
  /** @type {import("./messages.js").ToWorker} */
  const message = event.data;
  if ("start" in message) start(message.start).catch(die);
  else if ("unsaved" in message) for (const [key, file] of message.unsaved) unsaved.set(key, file);
  else passToPython(message);
});

/** @param {any} error */
function die(error) {
  post({ died: { name: error?.name, message: error?.message ?? String(error) } });
}

/** @param {import("./messages.js").Start} options */
async function start({ lock, checked, preload }) {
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

  // A failure here comes up again, with its message, when Python asks for the same.
  for (const name of ["ort", "tokenizers"]) {
    import(`../bridge/${name}.js`).then((bridge) => bridge.prepare()).catch(() => {});
  }
  if (preload) import("../bridge/ort.js").then((ort) => ort.start(preload.threads)).catch(() => {});
  passToPython = await startPython();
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

/** @param {string} url */
async function importModule(url) {
  try {
    return await import(url);
  } catch (cause) {
    throw new DownloadError(`Could not load ${url}. Check the network and try again.`, { cause });
  }
}

async function startPython() {
  /** @param {string} path */
  const read = async (path) => new Uint8Array(await (await fetch(siteUrl(path))).arrayBuffer());
  const micropip = read(data.packages.micropip.micropip);
  const wheels = Promise.all(data.startWheels.map(read));
  const runtime = importModule(vendorUrl("pyodide.asm.mjs"));
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await importModule(vendorUrl("pyodide.mjs"));
  const indexURL = new URL(".", vendorUrl("pyodide.mjs")).href;
  const pyodide = await loadPyodide({
    indexURL,
    packageBaseUrl: indexURL,
    createPyodideModule: async (settings) => (await runtime).default(settings),
    env: { PYTHONDONTWRITEBYTECODE: "1" },
  });
  /** @type {any} */ (pyodide)._api.on_fatal = die;
  pyodide.registerJsModule("inkhorn_worker", {
    versionUrl,
    importModule,
    post,
  });

  pyodide.unpackArchive(await micropip, "wheel", { extractDir: pyodide.runPython(SITE_PACKAGES) });
  pyodide.FS.mkdirTree("/wheels");
  for (const [index, bytes] of (await wheels).entries()) {
    pyodide.FS.writeFile(`/wheels/${data.startWheels[index].split("/").at(-1)}`, bytes, { canOwn: true });
  }
  return pyodide.runPythonAsync(INSTALL);
}

const SITE_PACKAGES = "import site; site.getsitepackages()[0]";
const INSTALL = `
import importlib, os, shutil
importlib.invalidate_caches()
import micropip
await micropip.install([f"emfs:/wheels/{name}" for name in os.listdir("/wheels")], deps=False)
shutil.rmtree("/wheels")
from inkhorn.app.entry import receive
receive
`;
