// Starting Pyodide with Inkhorn imported: from a snapshot where there is one, and else from the files.
import { DownloadError } from "../bridge/download.js";
import { collectSoon } from "../bridge/garbage.js";
import { data, vendorUrl } from "../bridge/site.js";
import { deleteSpent, fetchStartFiles, installFiles } from "./python-files.js";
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
  const zip = importModule(vendorUrl("zip.js"));
  const files = stored.then((snapshot) => snapshot?.files ?? fetchStartFiles(zip));
  const runtime = importModule(vendorUrl("pyodide.asm.mjs"));
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await importModule(vendorUrl("pyodide.mjs"));
  const indexURL = new URL(".", vendorUrl("pyodide.mjs")).href;
  let [folder, layout] = ["", ""];
  let addRecords = () => {};

  /** @param {any} module */
  async function provideFiles(module) {
    const [{ unzipSync }, parts, snapshot] = await Promise.all([zip, files, stored]);
    // The last moment before Python's `main` runs.
    module.onRuntimeInitialized = () => {
      addRecords = installFiles(module.FS, folder, parts, unzipSync);
      const libraries = data.python.flatMap((archives) => archives.libraries);
      layout = linkLibraries(
        module,
        libraries.map((name) => `${folder}/${name}`),
      );
      if (snapshot) restoreSnapshot(module, snapshot, layout);
    };
  }

  /** @param {any} module Emscripten makes its settings its module. */
  async function createPyodideModule(module) {
    const { default: create } = await runtime;
    const provided = provideFiles(module);
    // It compiles meanwhile, and waits for the files only before it runs.
    module.preRun.push(() => {
      folder = module.ENV.PYTHONPATH = module.API.sitePackages.replace("/site-packages", "");
      module.addRunDependency("files");
      provided.then(
        () => module.removeRunDependency("files"),
        () => {},
      );
    });
    return (await Promise.all([create(module), provided]))[0];
  }

  try {
    const pyodide = await loadPyodide({
      indexURL,
      packageBaseUrl: indexURL,
      createPyodideModule,
      env: { PYTHONDONTWRITEBYTECODE: "1" },
    });
    const [parts, snapshot] = await Promise.all([files, stored]);
    // Every start draws its own random numbers.
    const spent = pyodide.runPython(
      "__import__('random').seed(); __import__('inkhorn.app.warm_up').app.warm_up.SPENT",
    );
    // The closures above outlive this, so the list is emptied.
    const needed = deleteSpent(pyodide.FS, folder, parts.splice(0), new Set(spent.split("\n")));
    if (keepsSnapshot && !snapshot)
      saveSnapshot(pyodide, layout, needed).catch(console.warn).finally(collectSoon);
    addRecords();
    return pyodide;
  } catch (error) {
    if (error instanceof DownloadError || !(await stored)) throw error;
    await dropSnapshot();
    return startPython(false);
  }
}
