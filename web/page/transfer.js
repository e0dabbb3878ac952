/** Text and files on their way into and out of the page. */

import { data } from "../bridge/site.js";
import { box, find, icon, make } from "./dom.js";
import { formatSize } from "./format.js";
import { showProblem } from "./notices.js";
import { showStatus } from "./status.js";
import { currentTab, openTab } from "./tabs.js";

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
 */
export async function copyText(element, text = element.textContent ?? "") {
  try {
    await navigator.clipboard.writeText(text);
    showStatus("Copied.");
  } catch {
    getSelection()?.selectAllChildren(element);
    showStatus("The browser does not let this page copy. The text is selected, so you can copy it yourself.");
  }
}

/**
 * A file as a handler takes it. Python says how much it reads, so that a huge file is refused unread.
 * @param {import("./activity.js").Task} task
 * @param {File} file
 */
export async function readFile(task, file) {
  await task.call("page.files.admit", { name: file.name, size: file.size });
  try {
    return { name: file.name, data: new Uint8Array(await file.arrayBuffer()) };
  } catch {
    throw new Error(`${file.name} cannot be read. It is a folder, or it has changed since it was opened.`);
  }
}

/** @type {Map<string, FileSlot>} */
const slots = new Map();

/** The file that a tab is working on, chosen or dropped. */
export class FileSlot {
  /** @type {File | undefined} */
  file;
  #card;
  #input;
  #onChange;

  /**
   * @param {string} tab
   * @param {() => void} onChange
   */
  constructor(tab, onChange) {
    this.#card = box(`${tab}-file-card`);
    this.#input = find(`${tab}-file`, HTMLInputElement);
    this.#onChange = onChange;
    // A phone's picker has no "All files", so a filter would lock out prose with another suffix.
    if (matchMedia("(pointer: fine)").matches)
      this.#input.accept = data.formats.flatMap((each) => each.suffixes).join();
    document
      .getElementById(`${tab}-file-formats`)
      ?.append(data.formats.map((each) => each.suffixes[0]).join(" "));
    this.#input.addEventListener("change", () => {
      const file = this.#input.files?.[0];
      this.#input.value = ""; // or choosing the same file again would do nothing
      if (file) this.open(file);
    });
    slots.set(tab, this);
  }

  /** @param {File} file */
  open(file) {
    const close = () => {
      this.forget();
      this.#input.focus();
      this.#onChange();
    };
    const hint = `${formatSize(file.size)} · Typing below closes the file`;
    this.file = file;
    this.#card.replaceChildren(
      icon("file"),
      make("div", {}, make("p", {}, file.name), make("p", { className: "hint" }, hint)),
      make("button", { className: "push", ariaLabel: "Close the file", onclick: close }, icon("close")),
    );
    this.#card.hidden = false;
    this.#onChange();
  }

  forget() {
    this.file = undefined;
    this.#card.hidden = true;
  }
}

/** A file can be dropped anywhere: left to itself, the browser would leave the page to show it. */
export function acceptDrops() {
  /** @param {DragEvent} event */
  const carriesFiles = (event) => event.dataTransfer?.types.includes("Files");
  const unmark = () => document.querySelector(".dropping")?.classList.remove("dropping");
  const receiver = () => {
    if (!slots.has(currentTab())) openTab("translate");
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
    if (files.length === 1) slots.get(receiver())?.open(files[0]);
    else showProblem(`Please drop one file at a time, not ${files.length}.`);
  });
}
