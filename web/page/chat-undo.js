/** Taking back what removed messages from the conversation, the latest change first. */

import { readConversation, swapExchanges, without } from "./conversation.js";
import { keepRecord } from "./kept-state.js";
import { hideNotice, offerUndo } from "./notices.js";
import { currentTab, onTabChange } from "./tabs.js";

/**
 * @typedef {object} Change
 * @property {string} text what the notice says
 * @property {import("./conversation.js").Exchange[]} removed
 * @property {string[]} added ids
 */

const TOPIC = "chat-undo";

/** @type {Change[]} */
let changes = [];
/** @type {Change | undefined} */
let offered;
let onUndone = () => {};

function undo() {
  const change = changes.pop();
  if (change) swapExchanges(change.added, change.removed);
  drawUndo();
  onUndone();
}

/** Offers the latest change that another tab has not taken back already. */
function drawUndo() {
  const conversation = readConversation();
  changes = changes.filter(({ removed }) => without(removed, conversation).length);
  const latest = currentTab() === "chat" ? changes.at(-1) : undefined;
  if (latest === offered) return;
  offered = latest;
  if (latest) offerUndo(TOPIC, latest.text, undo, () => (changes = []));
  else hideNotice(TOPIC);
}

/** @param {Change} change */
export function noteChange(change) {
  changes.push(change);
  drawUndo();
}

/** @param {() => void} listener called after an undo */
export function startChatUndo(listener) {
  onUndone = listener;
  // What was cleared, and all before it, must leave the device: it can be undone only from memory.
  const sinceClear = () => changes.slice(changes.findLastIndex(({ added }) => !added.length) + 1);
  changes = keepRecord("chat-undo", () => ({ changes: sinceClear() })).changes ?? [];
  onTabChange(drawUndo);
}
