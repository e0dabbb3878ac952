/** The Chat tab's messages. Rows change in place, so that a click, a selection or an open Edit box survives. */

import { box, followEnd, make, onEnter, setChildren, setText } from "./dom.js";
import { drawMarkdown } from "./markdown.js";
import { offerUndo } from "./notices.js";
import { copyText } from "./transfer.js";
import { unfinishedNote } from "./unfinished.js";

/** @typedef {import("./conversation.js").Exchange} Exchange */

/**
 * @typedef {object} Actions
 * @property {(exchange: Exchange, question: string) => void} sendEdit
 * @property {(exchange: Exchange) => void} answerAgain
 */

/** @param {string} name */
const speaker = (name) => make("span", { className: "unseen" }, name);

/** @param {Node[]} buttons */
const bar = (...buttons) => make("div", { className: "bar" }, ...buttons);

/** A question and its reply. */
class ExchangeView {
  #exchange;
  #edits;
  #actions;
  #asked = make("div", { className: "message user" });
  #answered = make("div", { className: "message assistant" });
  #reply = make("div", { className: "reply" });
  #note = make("div", { className: "result-note" });
  #editButton = make("button", { onclick: () => this.#edit(this.#exchange.question).focus() }, "Edit");
  #again = make("button", { onclick: () => this.#actions.answerAgain(this.#exchange) });
  #copy = make("button", { onclick: () => copyText(this.#reply, this.#exchange.answer) }, "Copy");
  #questionBar = bar();
  #replyBar = bar();
  #replier = speaker("Model:");
  #question;
  /** @type {string | undefined} */
  #drawn;

  /**
   * @param {Exchange} exchange
   * @param {Map<string, string>} edits
   * @param {Actions} actions
   */
  constructor(exchange, edits, actions) {
    this.#exchange = exchange;
    this.#edits = edits;
    this.#actions = actions;
    this.#question = [speaker("You:"), make("p", { dir: "auto" }, exchange.question), this.#questionBar];
    this.#asked.append(...this.#question);
    const draft = edits.get(exchange.id);
    if (draft !== undefined) this.#edit(draft);
  }

  /**
   * @param {Exchange} exchange
   * @param {{last: boolean, writing: boolean, afresh: boolean}} how
   * @returns {HTMLElement[]} its rows
   */
  draw(exchange, { last, writing, afresh }) {
    const { answer, unfinished } = (this.#exchange = exchange);
    const hasReply = writing || answer !== "";
    if (afresh || answer !== this.#drawn) drawMarkdown(this.#reply, answer);
    this.#drawn = answer;
    this.#answered.classList.toggle("writing", writing);
    this.#answered.classList.toggle("unfinished", !writing && Boolean(unfinished));
    setText(this.#note, writing ? "" : unfinishedNote(unfinished) || (hasReply ? "" : "There is no reply."));
    setText(this.#again, hasReply ? "Regenerate" : "Send again");
    const again = last ? [this.#again] : [];
    const lack = hasReply ? [] : [this.#note];
    setChildren(this.#questionBar, [...lack, this.#editButton, ...(hasReply ? [] : again)]);
    if (!hasReply) return [this.#asked];
    setChildren(this.#replyBar, [this.#copy, ...again]);
    setChildren(this.#answered, [this.#replier, this.#reply, this.#note, this.#replyBar]);
    return [this.#asked, this.#answered];
  }

  /** @param {string} value */
  #edit(value) {
    const { id, question } = this.#exchange;
    const ariaLabel = "Edit your message";
    const field = make("textarea", { className: "boxed", ariaLabel, spellcheck: false, dir: "auto", value });
    const send = () => field.value.trim() && this.#actions.sendEdit(this.#exchange, field.value);
    const cancel = () => {
      this.#edits.delete(id);
      this.#asked.replaceChildren(...this.#question);
      this.#editButton.focus();
      if (field.value === question) return;
      offerUndo("chat-edit", "Your edit is discarded.", () => this.#edit(field.value).focus());
    };
    this.#edits.set(id, value);
    field.addEventListener("input", () => this.#edits.set(id, field.value));
    onEnter(field, send);
    field.addEventListener("keydown", (event) => {
      if (event.key !== "Escape") return;
      event.preventDefault(); // or it would also stop the job
      cancel();
    });
    const buttons = [
      make("button", { onclick: cancel }, "Cancel"),
      make("button", { onclick: send }, "Send from here"),
    ];
    this.#asked.replaceChildren(field, bar(...buttons));
    return field;
  }
}

export class ChatLog {
  element = box("chat-log");
  /** @type {Map<string, string>} the text of each open Edit box, by its exchange's id */
  edits = new Map();
  /** @type {Map<string, ExchangeView>} */
  #views = new Map();
  #actions;

  /** @param {Actions} actions */
  constructor(actions) {
    this.#actions = actions;
  }

  /**
   * @param {Exchange[]} exchanges
   * @param {Exchange | undefined} writing the one whose reply this tab is writing
   * @param {boolean} afresh whether replies that have not changed are drawn too
   */
  draw(exchanges, writing, afresh) {
    const before = this.#views;
    this.#views = new Map();
    this.element.ariaBusy = String(writing !== undefined);
    followEnd(this.element, () => {
      const rows = exchanges.flatMap((exchange, index) => {
        // A message that was saved without an id is known only by its place.
        const key = `${exchange.id} ${exchange.question}`;
        const view = before.get(key) ?? new ExchangeView(exchange, this.edits, this.#actions);
        this.#views.set(key, view);
        const last = index === exchanges.length - 1;
        return view.draw(exchange, { last, writing: exchange === writing, afresh });
      });
      setChildren(this.element, rows);
    });
  }

  showEnd() {
    this.element.scrollTop = this.element.scrollHeight;
  }
}
