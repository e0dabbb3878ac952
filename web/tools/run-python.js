// Usage: node run-python.js NPM_FOLDER SCRIPT FOLDER STDLIB. Runs SCRIPT in Pyodide, with FOLDER as /job.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [npmFolder, script, folder, stdLibURL] = process.argv.slice(2);
const indexURL = join(npmFolder, "node_modules", "pyodide");
const { loadPyodide } = await import(pathToFileURL(join(indexURL, "pyodide.mjs")).href);

try {
  const pyodide = await loadPyodide({ indexURL, stdLibURL });
  pyodide.mountNodeFS("/job", folder);
  await pyodide.runPythonAsync(`${readFileSync(script, "utf8")}\nawait main()`);
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
