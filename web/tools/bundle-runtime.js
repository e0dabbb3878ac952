// Usage: node bundle-runtime.js NPM_FOLDER KERNELS_FOLDER OUTFILE. ONNX Runtime's loader, with our kernels in it.
// They are one file because each thread starts from that file alone.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { SHA256 } from "../kernel/host.js";
import { KERNELS } from "../kernel/modules.js";

const ADVICE = "See docs/dev/kernels.md.";

const [npmFolder, kernelsFolder, outfile] = process.argv.slice(2);
const require = createRequire(join(npmFolder, "package.json"));
const runtime = join(npmFolder, "node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded");

if (
  createHash("sha256")
    .update(readFileSync(`${runtime}.wasm`))
    .digest("hex") !== SHA256
) {
  throw new Error(`kernel/host.js describes another build of onnxruntime-web. ${ADVICE}`);
}

/** @param {string} loader @param {RegExp} call @param {string} ours */
function patch(loader, call, ours) {
  const parts = loader.split(call);
  if (parts.length !== 2) {
    throw new Error(
      `ONNX Runtime's loader cannot be patched: it has ${parts.length - 1} places for ${ours}, not 1. ${ADVICE}`,
    );
  }
  return parts.join(ours);
}

let loader = readFileSync(`${runtime}.mjs`, "utf8");
loader = patch(loader, /new WebAssembly\.Instance(?=\()/, "instantiateThread");
loader = patch(loader, /new WebAssembly\.Memory(?=\(\{initial:\d+,maximum:65536,)/, "reserveMemory");

const modules = [...KERNELS, "callbacks"].map((name) => [
  name,
  readFileSync(join(kernelsFolder, `${name}.wasm`), "base64"),
]);

await require("esbuild").build({
  stdin: {
    contents: `import { instantiateThread } from "./install.js";
      import { reserveMemory } from "./memory.js";
      export { hostOf, installKernels } from "./install.js";
      export { Domain } from "./operators/domain.js";
      ${loader}`,
    resolveDir: fileURLToPath(new URL("../kernel/", import.meta.url)),
  },
  define: { MODULES: JSON.stringify(Object.fromEntries(modules)) },
  external: ["module", "worker_threads"],
  outfile,
  format: "esm",
  bundle: true,
  minify: true,
  logLevel: "error",
});
