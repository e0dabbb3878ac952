/** Correcting a sentence where it stands. As in a spreadsheet, Enter or going elsewhere saves, and Escape cancels. */

import { afterClick } from "../clicks.js";
import { box, button, setText } from "../dom.js";
import { errorMessage } from "../format.js";
import { keepRecord } from "../kept-state.js";
import { hideNotice, offerUndo } from "../notices.js";
import { saveDrafts } from "../saved.js";
import { rangeOf, reveal } from "./sentences.js";

/** @typedef {{to: string, source: string, index: number, text: string}} Edit */

export class SentenceEditor {
  /** @type {Edit | undefined} From its first change until it is saved, even while its sentence is not shown. */
  #unsaved = keepRecord("sentence-edit", () => ({ edit: this.#unsaved })).edit;
  /** @type {number | undefined} the sentence that is being edited */
  #index;
  #saving = Promise.resolve();
  #target = box("target");
  #bar = box("edit-bar");
  #view;
  #correct;

  /**
   * @param {import("./target-view.js").TargetView} view
   * @param {(index: number, text: string) => Promise<void>} correct
   */
  constructor(view, correct) {
    this.#view = view;
    this.#correct = correct;
    this.#target.addEventListener("input", () => this.#note());
    this.#target.addEventListener("keydown", (event) => {
      if (!this.isOpen || event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      this.#finish(event.key === "Enter");
    });
    button("edit-save").addEventListener("click", () => this.#finish(true));
    button("edit-cancel").addEventListener("click", () => this.#finish(false));
    for (const type of ["focusin", "click"]) addEventListener(type, (event) => this.#saveIfLeft(event));
    view.addEventListener("layout", () => this.#close());
  }

  get isOpen() {
    return this.#index !== undefined;
  }

  /**
   * @param {number} index
   * @param {string} [text]
   * @param {boolean} [takesFocus]
   */
  open(index, text = this.#view.segments[index].text, takesFocus = true) {
    const span = this.#view.sentences[index];
    if (index === this.#index) return span.focus();
    void this.save();
    hideNotice("undo:edit");
    this.#index = index;
    this.#bar.hidden = false;
    setText(box("edit-problem"), "");
    setText(span, text);
    Object.assign(span, { contentEditable: "plaintext-only", spellcheck: false, enterKeyHint: "done" });
    Object.assign(span, { role: "textbox", ariaLabel: "Your correction" });
    span.setAttribute("aria-describedby", "edit-hint");
    this.#note();
    if (!takesFocus) return;
    // After a click, the caret is in the sentence already.
    const selection = getSelection();
    const clicked = selection?.rangeCount ? selection.getRangeAt(0).cloneRange() : undefined;
    span.focus({ preventScroll: true });
    const isInside = clicked?.commonAncestorContainer === span.firstChild;
    const range = clicked && isInside ? clicked : rangeOf(span, [text.length, text.length]);
    if (text)
      selection?.setBaseAndExtent(
        range.startContainer,
        range.startOffset,
        range.endContainer,
        range.endOffset,
      );
    this.#bar.scrollIntoView({ block: "nearest" });
    reveal(this.#target, span);
    span.scrollIntoView({ block: "nearest" });
  }

  /** Opens an edit that a reload or an error has kept from being saved, if its sentence is shown. */
  resume() {
    const edit = this.#unsaved;
    if (!edit || this.isOpen || edit.to !== this.#target.lang) return;
    const { segments } = this.#view;
    const segment = [segments[edit.index], ...segments].find((each) => each?.source === edit.source);
    const isTyping = document.activeElement?.matches("textarea, input");
    if (segment?.finished) this.open(segment.index, edit.text, !isTyping);
  }

  /**
   * Saves a sentence as it stands now.
   * @param {number} index
   */
  accept(index) {
    if (!this.isOpen) this.open(index, undefined, false);
    const { source, text } = this.#view.segments[index];
    this.#unsaved ??= { to: this.#target.lang, source, index, text };
    void this.save();
  }

  /** Resolves, never with an error, when no correction is on its way any more. */
  save() {
    const [index, edit] = [this.#index, this.#unsaved];
    if (index === undefined) return this.#saving;
    const span = this.#view.sentences[index];
    this.#close();
    if (!edit) return this.#saving;
    setText(span, edit.text);
    return (this.#saving = this.#correct(index, edit.text).then(
      () => {
        if (this.#unsaved === edit) this.#unsaved = undefined;
        saveDrafts();
      },
      (error) => {
        void this.save();
        this.#unsaved = edit;
        this.resume();
        setText(box("edit-problem"), errorMessage(error));
      },
    ));
  }

  #note() {
    if (this.#index === undefined) return;
    const { source, index, text: shown } = this.#view.segments[this.#index];
    const text = this.#view.sentences[index].textContent ?? "";
    this.#unsaved = text === shown ? undefined : { to: this.#target.lang, source, index, text };
  }

  /** @param {boolean} keeps */
  #finish(keeps) {
    const edit = this.#unsaved;
    if (keeps) void this.save();
    else {
      this.#unsaved = undefined;
      this.#close();
    }
    this.#target.focus({ preventScroll: true });
    if (keeps || !edit) return;
    offerUndo("undo:edit", "Your edit was discarded.", () => {
      this.#unsaved = edit;
      this.resume();
    });
  }

  /** @param {Event} event */
  #saveIfLeft(event) {
    const index = this.#index;
    if (index === undefined) return;
    // Update is among the notices, and keeps the edit open. The inspector has the source to look at.
    const nearby = [this.#bar, box("notices"), box("inspector-sentence"), this.#view.sentences[index]];
    if (nearby.some((each) => event.composedPath().includes(each))) return;
    afterClick(() => index === this.#index && this.save());
  }

  #close() {
    const index = this.#index;
    if (index === undefined) return;
    this.#index = undefined;
    this.#bar.hidden = true;
    const span = this.#view.sentences[index];
    if (!span) return;
    for (const name of ["contenteditable", "role", "aria-label", "aria-describedby"])
      span.removeAttribute(name);
    span.replaceChildren(this.#view.segments[index].text);
  }
}
