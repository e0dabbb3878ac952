// What the page, the worker and the service worker agree on.

/**
 * The one file that tells what is deployed now.
 * @typedef {{format: number, version: string, entries: string, folders: string[]}} SiteFile
 */
export const SITE_FILE = "inkhorn-site.json";

/**
 * The name of the service worker's store. The number is its format.
 * @param {string} root
 */
export const siteCache = (root) => `inkhorn-site-1 ${root}`;

/**
 * The files whose names never change, each with what tells it from a Wi-Fi network's sign-in page.
 * @type {Map<string, RegExp>}
 */
export const ENTRY_FILES = new Map([
  ["index.html", /static\/[0-9a-f]{16}\/requirements\.js/],
  ["inkhorn.js", /static\/[0-9a-f]{16}\/inkhorn\.js/],
  ["app.webmanifest", /static\/[0-9a-f]{16}\/icons\//],
  [SITE_FILE, /"entries":\s*"static\/[0-9a-f]{16}\/"/],
]);

/** Carries `{url, loaded}` while a file of the runtime comes in. */
export const DOWNLOADS_CHANNEL = "inkhorn-downloads";

/** The most threads that Python starts ONNX Runtime with, unless it is asked for more. */
export const DEFAULT_THREADS = 4;

const VERSION_LOCK = "inkhorn-version";

/**
 * Hold a lock until this page or worker ends. Resolves to whether it is held.
 * @param {string} name
 * @returns {Promise<boolean>}
 */
export function holdForLife(name) {
  return new Promise((resolve) => {
    if (!navigator.locks) return resolve(false);
    const hold = () => new Promise(() => resolve(true));
    navigator.locks.request(name, { mode: "shared" }, hold).catch(() => resolve(false));
  });
}

/**
 * Keep a version's stored files from being cleared away while this page is open.
 * @param {string} root
 * @param {string} version
 */
export const useVersion = (root, version) => holdForLife(`${VERSION_LOCK} ${root} ${version}`);

/**
 * @param {string} root
 * @param {string} version
 */
export async function otherVersionIsOpen(root, version) {
  const { held = [] } = await navigator.locks.query();
  return held.some(({ name = "" }) => name.startsWith(`${VERSION_LOCK} ${root} `) && !name.endsWith(version));
}

/** @param {import("./messages.js").Failure} failure */
export const toError = ({ message, ...rest }) => Object.assign(new Error(message), rest);
