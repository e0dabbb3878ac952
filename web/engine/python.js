// Starting Pyodide with Inkhorn imported: from a snapshot where there is one, and else from the files.
import { DownloadError } from "../bridge/download.js";
import { collectSoon } from "../bridge/garbage.js";
import { data, vendorUrl } from "../bridge/site.js";
import { deleteFiles, fetchPythonFiles } from "./python-files.js";
import { dropSnapshot, linkLibraries, readSnapshot, restoreSnapshot, saveSnapshot } from "./snapshot.js";

/** @param {string} url */
export async function importModule(url) {
  try {
    return await import(url);
  } catch (cause) {
    throw new DownloadError(`Could not load ${url}. Check the network and try again.`, { cause });
  }
}

/**
 * @param {boolean} keepsSnapshot
 * @returns {Promise<import("pyodide").PyodideAPI>}
 */
export async function startPython(keepsSnapshot) {
  const stored = keepsSnapshot ? readSnapshot().catch(() => undefined) : Promise.resolve(undefined);
  const files = fetchPythonFiles(importModule);
  const runtime = importModule(vendorUrl("pyodide.asm.mjs"));
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await importModule(vendorUrl("pyodide.mjs"));
  const indexURL = new URL(".", vendorUrl("pyodide.mjs")).href;
  let [layout, restored] = ["", false];
  let addRecords = () => {};

  /** @param {any} settings Emscripten makes this object its module. */
  async function createPyodideModule(settings) {
    const [{ default: create }, install, snapshot] = await Promise.all([runtime, files, stored]);
    settings.preRun.push(() => {
      settings.ENV.PYTHONPATH = settings.API.sitePackages.replace("/site-packages", "");
    });
    // The last moment before Python's `main` runs.
    settings.onRuntimeInitialized = () => {
      const folder = settings.ENV.PYTHONPATH;
      addRecords = install(settings.FS, folder);
      const libraries = data.python.flatMap((archives) => archives.libraries);
      layout = linkLibraries(
        settings,
        libraries.map((name) => `${folder}/${name}`),
      );
      if (snapshot?.layout !== layout) return;
      restored = settings.noInitialRun = true;
      restoreSnapshot(settings, snapshot);
    };
    return create(settings);
  }

  try {
    const pyodide = await loadPyodide({
      indexURL,
      packageBaseUrl: indexURL,
      createPyodideModule,
      env: { PYTHONDONTWRITEBYTECODE: "1" },
    });
    // Every start draws its own random numbers.
    const spent = pyodide.runPython(
      "__import__('random').seed(); __import__('inkhorn.app.warm_up').app.warm_up.SPENT",
    );
    if (keepsSnapshot && !restored) saveSnapshot(pyodide, layout).catch(console.warn).finally(collectSoon);
    addRecords();
    deleteFiles(pyodide.FS, spent.split("\n"));
    return pyodide;
  } catch (error) {
    if (!restored) throw error;
    await dropSnapshot();
    return startPython(false);
  }
}
