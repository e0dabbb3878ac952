/** Going through a translation by pointer, button and key: choosing a sentence, and correcting it. */

import { box, button } from "../dom.js";
import { currentTab } from "../tabs.js";
import { Marks } from "./marks.js";
import { wordAt } from "./sentences.js";

/**
 * @param {object} parts
 * @param {import("./target-view.js").TargetView} parts.view
 * @param {import("./source-view.js").SourceView} parts.sourceView
 * @param {import("./inspector.js").Inspector} parts.inspector
 * @param {import("./sentence-editor.js").SentenceEditor} parts.editor
 * @param {import("./glossary.js").Glossary} parts.glossary
 * @param {(index: number) => void} parts.uncorrect
 */
export function startReview({ view, sourceView, inspector, editor, glossary, uncorrect }) {
  const target = box("target");
  const marks = new Marks(view, pick);

  /** @param {number} index */
  function pick(index) {
    if (button("inspector-open").disabled || !view.segments[index]) return;
    void editor.save();
    inspector.open(index);
    sourceView.reveal(index);
    void glossary.suggest("source", undefined);
    box("inspector-sentence").scrollIntoView({ block: "nearest" });
  }

  /** @param {1 | -1} direction */
  function move(direction) {
    const total = view.segments.length;
    pick(view.selected === undefined ? 0 : (view.selected + direction + total) % total);
  }

  function correct() {
    if (view.selected === undefined) pick(0);
    if (view.selected !== undefined && view.segments[view.selected].finished) editor.open(view.selected);
  }

  target.addEventListener("click", (event) => {
    const index = view.indexAt(event);
    if (index < 0 || !getSelection()?.isCollapsed) return;
    if (index === view.selected) return correct();
    const word = wordAt(view.sentences[index], event);
    pick(index);
    void glossary.suggest("text", word);
  });
  target.addEventListener("dblclick", (event) => view.indexAt(event) === view.selected && correct());
  box("source-prose").addEventListener("click", (event) => {
    const index = sourceView.indexAt(event);
    if (index < 0 || !getSelection()?.isCollapsed) return;
    const word = wordAt(sourceView.sentences[index], event);
    pick(index);
    void glossary.suggest("source", word);
  });
  button("inspector-open").addEventListener("click", () => {
    if (inspector.isOpen) return inspector.close();
    pick(view.marked[0]?.index ?? 0);
    box("inspector").focus();
  });
  button("inspector-previous").addEventListener("click", () => move(-1));
  button("inspector-next").addEventListener("click", () => move(1));
  button("inspector-correct").addEventListener("click", correct);
  for (const [id, act] of Object.entries({
    "inspector-accept": editor.accept.bind(editor),
    "inspector-uncorrect": uncorrect,
  }))
    button(id).addEventListener("click", () => {
      box("inspector").focus({ preventScroll: true }); // The button is about to go.
      if (view.selected !== undefined) act(view.selected);
    });

  target.addEventListener("keydown", (event) => {
    if (event.target !== target || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    const actions = {
      ArrowLeft: () => move(-1),
      ArrowRight: () => move(1),
      Enter: correct,
    };
    if (event.key === "Escape") inspector.close();
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[/** @type {keyof actions} */ (event.key)]();
  });
  addEventListener("keydown", (event) => {
    if (!["F2", "F8"].includes(event.key) || currentTab() !== "translate") return;
    if (document.querySelector("dialog[open]") || button("inspector-open").disabled) return;
    event.preventDefault();
    if (event.key === "F2") return correct();
    marks.step(event.shiftKey ? -1 : 1);
    if (view.marked.length) target.focus({ preventScroll: true });
  });
}
