/** CodeMirror, fetched when the Python tab is first opened. */

import { vendorUrl } from "../bridge/site.js";

/**
 * Left to replace coloured text itself, Chromium keeps the colour in an inline style, against the CSP.
 * @param {InputEvent} event
 * @param {import("../bundles/codemirror.js").EditorView} view
 */
function typeOver(event, view) {
  // The editor's own selection may lag behind this one, which only Chromium's shadow roots give.
  const selected = /** @type {Partial<Document>} */ (view.root).getSelection?.();
  if (event.inputType !== "insertText" || event.data === null || selected?.type !== "Range") return false;
  const range = selected.getRangeAt(0);
  const from = view.posAtDOM(range.startContainer, range.startOffset);
  const to = view.posAtDOM(range.endContainer, range.endOffset);
  const insert = view.state.toText(event.data);
  const selection = { anchor: from + insert.length };
  view.dispatch({ changes: { from, to, insert }, selection, userEvent: "input.type", scrollIntoView: true });
  return true;
}

/**
 * @param {HTMLElement} host
 * @param {string} code
 * @param {{onRun: () => void, onChange: (code: string) => void}} listeners
 */
export async function openEditor(host, code, { onRun, onChange }) {
  /** @type {typeof import("../bundles/codemirror.js")} */
  const cm = await import(vendorUrl("codemirror.js"));
  const { tags } = cm;
  const colours = cm.HighlightStyle.define([
    { tag: tags.keyword, color: "var(--violet)" },
    { tag: tags.string, color: "var(--good)" },
    { tag: [tags.number, tags.bool, tags.null], color: "var(--warn)" },
    { tag: tags.comment, color: "var(--muted)" },
    { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--accent)" },
  ]);
  const theme = cm.EditorView.theme({
    "&": { height: "100%", fontSize: "0.875rem" },
    "&.cm-focused": { outline: "1px solid var(--accent)" },
    ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
    ".cm-content": { padding: "1rem 0", caretColor: "var(--ink) !important" },
    ".cm-gutters": { background: "none", border: "none", color: "var(--muted)", padding: "0 0.4rem" },
  });
  const runKey = { key: "Mod-Enter", run: () => (onRun(), true) };
  // In a shadow root CodeMirror adopts its style sheets. Elsewhere it writes <style>, which the CSP forbids.
  const root = host.attachShadow({ mode: "open" });
  const extensions = [
    cm.lineNumbers(),
    cm.history(),
    cm.bracketMatching(),
    cm.indentOnInput(),
    cm.indentUnit.of("    "),
    cm.pythonLanguage,
    cm.syntaxHighlighting(colours),
    cm.keymap.of([runKey, cm.indentWithTab, ...cm.defaultKeymap, ...cm.historyKeymap]),
    cm.EditorView.lineWrapping,
    cm.EditorView.domEventHandlers({ beforeinput: typeOver }),
    cm.EditorView.contentAttributes.of({ "aria-label": "Python code", tabindex: "0" }),
    cm.EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
    theme,
  ];
  const view = new cm.EditorView({ doc: code, root, parent: root, extensions });
  /** @type {Map<string, typeof view.state>} */
  const states = new Map();
  return {
    /**
     * Each program has its own history, or Ctrl+Z would bring one's text into another.
     * @param {string} doc
     */
    open(doc) {
      states.set(view.state.doc.toString(), view.state);
      view.setState(states.get(doc) ?? cm.EditorState.create({ doc, extensions }));
    },
  };
}
