// The site's own files. Each lies in a folder `static/HASH/`, where HASH starts the SHA-256 of the folder's
// `files.json`, which lists each file's size and SHA-256. So an address alone is enough to check a file.
import { download } from "./download.js";

export const LISTING = "files.json";

/** @type {Record<string, string>} */
export const TYPES = {
  css: "text/css",
  html: "text/html; charset=utf-8",
  js: "text/javascript",
  json: "application/json",
  mjs: "text/javascript",
  png: "image/png",
  svg: "image/svg+xml",
  txt: "text/plain; charset=utf-8",
  wasm: "application/wasm",
  webmanifest: "application/manifest+json",
};

/** @typedef {Record<string, {size: number, sha256: string}>} Listing */

/** @param {string} url */
export const contentType = (url) => TYPES[url.slice(url.lastIndexOf(".") + 1)] ?? "application/octet-stream";

/**
 * The parts of an address in a hashed folder, or null for any other address.
 * @param {string} url
 */
export function splitStatic(url) {
  const parts = /^(.*\/static\/([0-9a-f]{16})\/)([^?#]*)/.exec(url);
  return parts && { folder: parts[1], hash: parts[2], name: decodeURIComponent(parts[3]) };
}

/** @type {Map<string, Promise<Listing>>} */
const listings = new Map();

/**
 * @param {string} folder
 * @returns {Promise<Listing>}
 */
function readListing(folder) {
  let listing = listings.get(folder);
  if (!listing) {
    listing = download({ url: folder + LISTING, sha256: splitStatic(folder)?.hash }).then((bytes) =>
      JSON.parse(new TextDecoder().decode(bytes)),
    );
    listings.set(folder, listing);
    listing.catch(() => listings.delete(folder));
  }
  return listing;
}

/**
 * @param {string} url
 * @param {import("./download.js").Watch} [watch]
 */
export async function downloadStatic(url, watch) {
  const parts = splitStatic(url);
  if (!parts) throw new Error(`${url} is not in a hashed folder.`);
  if (parts.name === LISTING) return download({ url, sha256: parts.hash }, watch);
  const listed = (await readListing(parts.folder))[parts.name];
  if (!listed) throw new Error(`The site has no file ${url}.`);
  return download({ url, ...listed }, watch);
}
