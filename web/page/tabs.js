/** The tab strip. The address's fragment names the open tab, and nothing else. */

import { box } from "./dom.js";

const NAMES = ["translate", "summarize", "chat", "prompt", "python"];

/** @type {((name: string) => void)[]} */
const listeners = [];
let current = NAMES[0];

export const currentTab = () => current;

/** @param {(name: string) => void} listener */
export function onTabChange(listener) {
  listeners.push(listener);
}

/** @param {string} name */
function show(name) {
  current = name;
  for (const other of NAMES) {
    const tab = box(`${other}-tab`);
    tab.setAttribute("aria-selected", String(other === name));
    tab.tabIndex = other === name ? 0 : -1;
    box(other).hidden = other !== name;
  }
  for (const listener of listeners) listener(name);
}

/** @param {string} name */
export function openTab(name) {
  // The slash keeps the browser from scrolling to the panel of that id.
  history.replaceState(null, "", name === NAMES[0] ? location.pathname + location.search : `#/${name}`);
  show(name);
}

function followAddress() {
  show(NAMES.find((name) => location.hash === `#/${name}`) ?? NAMES[0]);
}

export function startTabs() {
  NAMES.forEach((name, index) => {
    const tab = box(`${name}-tab`);
    tab.addEventListener("click", () => openTab(name));
    tab.addEventListener("keydown", (event) => {
      const place = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
      if (place === undefined) return;
      event.preventDefault();
      const next = NAMES[(place + NAMES.length) % NAMES.length];
      openTab(next);
      box(`${next}-tab`).focus();
    });
  });
  addEventListener("hashchange", followAddress);
  followAddress();
}
