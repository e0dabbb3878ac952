// The page's side of the service worker.
import { rootUrl, siteUrl } from "../bridge/site.js";
import { SITE_FILE, toError } from "./protocol.js";

const SCRIPT = siteUrl("service-worker.js");
const RELOADED = `inkhorn-reloaded ${rootUrl}`;
const CONTROL_MS = 10_000;
const NUDGE_MS = 2000;

/** Whether this page's requests go through the site's service worker. */
export function holdsSite() {
  try {
    return navigator.serviceWorker.controller?.scriptURL === SCRIPT;
  } catch {
    return false;
  }
}

/**
 * Put the page under the service worker if the browser allows one, and reload if that brings threads.
 * @param {() => boolean | Promise<boolean>} mayReload
 */
export async function enlist(mayReload) {
  if (!holdsSite()) {
    await Promise.race([register(), new Promise((resolve) => setTimeout(resolve, CONTROL_MS))]).catch(
      () => {},
    );
  }
  if (holdsSite() && shouldReload() && (await mayReload())) {
    location.reload();
    await new Promise(() => {});
  }
}

async function register() {
  const { serviceWorker } = navigator;
  const controlled = new Promise((resolve) => serviceWorker.addEventListener("controllerchange", resolve));
  const registration = await serviceWorker.register(SCRIPT);
  // After a forced reload the service worker is there, but does not control the page.
  registration.active?.postMessage({});
  await controlled;
}

/** At most once in a row, or a browser that never isolates would reload for ever. */
function shouldReload() {
  try {
    if (crossOriginIsolated) sessionStorage.removeItem(RELOADED);
    if (crossOriginIsolated || sessionStorage.getItem(RELOADED) || window !== window.top) return false;
    sessionStorage.setItem(RELOADED, "yes");
    return true;
  } catch {
    return false;
  }
}

/**
 * Firefox ends a service worker that has had no new event for a minute, even in the middle of a download.
 * @returns {() => void} Lets it sleep again.
 */
export function keepAwake() {
  const nudge = () => holdsSite() && navigator.serviceWorker.controller?.postMessage({});
  const timer = setInterval(nudge, NUDGE_MS);
  return () => clearInterval(timer);
}

/** @returns {Promise<import("./protocol.js").SiteFile>} */
export async function readDeployed() {
  return (await fetch(siteUrl(SITE_FILE), { cache: "no-cache" })).json();
}

/**
 * Have the service worker store all of a version.
 * @param {import("./protocol.js").SiteFile} site
 */
export async function keep(site) {
  const { port1, port2 } = new MessageChannel();
  navigator.serviceWorker.controller?.postMessage({ keep: site }, [port2]);
  const letSleep = keepAwake();
  const { data: failure } = await new Promise((resolve) => (port1.onmessage = resolve));
  letSleep();
  port1.close();
  if (failure) throw toError(failure);
}
