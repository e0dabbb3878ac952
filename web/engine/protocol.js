// What the page, the worker and the service worker agree on.

/**
 * The one file that tells what is deployed now.
 * @typedef {{format: number, version: string, entries: string, folders: string[]}} SiteFile
 */
export const SITE_FILE = "inkhorn-site.json";

/** Carries `{url, loaded}` while a file of the runtime comes in. */
export const DOWNLOADS_CHANNEL = "inkhorn-downloads";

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

/**
 * @typedef {{name: string, message: string, traceback?: string}} Failure
 * @param {Failure} failure
 */
export const toError = ({ message, ...rest }) => Object.assign(new Error(message), rest);
