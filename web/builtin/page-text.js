// The text of a live page, as runs of words and inline elements, and the way to put other words in its place.
// Only text nodes and attribute values are written, and the elements stay the page's own, with their listeners.
import { textDirection } from "./text-direction.js";

/**
 * @typedef {import("../engine/messages.js").Piece} Piece
 * @typedef {{read: () => string, write: (pieces: Piece[]) => () => void}} Place `write` gives its own undoing.
 */

// These are never entered. Within a sentence they take the place of a word.
const CODE = "code, kbd, samp, var, tt, math, svg, img, picture";
const UNREAD = `${CODE}, script, style, noscript, template, pre, xmp, textarea, iframe, object, rt, rp`;
// Moving one of these would reload it, or take its focus.
const IMMOVABLE = "script, style, iframe, object, embed, video, audio, canvas, input, select, textarea";
// An icon font shows a picture for a word such as "home".
const REFUSED = '[translate="no" i], .notranslate, [class*="material-icons"], [class*="material-symbols"]';
const EDITABLE = '[contenteditable]:not([contenteditable="false" i])';
const ASKED = '[translate="yes" i], [translate=""]';
const PHRASING =
  "a, abbr, b, bdi, br, button, cite, del, dfn, em, i, ins, label, mark, q, s, small, span, strong, sub, sup, time, u, wbr";
const ATTRIBUTES = ["alt", "title", "placeholder", "aria-label", "aria-description", "label"];
// A server may tell by a named button's label which one was pressed.
const BUTTON = "input:is([type=button i], [type=reset i], [type=submit i]:not([name]))";

/** @param {string | null} text */
const hasLetters = (text) => /\p{L}/u.test(text ?? "");

/** @type {(node: Node) => node is Element} */
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;

/** @type {(node: Node) => node is Text} */
const isText = (node) => node.nodeType === Node.TEXT_NODE;

export class PageText {
  /** @type {Piece[][]} */
  runs = [];
  characters = 0;
  /** @type {Place[]} */
  #places = [];
  /** What each place read at first. @type {string[]} */
  #originals = [];
  /** The nodes that pieces stand for. @type {ChildNode[]} */
  #nodes = [];
  /** Those that say which language their text is in. @type {Element[]} */
  #declaring;
  #language;
  #direction;
  #root;

  /**
   * @param {Element} root
   * @param {string} language Parts that are marked as another one are left alone.
   */
  constructor(root, language) {
    this.#root = root;
    this.#declaring = [root];
    this.#language = language.split("-")[0];
    this.#direction = textDirection(language);
    const above = root.parentElement?.closest(`${REFUSED}, ${ASKED}`);
    if (!root.parentElement?.closest(EDITABLE)) this.#enter(root, !above?.matches(REFUSED));
    if (!this.runs.length) this.#declaring = [];
  }

  /**
   * @param {(Piece[] | null)[]} runs One for each of its own, or null to leave that as it is.
   * @param {string} language
   * @returns `changed` has the runs that the page has changed since they were read. They are left alone.
   */
  replace(runs, language) {
    const indexes = [...this.#places.keys()];
    const changed = new Set(indexes.filter((index) => this.#places[index].read() !== this.#originals[index]));
    const undoings = runs.flatMap((pieces, index) =>
      pieces && !changed.has(index) ? this.#places[index].write(pieces) : [],
    );
    const direction = textDirection(language);
    for (const element of this.#declaring) {
      undoings.push(setAttribute(element, "lang", language));
      if (direction !== this.#direction) undoings.push(setAttribute(element, "dir", direction));
    }
    return {
      changed,
      undo: () =>
        undoings
          .splice(0)
          .reverse()
          .forEach((undo) => undo()),
    };
  }

  /**
   * @param {Element} element
   * @param {boolean} inherited
   */
  #isWanted(element, inherited) {
    const language = element === this.#root ? null : element.getAttribute("lang");
    const isForeign = language && language.toLowerCase().split("-")[0] !== this.#language;
    return !isForeign && !element.matches(REFUSED) && (inherited || element.matches(ASKED));
  }

  /**
   * @param {Element} element
   * @param {boolean} inherited Whether the text around it is translated.
   */
  #enter(element, inherited) {
    const isWanted = this.#isWanted(element, inherited);
    if (isWanted) this.#readAttributes(element);
    if (element.matches(`${UNREAD}, ${EDITABLE}`)) return;
    /** @type {ChildNode[]} */
    let run = [];
    for (const child of element.childNodes) {
      if (isWanted && this.#isInline(child)) run.push(child);
      else {
        this.#readRun(run);
        run = [];
        if (isElement(child)) this.#enter(child, isWanted);
      }
    }
    this.#readRun(run);
  }

  /**
   * @param {Node} node
   * @returns {boolean}
   */
  #isInline(node) {
    if (!isElement(node)) return true;
    if (node.matches(IMMOVABLE)) return false;
    const display = displayOf(node);
    if (this.#isWhole(node)) return display.startsWith("inline") || display === "math";
    const flows = node.localName === "button" ? display.startsWith("inline") : display === "inline";
    return flows && [...node.children].every((child) => this.#isInline(child));
  }

  /** @param {Element} element */
  #isWhole(element) {
    const isKept = element.matches(`${UNREAD}, ${EDITABLE}`) || !this.#isWanted(element, true);
    return isKept || !hasLetters(element.textContent);
  }

  /** @param {ChildNode[]} run Siblings with no block between them. */
  #readRun(run) {
    const worded = run.filter((node) => (isText(node) || isElement(node)) && hasLetters(node.textContent));
    // The links or buttons of a menu share no sentence, and one element is simpler to translate from within.
    const isSentence = worded.some(isText) || worded.filter((node) => !isControl(node)).length > 1;
    if (!isSentence) {
      for (const element of run.filter(isElement)) this.#enter(element, true);
      return;
    }
    const pieces = run.flatMap((node) => this.#pieces(node));
    const parent = /** @type {Element} */ (run[0].parentNode);
    const [first] = run;
    this.#add(
      pieces,
      run.length === 1 && isText(first) ? textPlace(parent, first) : runPlace(parent, run, this.#nodes),
    );
  }

  /**
   * @param {ChildNode} node
   * @returns {Piece[]}
   */
  #pieces(node) {
    if (isText(node)) {
      const { whiteSpace } = getComputedStyle(/** @type {Element} */ (node.parentElement));
      const keepsLines = /^(pre|break-spaces)/.test(whiteSpace);
      return [keepsLines ? node.data : node.data.replace(/[ \t\n\r\f]+/g, " ")];
    }
    const index = this.#nodes.push(node) - 1;
    if (!isElement(node)) return [{ kind: "loose", node: index }];
    if (node.localName === "br") return [{ kind: "break", node: index }];
    if (this.#isWhole(node)) {
      this.#enter(node, true);
      const shown = (node.textContent ?? "").trim();
      const isWord = node.matches(CODE) || node.querySelector(CODE) || (shown && node.localName !== "sup");
      return [{ kind: isWord ? "atom" : "edge", node: index, shown }];
    }
    this.#readAttributes(node);
    const inner = [...node.childNodes].flatMap((child) => this.#pieces(child));
    return [{ kind: "open", node: index }, ...inner, { kind: "close", node: index }];
  }

  /** @param {Element} element */
  #readAttributes(element) {
    if (element.matches("link, style, script")) return; // The title of a style sheet is its name.
    if (element !== this.#root && element.getAttribute("lang")) this.#declaring.push(element);
    for (const name of element.matches(BUTTON) ? ["value", ...ATTRIBUTES] : ATTRIBUTES) {
      const read = () => element.getAttribute(name) ?? "";
      if (hasLetters(read())) {
        this.#add([read()], { read, write: (pieces) => setAttribute(element, name, pieces.join("")) });
      }
    }
  }

  /**
   * @param {Piece[]} pieces
   * @param {Place} place
   */
  #add(pieces, place) {
    this.runs.push(pieces);
    this.#places.push(place);
    this.#originals.push(place.read());
    for (const piece of pieces) this.characters += typeof piece === "string" ? piece.length : 1;
  }
}

/**
 * Its tag decides for an element that has no box of its own, or is not in the page yet.
 * @param {Element} element
 */
function displayOf(element) {
  const { display } = getComputedStyle(element);
  if (display && display !== "contents") return display;
  return element.matches(`${PHRASING}, ${CODE}`) || element.localName.includes("-") ? "inline" : "block";
}

/** @param {Node} node */
const isControl = (node) => isElement(node) && node.matches("a, button, :has(a, button)");

/**
 * @param {Element} element
 * @param {string} name
 * @param {string} value
 */
function setAttribute(element, name, value) {
  const before = element.getAttribute(name);
  element.setAttribute(name, value);
  return () => {
    if (element.getAttribute(name) !== value) return;
    if (before === null) element.removeAttribute(name);
    else element.setAttribute(name, before);
  };
}

/**
 * @param {Text} node
 * @param {string} text
 */
function setText(node, text) {
  const before = node.data;
  node.data = text;
  return () => void (node.data === text && (node.data = before));
}

/**
 * @param {Element} parent
 * @param {Text} node
 * @returns {Place}
 */
const textPlace = (parent, node) => ({
  read: () => (node.parentNode === parent ? node.data : ""),
  write(pieces) {
    // Without a value, a form sends an option's label.
    const option = /** @type {HTMLOptionElement | null | undefined} */ (
      parent.closest("option:not([value])")
    );
    const undoValue = option && setAttribute(option, "value", option.value);
    const undoText = setText(node, pieces.join(""));
    return () => (undoText(), undoValue?.());
  },
});

/**
 * @param {Element} parent
 * @param {ChildNode[]} run
 * @param {ChildNode[]} nodes What pieces stand for.
 * @returns {Place}
 */
const runPlace = (parent, run, nodes) => ({
  read: () => (isRun(parent, run) ? run.map((node) => node.textContent).join("\0") : ""),
  write(pieces) {
    const changes = [...childrenOf(parent, pieces, nodes)].map(([element, children]) => {
      /** @type {(() => void)[]} */
      const undoings = [];
      const before = element === parent ? run : [...element.childNodes];
      // Text nodes are used again, in order, because the page's scripts may hold them.
      const spare = before.filter(isText);
      /** @type {(text: string, node?: Text) => Text} */
      const fill = (text, node = new Text()) => (undoings.push(setText(node, text)), node);
      const after = children.map((child) => (typeof child === "string" ? fill(child, spare.shift()) : child));
      return { element, undoings, before, after: [...after, ...spare.map((node) => fill("", node))] };
    });
    for (const { element, before, after } of changes) swap(element, before, after);
    return () => {
      // The old words go back only with the old order, and so only where the page has moved nothing.
      const intact = changes.filter(({ element, after }) => isRun(element, after));
      const hasTraded = changes.some(({ before, after }) => before.some((node) => !after.includes(node)));
      if (hasTraded && intact.length < changes.length) return;
      for (const { element, undoings, before, after } of intact) {
        for (const undo of undoings) undo();
        swap(element, after, before);
      }
    };
  },
});

/**
 * What the parent, and each element that the pieces open, is to hold.
 * @param {Element} parent
 * @param {Piece[]} pieces
 * @param {ChildNode[]} nodes
 */
function childrenOf(parent, pieces, nodes) {
  /** @type {(string | ChildNode)[][]} */
  const open = [[]];
  const children = new Map([[parent, open[0]]]);
  for (const piece of pieces) {
    if (typeof piece === "string") open[0].push(piece);
    else if (piece.kind === "close") open.shift();
    else {
      open[0].push(nodes[piece.node]);
      if (piece.kind !== "open") continue;
      open.unshift([]);
      children.set(/** @type {Element} */ (nodes[piece.node]), open[0]);
    }
  }
  return children;
}

/**
 * @param {Element} parent
 * @param {ChildNode[]} before
 * @param {ChildNode[]} after
 */
function swap(parent, before, after) {
  if (before.length === after.length && before.every((node, index) => node === after[index])) return;
  const marker = parent.insertBefore(new Text(), before.find((node) => node.parentNode === parent) ?? null);
  for (const node of before) if (node.parentNode === parent) node.remove();
  marker.replaceWith(...after);
}

/**
 * @param {Element} parent
 * @param {ChildNode[]} run
 */
const isRun = (parent, run) =>
  run.every(
    (node, index) => node.parentNode === parent && (!index || node.previousSibling === run[index - 1]),
  );
