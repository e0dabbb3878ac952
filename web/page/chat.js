/** The Chat tab. The page holds the conversation, and sends all of it with each turn. */

import { rest, run } from "./activity.js";
import { ChatLog } from "./chat-log.js";
import { noteChange, startChatUndo } from "./chat-undo.js";
import {
  isConversationSaved,
  onConversationChange,
  putExchange,
  readConversation,
  swapExchanges,
  swapped,
  toMessages,
} from "./conversation.js";
import { box, button, find, onEnter } from "./dom.js";
import { errorMessage } from "./format.js";
import { keepRecord } from "./kept-state.js";
import { loadMarkdown } from "./markdown.js";
import { ModelPicker } from "./models.js";
import { hideNotice, showNotice, showProblem } from "./notices.js";
import { keepField } from "./saved.js";
import { settingsOf } from "./settings.js";
import { currentTab } from "./tabs.js";

/** @typedef {import("./conversation.js").Exchange} Exchange */

/**
 * @typedef {object} Turn a reply that this tab writes
 * @property {Exchange} exchange
 * @property {string[]} replaces the ids of exchanges that stay saved until this one is whole
 */

const SAVE_EVERY_MS = 1000;

const input = find("chat-input", HTMLTextAreaElement);
const picker = new ModelPicker("chat");
const log = new ChatLog({ sendEdit, answerAgain });

/** @type {Turn | undefined} */
let running;
/** @type {Turn | undefined} a replacement that was cut short, and is still on offer */
let spare;

/** @param {Exchange[]} exchanges */
const idsOf = (exchanges) => exchanges.map(({ id }) => id);

/**
 * @param {string} question
 * @returns {Exchange}
 */
const newExchange = (question) => ({ id: Math.random().toString(36).slice(2), question, answer: "" });

/** @param {string} text */
function returnToInput(text) {
  input.value = [text, input.value].filter(Boolean).join("\n\n");
}

function draw(afresh = false) {
  const saved = readConversation();
  for (const [id, text] of log.edits) {
    if (idsOf(saved).includes(id)) continue;
    // Its message is gone, and its box with it.
    log.edits.delete(id);
    returnToInput(text);
  }
  const shown = running
    ? swapped(saved, [running.exchange.id, ...running.replaces], [running.exchange])
    : saved;
  const hadFocus = log.element.contains(document.activeElement);
  log.draw(shown, running?.exchange, afresh);
  if (hadFocus && !log.element.contains(document.activeElement)) input.focus();
  button("chat-clear").disabled = !shown.length;
}

/** @param {Turn} turn */
function replace({ exchange, replaces }) {
  if (log.edits.get(replaces[0]) === exchange.question) log.edits.delete(replaces[0]);
  const removed = swapExchanges(replaces, [exchange]);
  const text = removed.length > 1 ? "The later messages are replaced." : "The earlier reply is replaced.";
  noteChange({ text, removed, added: [exchange.id] });
}

/** @param {Turn | undefined} turn */
function offerSpare(turn) {
  spare = turn?.exchange.answer ? turn : undefined;
  if (!turn || !spare) return hideNotice("chat-spare");
  const use = () => {
    offerSpare(undefined);
    replace(turn);
    draw();
  };
  showNotice("chat-spare", "The chat’s new reply was not finished, so the conversation is as it was.", {
    action: { label: "Use the new reply", run: use },
    onDismiss: () => (spare = undefined),
  });
}

/**
 * What the model is shown: all before this turn, but for a question that another tab has yet to answer.
 * @param {Turn} turn
 */
function messagesFor({ exchange, replaces }) {
  const all = swapped(readConversation(), [exchange.id, ...replaces], [exchange]);
  const earlier = all
    .slice(0, all.indexOf(exchange))
    .filter(({ unfinished, answer }) => answer || unfinished !== "writing");
  return toMessages([...earlier, exchange]).map(({ role, content }) => ({ role, content }));
}

/**
 * @param {Turn} turn
 * @param {boolean} [again] whether a different answer is wanted
 */
function reply(turn, again = false) {
  const { exchange } = turn;
  const replacing = turn.replaces.length > 0;
  let savedAt = performance.now();
  let refused = false;
  let cut = false;
  /** @param {{text: string}} event */
  const write = ({ text }) => {
    if (running !== turn) return;
    exchange.answer += text;
    if (!replacing && isConversationSaved() && performance.now() - savedAt > SAVE_EVERY_MS) {
      putExchange(exchange);
      savedAt = performance.now();
    }
    draw();
  };
  void run({
    tab: "chat",
    doing: "Writing…",
    onStart() {
      running = turn;
      exchange.unfinished = "writing";
      offerSpare(undefined);
      hideNotice("chat-edit");
      if (!replacing) putExchange(exchange);
      draw();
      log.showEnd();
    },
    async work({ call }) {
      const request = {
        model: picker.value,
        messages: messagesFor(turn),
        again,
        settings: settingsOf("chat"),
      };
      const result = await call("page.conversation.reply", request, write).catch((error) => {
        refused = !again && error.name === "InputTooLongError";
        throw error;
      });
      cut = result.cut;
      return [exchange.answer ? "Answered." : "The model wrote no reply.", ...result.notes].join(" ");
    },
    onEnd(outcome) {
      running = undefined;
      if (outcome !== "done") exchange.unfinished = outcome;
      else exchange.unfinished = cut ? "length" : undefined;
      if (replacing && outcome === "done" && exchange.answer) replace(turn);
      else if (replacing) offerSpare(turn);
      else if (refused) {
        // Left in the conversation, it would push all earlier turns out of the model's sight.
        swapExchanges([exchange.id], []);
        returnToInput(exchange.question);
      } else putExchange(exchange);
      if (outcome === "replaced" && currentTab() !== "chat" && !spare) {
        const text = "The chat’s reply was cut short, since the page does one thing at a time.";
        showNotice("chat-cut", text, { tone: "warn" });
      }
      draw();
    },
  });
}

function send() {
  if (!input.value.trim()) return input.focus();
  const exchange = newExchange(input.value);
  input.value = "";
  reply({ exchange, replaces: [] });
}

/**
 * The ids of this exchange and all later ones. A replacement that is being written stands for what it replaces.
 * @param {Exchange} exchange
 */
function idsFrom(exchange) {
  if (exchange === running?.exchange && running.replaces.length) return running.replaces;
  const ids = idsOf(readConversation());
  return ids.includes(exchange.id) ? ids.slice(ids.indexOf(exchange.id)) : [exchange.id];
}

/**
 * @param {Exchange} exchange
 * @param {string} question
 */
function sendEdit(exchange, question) {
  const replaces = idsFrom(exchange);
  log.edits.delete(exchange.id);
  log.edits.set(replaces[0], question); // The box is there again if the reply fails.
  reply({ exchange: newExchange(question), replaces });
}

/** @param {Exchange} exchange */
function answerAgain(exchange) {
  const replaces = idsFrom(exchange);
  if (exchange.answer || replaces[0] !== exchange.id) {
    reply({ exchange: newExchange(exchange.question), replaces }, true);
  } else reply({ exchange: { ...exchange }, replaces: [] }, true);
}

function clear() {
  if (running) rest("chat");
  offerSpare(undefined);
  hideNotice("chat-edit");
  const removed = swapExchanges(idsOf(readConversation()), []);
  noteChange({ text: "The conversation is cleared.", removed, added: [] });
  input.focus();
  draw();
}

/**
 * @param {Exchange[]} removed
 * @param {Exchange[]} added
 */
function followOtherTab(removed, added) {
  // What this tab is writing is saved again when it ends.
  const lost = removed.filter(({ id }) => id !== running?.exchange.id);
  noteChange({
    text: "Another tab removed messages from the conversation.",
    removed: lost,
    added: idsOf(added),
  });
  draw();
}

/**
 * The running turn as it stands if the page goes now.
 * @param {Turn} turn
 * @returns {Turn}
 */
const left = (turn) => ({ ...turn, exchange: { ...turn.exchange, unfinished: "left" } });

export function startChat() {
  keepField(input);
  const before = keepRecord("chat-drafts", () => ({
    edits: [...log.edits],
    spare: running?.replaces.length ? left(running) : spare,
  }));
  log.edits = new Map(before.edits);
  offerSpare(before.spare);
  startChatUndo(() => {
    draw();
    input.focus();
  });
  draw();
  onEnter(input, send);
  box("chat-form").addEventListener("submit", (event) => {
    event.preventDefault();
    send();
  });
  button("chat-clear").addEventListener("click", clear);
  onConversationChange(followOtherTab);
  addEventListener(
    "pagehide",
    () => running && !running.replaces.length && putExchange(left(running).exchange),
  );
}

export function openChat() {
  hideNotice("chat-cut");
  log.showEnd();
  loadMarkdown().then(
    () => draw(true),
    (error) =>
      showProblem(`Replies are shown without formatting, which could not be loaded: ${errorMessage(error)}`),
  );
}
