/** The folded settings panel. Python describes the form, and reads what is filled in. */

import { afterClick } from "./clicks.js";
import { lifecycle, liveEngine } from "./connection.js";
import { box, button, find, make, setChildren, setText } from "./dom.js";
import { errorMessage } from "./format.js";
import { offerUndo } from "./notices.js";
import { SharedValue } from "./shared-value.js";
import { currentTab, onTabChange } from "./tabs.js";

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} help
 * @property {string} placeholder
 * @property {[string, string][]} choices value and label; none for free text
 * @property {boolean} numeric
 * @property {boolean} basic
 */

/** @typedef {{values: Record<string, string>, summary: string}} Settings */

const panel = find("settings", HTMLDetailsElement);
/** Each of the page's tabs has its own, and all browser tabs share them. */
const saved = new SharedValue("settings", /** @type {Record<string, Settings>} */ ({}));
/** @type {Map<string, () => void>} */
const listeners = new Map();
/** @type {{tab: string, rows: {field: Field, control: HTMLInputElement | HTMLSelectElement, row: HTMLElement}[]}} */
let form = { tab: "", rows: [] };

/** @param {string} tab */
export const settingsOf = (tab) => ({ ...saved.read()[tab]?.values });

/**
 * @param {string} tab
 * @param {() => void} listener
 */
export function onSettingsChange(tab, listener) {
  listeners.set(tab, listener);
}

/**
 * What the folded panel says: the values that differ from the defaults.
 * @param {Record<string, string>} values
 */
function summarise(values) {
  return form.rows
    .map(({ field }) => field)
    .filter(({ name }) => values[name])
    .map(({ name, label, choices }) => `${label}: ${new Map(choices).get(values[name]) ?? values[name]}`)
    .join(" · ");
}

/**
 * @param {string} tab
 * @param {Record<string, string>} values
 * @param {string} [summary]
 */
function store(tab, values, summary = summarise(values)) {
  saved.update((byTab) => ({ ...byTab, [tab]: { values, summary } }));
  drawValues();
}

function drawValues() {
  const values = settingsOf(form.tab);
  for (const { field, control } of form.rows) {
    const value = values[field.name] ?? "";
    if (control.value !== value) control.value = value;
  }
  setText(box("settings-summary"), saved.read()[currentTab()]?.summary ?? "");
}

/**
 * @param {string} tab
 * @param {Field} field
 */
function makeRow(tab, field) {
  const { name, label, help, placeholder, choices, numeric } = field;
  const id = `setting-${name}`;
  const control = choices.length
    ? make("select", { id }, ...choices.map(([value, text]) => make("option", { value }, text)))
    : make("input", {
        id,
        type: "text",
        placeholder,
        inputMode: numeric ? "decimal" : "text",
        spellcheck: false,
      });
  control.setAttribute("aria-describedby", `${id}-help`);
  // Each keystroke is saved, but work starts again only for a finished value.
  const save = () => store(tab, { ...settingsOf(tab), [name]: control.value });
  control.addEventListener("input", save);
  control.addEventListener("change", () => {
    save();
    afterClick(() => listeners.get(tab)?.());
    if (name === "strategy") void drawForm();
  });
  const hint = make("p", { id: `${id}-help`, className: "hint" }, help);
  const row = make("div", { className: "field" }, make("label", { htmlFor: id }, label), control, hint);
  return { field, control, row };
}

/** @param {string} text shown in place of the fields */
function withholdForm(text) {
  form = { tab: "", rows: [] };
  box("settings-fields").replaceChildren(make("p", { className: "hint" }, text));
  box("settings-more").hidden = true;
}

/**
 * Rows that are there already stay, with their focus and any click that has begun.
 * @param {string} tab
 * @param {Field[]} fields
 */
function drawFields(tab, fields) {
  const present = new Map(form.rows.map((row) => [JSON.stringify(row.field), row]));
  form = { tab, rows: fields.map((field) => present.get(JSON.stringify(field)) ?? makeRow(tab, field)) };
  const rows = (/** @type {boolean} */ basic) =>
    form.rows.filter(({ field }) => field.basic === basic).map(({ row }) => row);
  setChildren(box("settings-fields"), rows(true));
  setChildren(box("settings-more-fields"), rows(false));
  box("settings-more").hidden = false;
  const { values = {}, summary = "" } = saved.read()[tab] ?? {};
  // Another strategy has other fields.
  if (summary !== summarise(values)) store(tab, values);
  else drawValues();
}

async function drawForm() {
  const tab = currentTab();
  const { strategy = "" } = settingsOf(tab);
  if (form.tab !== tab) withholdForm("The settings appear when Inkhorn has loaded.");
  drawValues();
  if (!panel.open || panel.hidden) return;
  const isWanted = () => tab === currentTab() && strategy === (settingsOf(tab).strategy ?? "");
  try {
    const engine = await liveEngine();
    if (!engine) throw new Error("The settings appear when Inkhorn has started again.");
    const fields = /** @type {Field[]} */ (
      await engine.call("page.settings.describe", { task: tab, strategy })
    );
    afterClick(() => isWanted() && drawFields(tab, fields));
  } catch (error) {
    if (isWanted()) withholdForm(errorMessage(error));
  }
}

function reset() {
  const tab = currentTab();
  const { values = {}, summary = "" } = saved.read()[tab] ?? {};
  if (!Object.values(values).some(Boolean)) return;
  /** @param {Settings} settings */
  const apply = (settings) => {
    store(tab, settings.values, settings.summary);
    showFormerRequiredWords();
    listeners.get(tab)?.();
    void drawForm();
  };
  apply({ values: {}, summary: "" });
  offerUndo("settings", "The settings are reset.", () =>
    apply({ values: { ...values, ...settingsOf(tab) }, summary }),
  );
}

/** Translations once took Required words. Those that were saved are still shown, but not as a setting. */
function showFormerRequiredWords() {
  const { values = {}, summary = "" } = saved.read().translate ?? {};
  const words = values.force_words?.trim() ?? "";
  box("required-words").hidden = !words;
  setText(box("required-words-list"), words);
  const current = summary
    .split(" · ")
    .filter((part) => !part.startsWith("Required words: "))
    .map((part) => part.replace("Constrained beam search", "Beam search"))
    .join(" · ");
  if (values.strategy === "constrained") store("translate", { ...values, strategy: "beam" }, current);
  else if (current !== summary) store("translate", values, current);
}

function forgetRequiredWords() {
  /** @param {string} words */
  const keep = (words) => {
    store("translate", { ...settingsOf("translate"), force_words: words }, saved.read().translate?.summary);
    showFormerRequiredWords();
  };
  const { force_words: words } = settingsOf("translate");
  keep("");
  box("source").focus();
  offerUndo("settings", "The required words are forgotten.", () => keep(words));
}

export function startSettings() {
  showFormerRequiredWords();
  saved.onChange(showFormerRequiredWords);
  button("required-words-forget").addEventListener("click", forgetRequiredWords);
  panel.addEventListener("toggle", drawForm);
  lifecycle.addEventListener("started", drawForm);
  // Work that is running or done here is left alone: the new values count from the next request.
  saved.onChange(drawForm);
  button("settings-reset").addEventListener("click", reset);
  onTabChange((tab) => {
    panel.hidden = box("timeline").hidden = tab === "python";
    void drawForm();
  });
}
