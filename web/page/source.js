/** What a tab works on: a typed text, or a file that lies over it. Both outlast a reload, and have an undo. */

import { data } from "../bridge/site.js";
import { refuse } from "./activity.js";
import { followEdit } from "./choices.js";
import { box } from "./dom.js";
import { drawFileCard } from "./file-card.js";
import { count } from "./format.js";
import { keepRecord } from "./kept-state.js";
import { hideNotice, showNotice, UndoSteps } from "./notices.js";
import { keepDraft, saveDrafts } from "./saved.js";
import { receiveFiles } from "./transfer.js";
import { keep, restored } from "./vault.js";

/** @typedef {import("./choices.js").Choice} Choice */

/**
 * @typedef {object} OpenFile
 * @property {string} id
 * @property {string} name
 * @property {number} size
 * @property {string} [encoding] "" if it is unknown or a guess, until the person chooses one
 * @property {Choice[]} choices
 * @property {Blob} [content]
 */

// Two such drafts fit into sessionStorage with room to spare.
const LONGEST_DRAFT = 500_000;

/**
 * @param {string} subject
 * @param {number} found
 * @param {number} limit
 * @param {string} unit
 */
const tooLarge = (subject, found, limit, unit) =>
  `${subject} is too large: it has ${count(found, unit)}, and the limit is ${limit.toLocaleString("en")}. ` +
  "Split it into smaller parts.";

/** @param {ArrayBuffer} bytes which have a NUL if they are a binary file's, or UTF-16 */
const isEncodingGuessed = (bytes) =>
  !new Uint8Array(bytes).includes(0) && new TextDecoder().decode(bytes).includes("\ufffd");

export class Source {
  /** @type {OpenFile | undefined} */
  file;
  #tab;
  #field;
  #onChange;
  #snapshot;
  /** The text that `#typedChoices` count in. */
  #text;
  /** @type {Choice[]} */
  #typedChoices;
  #undos;

  /**
   * @param {string} tab
   * @param {HTMLTextAreaElement} field
   * @param {(cause: "typing" | "file" | "undo", hadFile?: boolean) => void} onChange
   * @param {() => () => void} [snapshot] notes the tab's result, and gives what brings it back
   */
  constructor(tab, field, onChange, snapshot = () => () => {}) {
    this.#tab = tab;
    this.#undos = new UndoSteps(`undo:${tab}`, tab);
    this.#field = field;
    this.#onChange = onChange;
    this.#snapshot = snapshot;
    const draft = keepDraft(field.id, () => (field.value.length > LONGEST_DRAFT ? "" : field.value));
    const { file, choices = [] } = keepRecord(`source:${tab}`, () => ({
      file: this.file && { ...this.file, content: undefined },
      choices: this.#typedChoices,
    }));
    this.#text = draft || String(restored.get(`text:${tab}`) ?? "");
    this.#typedChoices = choices;
    field.value ||= this.#text;
    this.#followTyping();
    if (file) this.#reopen(file);
  }

  /** From here on the tab hears of changes. */
  listen() {
    const field = this.#field;
    // Merely laying out a huge text would freeze the page, so it never gets into the field.
    field.addEventListener("beforeinput", (event) => {
      const length =
        field.value.length - (field.selectionEnd - field.selectionStart) + (event.data?.length ?? 0);
      if (!event.data || length <= data.limits.characters) return;
      event.preventDefault();
      refuse(tooLarge("The text", length, data.limits.characters, "character"));
    });
    field.addEventListener("input", () => {
      this.#followTyping();
      if (this.file) this.#replaceFile(undefined);
      else this.#onChange("typing");
    });
    receiveFiles(this.#tab, (file) => this.#open(file));
  }

  get text() {
    return this.#field.value;
  }

  get choices() {
    return this.file?.choices ?? this.#typedChoices;
  }

  /** @param {Choice | Pick<Choice, "to" | "offset">} choice with no record, it takes back the one at its place */
  choose(choice) {
    const choices = this.choices.filter(({ to, offset }) => to !== choice.to || offset !== choice.offset);
    if ("record" in choice) choices.push(choice);
    if (this.file) this.file.choices = choices;
    else this.#typedChoices = choices;
    saveDrafts();
  }

  /** Closes the file if there is one, which leaves the text below it. */
  clear() {
    if (this.file) this.#replaceFile(undefined);
    else this.#replaceText("", [], "The text was cleared.");
  }

  /**
   * @param {string} text takes the place of what was typed
   * @param {string} message for the undo
   * @param {() => void} onUndo called before the typed text comes back
   */
  retype(text, message, onUndo) {
    this.#replaceText(text, [], message, onUndo);
  }

  /** @param {string} text takes the place of the file and the text, each with an undo */
  setText(text) {
    if (this.file) this.#replaceFile(undefined);
    if (text !== this.text) this.#replaceText(text, [], "The text was replaced.");
  }

  /**
   * Runs a handler on the text or the file.
   * @template T
   * @param {(input: Record<string, unknown>) => Promise<T>} call
   */
  async send(call) {
    const { file, text } = this;
    if (!file && text.length > data.limits.characters)
      throw new Error(tooLarge("The text", text.length, data.limits.characters, "character"));
    if (!file) return call({ text });
    const bytes = await file.content?.arrayBuffer().catch(() => undefined);
    if (!bytes)
      throw new Error(`${file.name} cannot be read. It is a folder, or it has changed since it was opened.`);
    if (isEncodingGuessed(bytes)) this.#offerEncodings(file);
    try {
      return await call({
        name: file.name,
        data: new Uint8Array(bytes),
        encoding: file.encoding || undefined,
      });
    } catch (error) {
      if (error instanceof Error && error.name === "EncodingError") this.#offerEncodings(file);
      throw error;
    }
  }

  /** @param {OpenFile} file */
  #offerEncodings(file) {
    if (file.encoding !== undefined) return;
    file.encoding = "";
    this.#drawCard();
  }

  /**
   * @param {string} message
   * @param {() => void} undo
   */
  offerUndo(message, undo) {
    this.#undos.add(message, undo);
  }

  #followTyping() {
    const { value, selectionEnd } = this.#field;
    if (value === this.#text) return;
    this.#typedChoices = followEdit(this.#typedChoices, this.#text, value, selectionEnd);
    if (value.length > LONGEST_DRAFT) keep(`text:${this.#tab}`, value, { essential: true });
    else if (this.#text.length > LONGEST_DRAFT) keep(`text:${this.#tab}`, undefined, { essential: true });
    this.#text = value;
  }

  /**
   * @param {string} text
   * @param {Choice[]} choices
   * @param {string} message
   * @param {() => void} [onUndo]
   */
  #replaceText(text, choices, message, onUndo) {
    const [oldText, oldChoices] = [this.text, this.#typedChoices];
    // Undoing would in turn lose what has been typed meanwhile.
    if (oldText)
      this.offerUndo(message, () => {
        onUndo?.();
        this.#replaceText(oldText, oldChoices, "The text was replaced.");
      });
    this.#field.value = text;
    this.#followTyping();
    this.#typedChoices = choices;
    this.#onChange(text ? "undo" : "typing");
  }

  /** @param {File} content */
  #open(content) {
    const { name, size } = content;
    if (size > data.limits.fileBytes) return refuse(tooLarge(name, size, data.limits.fileBytes, "byte"));
    /** @type {OpenFile} */
    const file = {
      id: crypto.getRandomValues(new Uint32Array(2)).join("-"),
      name,
      size,
      choices: [],
      content,
    };
    this.#replaceFile(file);
    // A copy is safe from what happens to the file on disk. One that cannot be read is reported by `send`.
    content.arrayBuffer().then(
      (bytes) => (file.content = new Blob([bytes])),
      () => {},
    );
  }

  /** @param {OpenFile} file */
  #reopen(file) {
    const name = `file:${this.#tab}:${file.id}`;
    const content = restored.get(name);
    restored.delete(name);
    if (content instanceof Blob) this.file = { ...file, content };
    else
      showNotice(`lost:${this.#tab}`, `The browser did not keep ${file.name}. Please open it again.`, {
        tone: "warn",
      });
    this.#drawCard();
  }

  /** @param {OpenFile | undefined} file */
  #replaceFile(file) {
    const old = this.file;
    if (old) this.#offerBack(old, file);
    this.#setFile(file);
    this.#onChange("file", Boolean(old));
  }

  /**
   * @param {OpenFile} old
   * @param {OpenFile | undefined} file what takes its place
   */
  #offerBack(old, file) {
    const restoreResult = this.#snapshot();
    this.offerUndo(file ? `${file.name} has replaced ${old.name}.` : `${old.name} was closed.`, () => {
      // Undoing would in turn lose a file that has been opened meanwhile.
      if (this.file && this.file !== file) this.#offerBack(this.file, old);
      this.#setFile(old);
      this.#onChange("undo");
      restoreResult();
    });
  }

  /** @param {OpenFile | undefined} file */
  #setFile(file) {
    hideNotice(`lost:${this.#tab}`);
    if (this.file) keep(`file:${this.#tab}:${this.file.id}`, undefined);
    if (file) keep(`file:${this.#tab}:${file.id}`, file.content, { essential: true });
    this.file = file;
    saveDrafts(); // A page that crashes has no moment of leaving.
    this.#drawCard();
  }

  #drawCard() {
    drawFileCard(box(`${this.#tab}-file-card`), this.file, {
      onClose: () => {
        box(`${this.#tab}-file`).focus();
        this.#replaceFile(undefined);
      },
      onEncoding: (encoding) => {
        if (this.file) this.file.encoding = encoding;
        this.#onChange("file");
      },
    });
  }
}
