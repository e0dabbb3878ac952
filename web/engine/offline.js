// Whether the site would open with no network, and whether a newer one is deployed.
import { rootUrl, version } from "../bridge/site.js";
import { otherVersionIsOpen } from "./protocol.js";
import { holdsSite, keep, readDeployed } from "./service.js";
import { removeOutdated } from "./storage.js";

const NO_ROOM = "The browser has no room to store it, so it won't work offline.";

/** @param {string} reason */
const unavailable = (reason) => /** @type {const} */ ({ state: "unavailable", reason });

/** Resolves to false where the host cannot be asked. */
export const isOutdated = () =>
  readDeployed().then(
    (site) => site.version !== version,
    () => false,
  );

/**
 * Store what is still missing of this version.
 * @param {() => Promise<boolean>} hasStartModel
 * @param {boolean} removed Whether the person took that model off the device.
 * @returns {Promise<import("../inkhorn.js").Offline>}
 */
export async function completeStore(hasStartModel, removed) {
  if (!isSecureContext) return unavailable("It won't work offline, because it is not served over HTTPS.");
  if (!holdsSite()) return unavailable("It won't work offline, because this browser blocks service workers.");
  if (!(await hasStartModel())) {
    return unavailable(removed ? "It won't work offline until its model is downloaded again." : NO_ROOM);
  }
  try {
    const site = await readDeployed();
    if (site.version !== version) return unavailable("Reload to store the new version for offline use.");
    await keep(site);
    if (!(await otherVersionIsOpen(rootUrl, version))) await removeOutdated();
  } catch (error) {
    const full = error instanceof Error && error.name === "QuotaExceededError";
    return unavailable(full ? NO_ROOM : "A download failed, so it won't work offline yet.");
  }
  navigator.storage.persist().catch(() => {});
  return { state: "ready", reason: null };
}
