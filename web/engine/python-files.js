// Python's own files, from the archives that pyapp/inkhorn/site/archives.py describes.
import { data, siteUrl } from "../bridge/site.js";

const INDEX = "later.json";
const IO_ERROR = 29;

/**
 * @typedef {Record<string, Uint8Array<ArrayBuffer>>} Files
 * @typedef {typeof import("../bundles/zip.js").unzipSync} Unzip
 */

/** The archives of what a start does not read, by address. @type {Map<string, Uint8Array>} */
const later = new Map();
/** The folder that was last read from one. @type {{key: string, zip: Uint8Array} | undefined} */
let inflated;
/** The files that have been taken from them. @type {string[]} */
export const readLate = [];

/**
 * Download what a start reads.
 * @param {Promise<{unzipSync: Unzip}>} zipLibrary
 * @returns {Promise<Files[]>} By archive.
 */
export function fetchStartFiles(zipLibrary) {
  /** @param {{start: string}} archives */
  async function inflate({ start }) {
    const { body } = await fetch(siteUrl(start));
    const zip = await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    return (await zipLibrary).unzipSync(new Uint8Array(zip));
  }
  return Promise.all(data.python.map(inflate));
}

/**
 * Put those files into Emscripten's file system, with the later ones that they list.
 * @param {any} FS
 * @param {string} folder
 * @param {Files[]} parts
 * @param {Unzip} unzip
 * @returns {() => void} Adds the packages' records, which Pyodide would parse if it found them while it starts.
 */
export function installFiles(FS, folder, parts, unzip) {
  const create = fileMaker(FS, folder);
  /** @type {(() => void)[]} */
  const records = [];
  for (const [index, { [INDEX]: sizes, ...files }] of parts.entries()) {
    for (const [name, bytes] of Object.entries(files)) create(name, bytes.length).contents = bytes;
    const url = siteUrl(data.python[index].later);
    for (const [name, size] of Object.entries(JSON.parse(new TextDecoder().decode(sizes)))) {
      const add = () =>
        fillOnFirstUse(create(name, size), () => {
          try {
            return readLater(unzip, url, name);
          } catch {
            throw new FS.ErrnoError(IO_ERROR);
          }
        });
      if (name.includes(".dist-info/")) records.push(add);
      else add();
    }
  }
  return () => records.splice(0).forEach((add) => add());
}

/** Get the other files ahead of need, so that Python neither waits for them nor lacks them offline. */
export async function fetchLaterFiles() {
  for (const url of data.python.map((archives) => siteUrl(archives.later))) {
    if (!later.has(url)) later.set(url, new Uint8Array(await (await fetch(url)).arrayBuffer()));
  }
}

/**
 * @param {any} FS
 * @param {string} folder
 * @param {Files[]} parts as they were installed
 * @param {Set<string>} spent the paths that Python will not read again
 * @returns {Files[]} What a start from a snapshot needs: the others, and the libraries that it links.
 */
export function deleteSpent(FS, folder, parts, spent) {
  return parts.map((files) => {
    const gone = new Set(Object.keys(files).filter((name) => spent.has(`${folder}/${name}`)));
    for (const name of gone) FS.unlink(`${folder}/${name}`);
    return Object.fromEntries(
      Object.entries(files).filter(([name]) => !gone.has(name) || name.endsWith(".so")),
    );
  });
}

/**
 * Makes the nodes itself, because looking up each of some thousand paths is slow.
 * @param {any} FS
 * @param {string} root
 * @returns {(name: string, size: number) => any}
 */
function fileMaker(FS, root) {
  const folders = new Map();
  return (name, size) => {
    const cut = name.lastIndexOf("/") + 1;
    const folder = `${root}/${name.slice(0, cut)}`;
    if (!folders.has(folder)) {
      FS.mkdirTree(folder);
      folders.set(folder, FS.lookupPath(folder).node);
    }
    const parent = folders.get(folder);
    return Object.assign(parent.node_ops.mknod(parent, name.slice(cut), 0o100644, 0), { usedBytes: size });
  };
}

/**
 * @param {object} node
 * @param {() => Uint8Array} read
 */
function fillOnFirstUse(node, read) {
  /** @type {Uint8Array | undefined} */
  let contents;
  Object.defineProperty(node, "contents", {
    get: () => (contents ??= read()),
    set: (written) => {
      contents = written;
    },
  });
}

/**
 * An import cannot await, so an archive that has not come yet is waited for here.
 * @param {Unzip} unzip
 * @param {string} url
 * @param {string} name
 */
function readLater(unzip, url, name) {
  let zip = later.get(url);
  if (!zip) {
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.responseType = "arraybuffer";
    request.send();
    zip = new Uint8Array(request.response);
  }
  /** @type {(archive: Uint8Array, wanted: string) => Uint8Array} */
  const take = (archive, wanted) => unzip(archive, { filter: (file) => file.name === wanted })[wanted];
  const folder = `${name.replace(/\/?[^/]*$/, "")}.zip`;
  if (inflated?.key !== url + folder) inflated = { key: url + folder, zip: take(zip, folder) };
  const bytes = take(inflated.zip, name);
  later.set(url, zip); // only now that it has turned out to be an archive
  readLate.push(name);
  return bytes;
}
