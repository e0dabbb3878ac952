/** A chat model gets questions about a long text wrong, so Chat offers to take the text to the question box. */

import { site } from "../../engine/connect.js";
import { find } from "../dom.js";
import { hideNotice, showNotice } from "../notices.js";
import { onTabChange, openTab } from "../tabs.js";

const LONG = 600; // characters

/** @param {(text: string) => void} take */
export function offerQuestionsInChat(take) {
  if (!site.defaults.ask) return;
  const input = find("chat-input", HTMLTextAreaElement);
  const hide = () => hideNotice("chat-long");
  let before = 0;
  input.addEventListener("beforeinput", () => (before = input.value.length));
  input.addEventListener("input", () => {
    const text = input.value;
    if (text.length < LONG) return hide();
    if (text.length - before < LONG / 2) return; // typed, not pasted
    const run = () => {
      openTab("summarize");
      take(input.value.length < LONG ? text : input.value);
    };
    const advice =
      "Chat often answers wrongly about a long text. The Summarise tab answers questions in the text’s own " +
      "words, and shows where they stand.";
    showNotice("chat-long", advice, { action: { label: "Ask about this text", run } });
  });
  onTabChange(hide);
}
