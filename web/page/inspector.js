/** One sentence up close: its source, other translations to choose from, and their tokens. */

import { run } from "./activity.js";
import { box, button, make, setText } from "./dom.js";
import { count } from "./format.js";
import { drawTokens } from "./tokens.js";

/** @typedef {{text: string, chosen: boolean, tokens: import("./tokens.js").Token[]}} Alternative */

export class Inspector {
  #panel = box("inspector");
  #index = 0;
  #view;
  #request;
  #onChoice;

  /**
   * @param {import("./translation-view.js").TranslationView} view
   * @param {() => Record<string, unknown>} request the model and the job that the view shows
   * @param {(index: number, record: string) => void} onChoice
   */
  constructor(view, request, onChoice) {
    this.#view = view;
    this.#request = request;
    this.#onChoice = onChoice;
    button("inspector-open").addEventListener("click", () => {
      if (this.#panel.hidden) this.open(view.doubts[0]?.index ?? 0);
      else this.close();
    });
    button("inspector-previous").addEventListener("click", () => this.#move(-1));
    button("inspector-next").addEventListener("click", () => this.#move(1));
    button("inspector-close").addEventListener("click", () => this.#leave());
    this.#panel.addEventListener("keydown", (event) => event.key === "Escape" && this.#leave());
  }

  /** @param {number} index */
  open(index) {
    this.#panel.hidden = false;
    button("inspector-open").ariaExpanded = "true";
    this.#panel.focus({ preventScroll: true });
    this.#show(index);
    this.#panel.scrollIntoView({ block: "nearest" });
  }

  close() {
    this.#panel.hidden = true;
    button("inspector-open").ariaExpanded = "false";
    this.#view.select(undefined);
  }

  #leave() {
    this.close();
    button("inspector-open").focus();
  }

  /** @param {number} step */
  #move(step) {
    const total = this.#view.segments.length;
    this.#show((this.#index + step + total) % total);
  }

  /** @param {number} index */
  #show(index) {
    const { segments } = this.#view;
    this.#index = index;
    this.#view.select(index);
    setText(box("inspector-title"), `Sentence ${index + 1} of ${segments.length}`);
    setText(box("inspector-source"), segments[index].source);
    button("inspector-previous").disabled = button("inspector-next").disabled = segments.length < 2;
    this.#showWarning();
    box("alternatives").replaceChildren();
    this.#showTokens([]);
    void run({
      tab: "translate",
      doing: "Looking for alternatives…",
      work: async ({ call }) => {
        /** @type {Alternative[]} */
        const alternatives = await call("page.translation.alternatives", { ...this.#request(), index });
        this.#list(alternatives);
        if (alternatives.some(({ chosen }) => !chosen))
          return `${count(alternatives.length, "translation")} to choose from.`;
        setText(box("inspector-choose"), "The model has no other translation");
        return "No alternatives.";
      },
    });
  }

  /** @param {Alternative["tokens"]} tokens */
  #showTokens(tokens) {
    drawTokens(box("inspector-tokens"), tokens);
    box("inspector-token-view").hidden = !tokens.length;
  }

  #showWarning() {
    const { warning } = this.#view.segments[this.#index];
    box("inspector-choose").textContent = warning
      ? "Choose with care: these may be made up"
      : "Choose a translation";
    box("inspector-warning").hidden = !warning;
    setText(box("inspector-warning"), warning ?? "");
  }

  /** @param {Alternative[]} alternatives */
  #list(alternatives) {
    const words = alternatives.map(({ text }) => text.split(/(\s+)/));
    // Long alternatives differ in a word or two, which are hard to find unaided.
    const stress = (/** @type {string} */ word) =>
      words.every((others) => others.includes(word)) ? word : make("b", {}, word);
    const choices = words.map((own, place) => {
      const onclick = () => this.#choose(place, mark);
      return make("button", { lang: box("target").lang, onclick }, make("span", {}, ...own.map(stress)));
    });
    const mark = (/** @type {number} */ chosen) => {
      choices.forEach((choice, place) => (choice.ariaPressed = String(place === chosen)));
      this.#showTokens(alternatives[chosen]?.tokens ?? []);
    };
    box("alternatives").replaceChildren(...choices.map((choice) => make("li", {}, choice)));
    mark(alternatives.findIndex(({ chosen }) => chosen));
    this.#panel.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {number} place
   * @param {(chosen: number) => void} mark
   */
  #choose(place, mark) {
    void run({
      tab: "translate",
      doing: "Replacing the sentence…",
      work: async ({ call }) => {
        const { job } = this.#request();
        const index = this.#index;
        const { segment, record } = await call("page.translation.choose", { job, index, place });
        this.#view.update([segment]);
        this.#view.settle();
        this.#showWarning();
        mark(place);
        this.#onChoice(index, record);
        return "Sentence replaced.";
      },
    });
  }
}
