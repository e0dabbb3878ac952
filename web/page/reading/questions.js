/** The question box below the summary. Answers last like a draft, and the newest stands first. */

import { data } from "../../bridge/site.js";
import { run } from "../activity.js";
import { box, button, find, make } from "../dom.js";
import { keepRecord } from "../kept-state.js";
import { ModelPicker } from "../models.js";
import { showProblem } from "../notices.js";
import { keepField } from "../saved.js";

/**
 * @typedef {object} Answer
 * @property {string | null} text null if the document does not say
 * @property {import("./places.js").Quote[]} quotes
 * @property {string | null} translation of the quotes, if they are not in English
 * @property {string[]} notes
 */

/** @typedef {Answer & {question: string, of: string}} Exchange with the fingerprint of the document */

/** @param {string} text @param {string} part */
function stress(text, part) {
  const at = text === part ? -1 : text.indexOf(part);
  return at < 0 ? [text] : [text.slice(0, at), make("b", {}, part), text.slice(at + part.length)];
}

export class Questions {
  #input = find("ask-input", HTMLInputElement);
  #list = box("answers");
  #picker = new ModelPicker("ask");
  /** @type {Exchange[]} */
  #exchanges = keepRecord("answers", () => ({ exchanges: this.#exchanges })).exchanges ?? [];
  #source;
  #reader;
  #places;

  /**
   * @param {import("../source.js").Source} source
   * @param {import("./reader.js").Reader} reader
   * @param {import("./places.js").Places} places
   */
  constructor(source, reader, places) {
    this.#source = source;
    this.#reader = reader;
    this.#places = places;
  }

  start() {
    keepField(this.#input);
    box("ask-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#ask();
    });
    button("ask-clear").addEventListener("click", () => this.#clear());
    this.#draw();
  }

  focus() {
    this.#input.focus();
  }

  /** The text or the file has changed. */
  follow() {
    this.#exchanges.forEach(({ of }, index) =>
      this.#list.children[index]?.classList.toggle("stale", of !== this.#reader.fingerprint),
    );
  }

  /** What is quoted from a file goes with it. Gives what brings it back. */
  snapshot() {
    const { fingerprint } = this.#reader;
    const gone = this.#exchanges.filter(({ of }) => of === fingerprint);
    this.#set(this.#exchanges.filter(({ of }) => of !== fingerprint));
    return () => this.#set([...gone, ...this.#exchanges]);
  }

  /** @param {Exchange[]} exchanges */
  #set(exchanges) {
    this.#exchanges = exchanges;
    this.#draw();
  }

  #clear() {
    const gone = this.#exchanges;
    this.#set([]);
    this.focus();
    this.#source.offerUndo("The answers were cleared.", () => this.#set([...this.#exchanges, ...gone]));
  }

  #draw() {
    this.#list.replaceChildren(...this.#exchanges.map((each) => this.#drawExchange(each)));
    this.#list.hidden = button("ask-clear").hidden = !this.#exchanges.length;
    this.follow();
  }

  /** @param {Exchange} exchange */
  #drawExchange({ question, text, quotes, translation, notes, of }) {
    const item = make("li", {}, make("p", { className: "question", dir: "auto" }, question));
    const isWhole = quotes.some((quote) => text?.includes(quote.text));
    const verdict = { yes: "Yes", no: "No" }[text ?? ""];
    const headline = text === null ? "The document does not say." : (verdict ?? text);
    if (isWhole) item.append(make("p", { className: "hint" }, "The document says:"));
    else item.append(make("p", { className: text ? "answer" : "answer none", dir: "auto" }, headline));
    const lines = quotes.map((quote) => {
      const words = verdict ? [quote.text] : stress(quote.text, text ?? "");
      return this.#places.link(make("span", { className: "quote" }, ...words), quote, of);
    });
    if (lines.length) item.append(make("blockquote", { dir: "auto" }, ...lines));
    const remarks = translation ? [`In English, roughly: ${translation}`, ...notes] : notes;
    item.append(...remarks.map((remark) => make("p", { className: "hint" }, remark)));
    return item;
  }

  #ask() {
    const question = this.#input.value.trim();
    if (!question) return this.focus();
    if (this.#reader.isEmpty) return showProblem("Paste a text or open a file first, and then ask about it.");
    void run({
      tab: "summarize",
      doing: "Looking for the answer…",
      work: async ({ call }) => {
        const of = this.#reader.fingerprint;
        const model = this.#picker.value;
        const { language } = await this.#reader.call(call, "describe");
        // Named here, a translator's download shows its progress.
        const models = [...new Set([model, ...(data.routes[language]?.en ?? [])])];
        /** @type {Answer} */
        const answer = await this.#reader.call(call, "ask", { question, models });
        // The question stays in its box until it has an answer.
        if (this.#input.value.trim() === question) this.#input.value = "";
        this.#set([{ ...answer, question, of }, ...this.#exchanges]);
        this.#list.scrollTop = 0;
        return answer.text === null ? "The document does not say." : "Answered.";
      },
    });
  }
}
