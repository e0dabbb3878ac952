/** The token view. */

import { make } from "./dom.js";
import { formatPercent } from "./format.js";

/** @typedef {{id: number, text: string, probability: number}} Token */

/**
 * @param {HTMLElement} list
 * @param {Token[]} tokens
 */
export function drawTokens(list, tokens) {
  const items = tokens.map(({ id, text, probability }) =>
    make(
      "li",
      { className: probability < 0.5 ? "unsure" : "" },
      make("b", {}, text.replaceAll("\n", "↵").replaceAll(" ", "·") || "∅"),
      make("span", {}, `#${id}`),
      make("span", {}, formatPercent(probability)),
    ),
  );
  list.replaceChildren(...items);
}
