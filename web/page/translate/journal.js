/** The sentences that this browser tab has translated. A new engine is told them, and goes on from there. */

import { lifecycle } from "../connection.js";
import { keep, restored } from "../vault.js";

// The number is the format of Python's lines. Only the last page is ever written again.
const NAME = "journal-1:";
const PAGE_LENGTH = 200_000;
const MOST_PAGES = 150;

/** @type {{number: number, lines: string}[]} */
const pages = [];
for (const [name, lines] of restored) {
  if (!name.startsWith(NAME)) continue;
  pages.push({ number: Number(name.slice(NAME.length)), lines: String(lines) });
  restored.delete(name);
}
pages.sort((one, other) => one.number - other.number);

/** @type {Promise<unknown> | undefined} */
let told;
for (const event of ["starting", "reset"]) lifecycle.addEventListener(event, () => (told = undefined));

/** @param {string} lines */
export function addToJournal(lines) {
  let last = pages.at(-1);
  if (!last || last.lines.length > PAGE_LENGTH)
    pages.push((last = { number: (last?.number ?? 0) + 1, lines: "" }));
  last.lines += lines;
  keep(NAME + last.number, last.lines);
  if (pages.length > MOST_PAGES) keep(NAME + pages.shift()?.number, undefined);
}

/** @param {import("../connection.js").Engine} engine */
export function replayJournal(engine) {
  const lines = () => pages.map((page) => page.lines).join("");
  // If this fails, the sentences are only translated again.
  told ??= Promise.resolve(pages.length && engine.call("page.journal.restore", { lines: lines() })).catch(
    () => {},
  );
  return told;
}
