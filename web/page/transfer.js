/** Text and files on their way into and out of the page. */

import { data } from "../bridge/site.js";
import { box, find, make } from "./dom.js";
import { showProblem } from "./notices.js";
import { beforeReload } from "./saved.js";
import { showStatus } from "./status.js";
import { currentTab, openTab } from "./tabs.js";
import { flush } from "./vault.js";

/**
 * @param {string} name
 * @param {BlobPart} data
 */
export function saveFile(name, data) {
  // This type keeps the browser from showing the file, or adding to its name.
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {HTMLElement} element
 * @param {string} [text] if it is not all that the element holds
 * @param {string} [caveat] why it must not be taken for a finished result
 */
export async function copyText(element, text = element.textContent ?? "", caveat = "") {
  try {
    await navigator.clipboard.writeText(text);
    showStatus(`Copied. ${caveat}`.trim());
  } catch {
    getSelection()?.selectAllChildren(element);
    showStatus("The browser does not let this page copy. The text is selected, so you can copy it yourself.");
  }
}

/** @type {Map<string, (file: File) => void>} */
const receivers = new Map();

/** The browser's file dialog gives its file to the page that opened it, so no reload may come between. */
let dialog = Promise.withResolvers();
dialog.resolve(true);
beforeReload(() => dialog.promise.then(flush));

/**
 * @param {string} tab
 * @param {(file: File) => void} receive gets each file that is chosen or dropped there
 */
export function receiveFiles(tab, receive) {
  const input = find(`${tab}-file`, HTMLInputElement);
  // A phone's picker has no "All files", so a filter would lock out prose with another suffix.
  if (matchMedia("(pointer: fine)").matches)
    input.accept = data.formats.flatMap((each) => each.suffixes).join();
  document
    .getElementById(`${tab}-file-formats`)
    ?.append(data.formats.map((each) => each.suffixes[0]).join(" "));
  const take = () => {
    const file = input.files?.[0];
    input.value = ""; // or choosing the same file again would do nothing
    if (file) receive(file);
    dialog.resolve(true);
  };
  input.addEventListener("click", () => {
    dialog.resolve(true);
    dialog = Promise.withResolvers();
  });
  for (const type of ["change", "cancel"]) input.addEventListener(type, take);
  // Not every browser reports a cancelled dialog, but whoever uses the page has left it.
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => dialog.resolve(true));
  receivers.set(tab, receive);
  take(); // A file may have been chosen before the scripts arrived.
}

/** A file can be dropped anywhere: left to itself, the browser would leave the page to show it. */
export function acceptDrops() {
  /** @param {DragEvent} event */
  const carriesFiles = (event) => event.dataTransfer?.types.includes("Files");
  const unmark = () => document.querySelector(".dropping")?.classList.remove("dropping");
  const receiver = () => {
    if (!receivers.has(currentTab())) openTab("translate");
    return currentTab();
  };
  addEventListener("dragover", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    box(receiver()).classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || unmark());
  addEventListener("drop", (event) => {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    unmark();
    const files = [...(event.dataTransfer?.files ?? [])];
    if (files.length === 1) receivers.get(receiver())?.(files[0]);
    else showProblem(`Please drop one file at a time, not ${files.length}.`);
  });
}
