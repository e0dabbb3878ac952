/** One sentence up close: its source, the reasons for its mark, other translations, and their tokens. */

import { run } from "../activity.js";
import { box, button, make, setText } from "../dom.js";
import { count } from "../format.js";
import { drawTokens } from "../tokens.js";
import { LEVEL_NAMES } from "./marks.js";

/** @typedef {{text: string, chosen: boolean, tokens: import("../tokens.js").Token[]}} Alternative */

export class Inspector {
  #panel = box("inspector");
  #view;
  #request;
  #onChoice;

  /**
   * @param {import("./target-view.js").TargetView} view
   * @param {() => Record<string, unknown>} request the models and the job that the view shows
   * @param {(index: number, record: string) => void} onChoice
   */
  constructor(view, request, onChoice) {
    this.#view = view;
    this.#request = request;
    this.#onChoice = onChoice;
    button("inspector-close").addEventListener("click", () => this.#leave());
    this.#panel.addEventListener("keydown", (event) => event.key === "Escape" && this.#leave());
    button("alternatives-find").addEventListener("click", () => {
      this.#panel.focus({ preventScroll: true });
      if (view.selected !== undefined) this.#findAlternatives(view.selected);
    });
    view.addEventListener("settle", () => this.#describe());
  }

  get isOpen() {
    return !this.#panel.hidden;
  }

  /** @param {number} index */
  open(index) {
    this.show(index);
    if (!this.#view.segments[index].corrected) this.#findAlternatives(index);
  }

  /**
   * Without a search for alternatives, which would take over the status line.
   * @param {number} index
   */
  show(index) {
    this.#panel.hidden = false;
    button("inspector-open").ariaExpanded = "true";
    this.#view.select(index);
    this.#describe();
    this.#forgetAlternatives();
    button("alternatives-find").hidden = false;
  }

  /** While the text is translated again, the panel keeps its place and its focus, but offers nothing. */
  wait() {
    this.#disableActions(true);
    button("alternatives-find").hidden = true;
    this.#forgetAlternatives();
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

  #describe() {
    const { segments, selected, marked } = this.#view;
    if (selected === undefined) return;
    const { source, place, level, reasons, corrected, finished } = segments[selected];
    const mark = marked.indexOf(segments[selected]) + 1;
    setText(box("inspector-title"), `Sentence ${selected + 1} of ${segments.length}`);
    setText(box("inspector-place"), place + (mark ? ` · ${mark} of ${marked.length} to check` : ""));
    setText(box("inspector-source"), source);
    button("inspector-previous").disabled = button("inspector-next").disabled = segments.length < 2;
    this.#disableActions(!finished);
    button("inspector-accept").hidden = !mark || corrected;
    button("inspector-uncorrect").hidden = !corrected;
    box("inspector-alternatives").hidden = corrected;
    const verdict = box("inspector-verdict");
    verdict.hidden = !mark && !corrected;
    verdict.className = level;
    const [name, ...why] = mark
      ? [LEVEL_NAMES[level], ...reasons]
      : ["Corrected", "Your translation is kept on this device, for whenever this sentence comes again."];
    verdict.replaceChildren(make("b", {}, `${name}.`), ` ${why.join(" ")}`);
    const isDoubted = mark && level !== "unsure";
    setText(
      box("inspector-choose"),
      isDoubted ? "Choose with care: these may be made up" : "Choose a translation",
    );
  }

  /** @param {boolean} disabled */
  #disableActions(disabled) {
    for (const action of box("inspector-sentence").querySelectorAll("button")) action.disabled = disabled;
  }

  #forgetAlternatives() {
    box("alternatives").replaceChildren();
    this.#showTokens([]);
  }

  /** @param {number} index */
  #findAlternatives(index) {
    button("alternatives-find").hidden = true;
    void run({
      tab: "translate",
      doing: "Looking for alternatives…",
      work: async ({ call }) => {
        /** @type {Alternative[]} */
        const alternatives = await call("page.sentence.alternatives", { ...this.#request(), index });
        this.#list(index, alternatives);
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

  /**
   * @param {number} index
   * @param {Alternative[]} alternatives
   */
  #list(index, alternatives) {
    const words = alternatives.map(({ text }) => text.split(/(\s+)/));
    // Long alternatives differ in a word or two, which are hard to find unaided.
    const stress = (/** @type {string} */ word) =>
      words.every((others) => others.includes(word)) ? word : make("b", {}, word);
    const choices = words.map((own, place) => {
      const onclick = () => this.#choose(index, place, mark);
      return make(
        "button",
        { lang: box("target").lang, dir: box("target").dir, onclick },
        make("span", {}, ...own.map(stress)),
      );
    });
    const mark = (/** @type {number} */ chosen) => {
      choices.forEach((choice, place) => (choice.ariaPressed = String(place === chosen)));
      this.#showTokens(alternatives[chosen]?.tokens ?? []);
    };
    box("alternatives").replaceChildren(...choices.map((choice) => make("li", {}, choice)));
    mark(alternatives.findIndex(({ chosen }) => chosen));
  }

  /**
   * @param {number} index
   * @param {number} place
   * @param {(chosen: number) => void} mark
   */
  #choose(index, place, mark) {
    void run({
      tab: "translate",
      doing: "Replacing the sentence…",
      work: async ({ engine }) => {
        const { job } = this.#request();
        // With no signal: a choice that Python has made must be shown, whichever job comes next.
        const { segment, record } = await engine.call("page.sentence.choose", { job, index, place });
        if (job !== this.#request().job) return "";
        this.#view.update([segment]);
        this.#view.settle();
        if (this.#view.selected === index) mark(place);
        this.#onChoice(index, record);
        return "Sentence replaced.";
      },
    });
  }
}
