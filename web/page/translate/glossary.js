/** The glossary's panel, and the inspector's form that takes a term from the sentence at hand. */

import { getEngine } from "../connection.js";
import { box, find } from "../dom.js";
import { Phrasebook } from "./phrasebook.js";
import { PhrasebookPanel } from "./phrasebook-panel.js";
import { wordAt } from "./sentences.js";
import { TermForm } from "./term-form.js";

/** @typedef {import("./sentences.js").Span} Span */

export class Glossary {
  book = new Phrasebook("glossary");
  #panel;
  #form;
  #quickForm;
  #pair;
  #view;
  #counterparts;

  /**
   * @param {import("./target-view.js").TargetView} view
   * @param {import("./counterparts.js").Counterparts} counterparts
   * @param {() => string} pair the chosen languages
   * @param {() => void} onChange called when the person has changed the glossary here
   */
  constructor(view, counterparts, pair, onChange) {
    this.#view = view;
    this.#counterparts = counterparts;
    this.#pair = pair;
    this.#panel = new PhrasebookPanel(this.book, "term", pair, onChange);
    /** @type {ConstructorParameters<typeof TermForm>[1]} */
    const save = async ([term, translation], replaces) => {
      const languages = pair();
      const entry = await (await getEngine()).call("page.phrasebooks.check_term", { term, translation });
      this.#panel.change(languages, { add: [entry], remove: [replaces] });
      onChange();
    };
    this.#form = new TermForm("glossary-term", save);
    this.#quickForm = new TermForm("inspector-term", save);
    this.#panel.onEdit = (entry) => this.#form.edit(entry);
    find("glossary", HTMLDetailsElement).open ||= this.#form.isTyped;

    const source = box("inspector-source");
    source.addEventListener("click", (event) =>
      this.suggest("source", selectedIn(source) ?? wordAt(source, event)),
    );
  }

  draw() {
    this.#panel.draw();
    for (const form of [this.#form, this.#quickForm]) form.label(this.#pair());
  }

  /**
   * Fills the inspector's form with words of its sentence, and what the model made of them.
   * @param {import("./counterparts.js").Side} side
   * @param {Span | undefined} span
   */
  async suggest(side, span) {
    const index = this.#view.selected;
    this.#quickForm.suggest([]);
    if (index === undefined || !span) return;
    const segment = this.#view.segments[index];
    const found = { ...(await this.#counterparts.find(index, side, span)), [side]: [span] };
    if (segment !== this.#view.segments[this.#view.selected ?? -1]) return;
    const words = (/** @type {typeof side} */ each) =>
      [...new Map(found[each])]
        .sort(([one], [other]) => one - other)
        .map((word) => segment[each].slice(...word).trim())
        .join(" ");
    if (found.source.length) this.#quickForm.suggest([words("source"), words("text")]);
  }
}

/**
 * @param {HTMLElement} sentence
 * @returns {Span | undefined}
 */
function selectedIn(sentence) {
  const selection = getSelection();
  if (!selection || selection.isCollapsed) return undefined;
  const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
  return startContainer === sentence.firstChild && endContainer === startContainer
    ? [startOffset, endOffset]
    : undefined;
}
