// Usage: node bundle-runtime.js NPM_FOLDER OUTFILE. ONNX Runtime's loader, with our kernels in it.
// They are one file because each thread starts from that file alone.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { BYTES, PAIRS, WORDS } from "../kernel/wat/dialects.js";
import { SHA256 } from "../kernel/host.js";
import { callbackModuleText, moduleText } from "../kernel/wat/module.js";

const ADVICE = "See docs/dev/kernels.md.";

const [npmFolder, outfile] = process.argv.slice(2);
const require = createRequire(join(npmFolder, "package.json"));
const runtime = join(npmFolder, "node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded");

if (
  createHash("sha256")
    .update(readFileSync(`${runtime}.wasm`))
    .digest("hex") !== SHA256
) {
  throw new Error(`kernel/host.js describes another build of onnxruntime-web. ${ADVICE}`);
}

const wabt = await require("wabt")();

/** @param {string} text @returns {string} base64 */
function compile(text) {
  const module = wabt.parseWat("kernel.wat", text, { threads: true, relaxed_simd: true });
  module.validate({ threads: true, relaxed_simd: true });
  return Buffer.from(module.toBinary({}).buffer).toString("base64");
}

const kernels = [WORDS, PAIRS, BYTES].map((dialect) => {
  const { name, scratch } = dialect;
  return { name, scratch, code: compile(moduleText(dialect)) };
});
const callbacks = compile(callbackModuleText());

// Each thread instantiates the runtime with this call, and needs the kernels in its own table of functions.
const parts = readFileSync(`${runtime}.mjs`, "utf8").split("new WebAssembly.Instance(");
if (parts.length !== 2) {
  throw new Error(
    `ONNX Runtime's loader cannot be patched: it has ${parts.length - 1} calls of WebAssembly.Instance, not 1. ${ADVICE}`,
  );
}
const loader = parts.join("instantiateThread(");

await require("esbuild").build({
  stdin: {
    contents: `import { instantiateThread } from "./install.js";
      export { installKernels, skipKernels } from "./install.js";
      export { hostOf } from "./host.js";
      export { Domain } from "./operators/domain.js";
      ${loader}`,
    resolveDir: fileURLToPath(new URL("../kernel/", import.meta.url)),
  },
  define: { KERNELS: JSON.stringify(kernels), CALLBACK_MODULE: JSON.stringify(callbacks) },
  external: ["module", "worker_threads"],
  outfile,
  format: "esm",
  bundle: true,
  minify: true,
  logLevel: "error",
});
