// Importing a module that starts its threads as workers from its own address.
import { downloadStatic } from "./static.js";

/**
 * A worker's script must be of the page's origin, so a module from another one is imported as a copy.
 * @param {string} url
 */
export async function importThreaded(url) {
  if (!crossOriginIsolated || new URL(url).origin === origin) return import(url);
  const copy = new Blob([await downloadStatic(url)], { type: "text/javascript" });
  return import(URL.createObjectURL(copy));
}
