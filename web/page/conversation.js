/** The saved conversation, which all browser tabs share. Each change names the exchanges that it touches. */

import { SharedValue } from "./shared-value.js";

/** @typedef {import("./unfinished.js").Unfinished} Unfinished */
/** @typedef {{id: string, question: string, answer: string, unfinished?: Unfinished}} Exchange */
/** @typedef {{role: "user" | "assistant", content: string, id?: string, unfinished?: Unfinished}} Message as saved */

const saved = new SharedValue("chat", /** @type {Message[]} */ ([]));

/** @param {Message[]} messages */
function toExchanges(messages) {
  /** @type {Exchange[]} */
  const exchanges = [];
  messages.forEach(({ role, content, id = `message-${exchanges.length}`, unfinished }) => {
    const last = exchanges.at(-1);
    if (role === "user") exchanges.push({ id, question: content, answer: "", unfinished });
    else if (last && !last.answer) last.answer = content;
    else exchanges.push({ id, question: "", answer: content, unfinished });
  });
  return exchanges;
}

/**
 * @param {Exchange[]} exchanges
 * @returns {Message[]}
 */
export function toMessages(exchanges) {
  return exchanges.flatMap(({ id, question, answer, unfinished }) => [
    { role: "user", content: question, id, unfinished },
    ...(answer ? [{ role: /** @type {const} */ ("assistant"), content: answer }] : []),
  ]);
}

/**
 * `incoming` takes the place of the exchanges named. If those are gone it comes last, and with none named, first.
 * @param {Exchange[]} exchanges
 * @param {string[]} ids
 * @param {Exchange[]} incoming
 */
export function swapped(exchanges, ids, incoming) {
  const kept = exchanges.filter(({ id }) => !ids.includes(id));
  const found = ids.length ? exchanges.findIndex(({ id }) => ids.includes(id)) : 0;
  const missing = incoming.filter(({ id }) => !kept.some((other) => other.id === id));
  return kept.toSpliced(found < 0 ? kept.length : found, 0, ...missing);
}

export const readConversation = () => toExchanges(saved.read());
export const isConversationSaved = () => saved.isSaved;

/** What this tab last knew, to tell what another tab has taken out. */
let known = readConversation();
/** @type {Exchange | undefined} */
let lastPut;

/**
 * @param {string[]} ids
 * @param {Exchange[]} incoming
 * @returns {Exchange[]} those that went
 */
export function swapExchanges(ids, incoming) {
  const removed = readConversation().filter(({ id }) => ids.includes(id));
  const copies = structuredClone(incoming);
  saved.update((messages) => toMessages(swapped(toExchanges(messages), ids, copies)));
  known = readConversation();
  return removed;
}

/** @param {Exchange} exchange takes the place of its earlier self, or comes last */
export function putExchange(exchange) {
  lastPut = { ...exchange };
  swapExchanges([exchange.id], [exchange]);
}

/** @param {(removed: Exchange[], added: Exchange[]) => void} listener called when another tab has changed it */
export function onConversationChange(listener) {
  saved.onChange(() => {
    const before = known;
    known = readConversation();
    // Of two tabs that write in the same moment, one may bring back the other's reply half written.
    const setBack = known.some(({ id, unfinished }) => id === lastPut?.id && unfinished === "writing");
    if (lastPut && lastPut.unfinished !== "writing" && setBack) putExchange(lastPut);
    listener(without(before, known), without(known, before));
  });
}

/**
 * @param {Exchange[]} exchanges
 * @param {Exchange[]} others
 */
export function without(exchanges, others) {
  const ids = new Set(others.map(({ id }) => id));
  return exchanges.filter(({ id }) => !ids.has(id));
}
