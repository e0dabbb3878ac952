// The messages of a LanguageModel's session. When they do not fit, the oldest turns go.
import { sum } from "../bridge/files.js";
import { quotaError } from "./errors.js";

/** @typedef {{messages: import("../engine/messages.js").Message[], usage: number, stays?: boolean}} Turn */

/**
 * @param {import("../engine/messages.js").Measured} prompt
 * @returns {Turn[]} Its system message, which stays for good, and the rest.
 */
export function turnsOf({ messages, usages }) {
  const first = messages[0]?.role === "system" ? 1 : 0;
  return [
    { messages: messages.slice(0, first), usage: sum(usages.slice(0, first)), stays: true },
    { messages: messages.slice(first), usage: sum(usages.slice(first)) },
  ];
}

export class ContextWindow {
  #turns;

  /**
   * @param {number} size In tokens.
   * @param {Turn[]} turns
   */
  constructor(size, turns = []) {
    this.size = size;
    this.#turns = turns;
  }

  get usage() {
    return sum(this.#turns.map((turn) => turn.usage));
  }

  get messages() {
    return this.#turns.flatMap((turn) => turn.messages);
  }

  copy() {
    return new ContextWindow(this.size, [...this.#turns]);
  }

  /**
   * Nothing goes if it would not be enough.
   * @param {number} needed
   * @returns Whether any turn had to go.
   */
  makeRoom(needed) {
    const staying = sum(this.#turns.map((turn) => (turn.stays ? turn.usage : 0)));
    let usage = this.usage;
    if (staying + needed > this.size) throw quotaError(usage + needed, this.size, "tokens");
    const overflows = usage + needed > this.size;
    this.#turns = this.#turns.filter((turn) => {
      if (turn.stays || usage + needed <= this.size) return true;
      usage -= turn.usage;
      return false;
    });
    return overflows;
  }

  /**
   * @param {Turn[]} turns
   * @returns Whether any turn had to go, as after a long response.
   */
  add(turns) {
    this.#turns.push(...turns.filter((turn) => turn.messages.length));
    return this.makeRoom(0);
  }
}
