// Usage: node bundle.js NPM_FOLDER FORMAT ENTRY OUTFILE. Prints the files that went into the bundle.
import { createRequire } from "node:module";
import { join } from "node:path";

const [npmFolder, format, entry, outfile] = process.argv.slice(2);
const esbuild = createRequire(join(npmFolder, "package.json"))("esbuild");

const { metafile } = await esbuild.build({
  entryPoints: [entry],
  outfile,
  format,
  bundle: true,
  minify: true,
  metafile: true,
  absWorkingDir: npmFolder,
  nodePaths: [join(npmFolder, "node_modules")],
});
console.log(Object.keys(metafile.inputs).join("\n"));
