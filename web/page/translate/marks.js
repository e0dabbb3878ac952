/** The sentences to check: how many there are, a way from one to the next, and the list of the serious ones. */

import { box, button, make, setText } from "../dom.js";
import { count } from "../format.js";

export const LEVEL_NAMES = { ok: "", unsure: "Unsure", doubtful: "Doubtful", kept: "Not translated" };
const MOST_LISTED = 200;

export class Marks {
  #view;
  #onPick;

  /**
   * @param {import("./target-view.js").TargetView} view
   * @param {(index: number) => void} onPick
   */
  constructor(view, onPick) {
    this.#view = view;
    this.#onPick = onPick;
    button("marks-previous").addEventListener("click", () => this.step(-1));
    button("marks-next").addEventListener("click", () => this.step(1));
    view.addEventListener("settle", () => {
      this.#drawCount();
      this.#drawList();
    });
  }

  /** @param {1 | -1} direction */
  step(direction) {
    const { marked, selected } = this.#view;
    const inOrder = direction > 0 ? marked : marked.reverse();
    const isAhead = (/** @type {{index: number}} */ { index }) => (index - (selected ?? NaN)) * direction > 0;
    const next = inOrder.find(isAhead) ?? inOrder[0];
    if (next) this.#onPick(next.index);
  }

  #drawCount() {
    const { marked } = this.#view;
    box("marks").hidden = !marked.length;
    setText(box("marks-count"), `${marked.length.toLocaleString("en")} to check`);
    const key = Object.entries(LEVEL_NAMES).flatMap(([level, name]) => {
      const { length } = marked.filter((segment) => segment.level === level);
      const text = `${length.toLocaleString("en")} ${name.toLowerCase()}`;
      return length ? [make("span", { className: `mark ${level}` }, text)] : [];
    });
    box("marks-key").replaceChildren(...key);
  }

  #drawList() {
    const { omissions, marked } = this.#view;
    const doubts = marked.filter(({ warning }) => warning);
    const items = [
      ...listed(omissions, (omission) => omission),
      ...listed(doubts, ({ index, warning }) =>
        make("button", { onclick: () => this.#onPick(index) }, warning ?? ""),
      ),
    ];
    box("doubts").hidden = !items.length;
    setText(box("doubts-title"), doubts.length ? "Check these first" : "Not translated");
    box("doubts-list").replaceChildren(...items);
  }
}

/**
 * @template T
 * @param {T[]} all
 * @param {(each: T) => Node | string} draw
 */
function listed(all, draw) {
  const items = all.slice(0, MOST_LISTED).map((each) => make("li", {}, draw(each)));
  const more = all.length - items.length;
  return more ? [...items, make("li", {}, `And ${count(more, "other")} like these.`)] : items;
}
