/** The folded settings panel. Python describes the form, and reads what is filled in. */

import { lifecycle, liveEngine } from "./connection.js";
import { box, button, find, make, setText } from "./dom.js";
import { errorMessage } from "./format.js";
import { Saved } from "./saved.js";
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
/** Each tab has its own. */
const saved = new Saved("localStorage", "settings", /** @type {Record<string, Settings>} */ ({}));
const byTab = saved.read();
/** @type {Map<string, () => void>} */
const listeners = new Map();
/** @type {Field[]} */
let fields = [];

/** @param {string} tab */
export const settingsOf = (tab) => ({ ...byTab[tab]?.values });

/**
 * @param {string} tab
 * @param {() => void} listener
 */
export function onSettingsChange(tab, listener) {
  listeners.set(tab, listener);
}

/**
 * @param {string} tab
 * @param {Record<string, string>} values
 */
function change(tab, values) {
  byTab[tab] = { values, summary: "" };
  listeners.get(tab)?.();
  summarise(tab);
}

/**
 * Says on the folded panel what differs from the defaults.
 * @param {string} tab
 */
function summarise(tab) {
  const values = settingsOf(tab);
  const parts = fields
    .filter(({ name }) => values[name])
    .map(({ name, label, choices }) => `${label}: ${new Map(choices).get(values[name]) ?? values[name]}`);
  byTab[tab] = { values, summary: parts.join(" · ") };
  saved.write(byTab);
  setText(box("settings-summary"), byTab[tab].summary);
}

/**
 * @param {string} tab
 * @param {Field} field
 */
function drawField(tab, { name, label, help, placeholder, choices, numeric }) {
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
  control.value = settingsOf(tab)[name] ?? "";
  control.setAttribute("aria-describedby", `${id}-help`);
  control.addEventListener("change", () => {
    change(tab, { ...settingsOf(tab), [name]: control.value });
    if (name === "strategy") void drawForm();
  });
  const hint = make("p", { id: `${id}-help`, className: "hint" }, help);
  return make("div", { className: "field" }, make("label", { htmlFor: id }, label), control, hint);
}

async function drawForm() {
  const tab = currentTab();
  const { strategy = "" } = settingsOf(tab);
  if (!panel.open || panel.hidden) return;
  try {
    const engine = await liveEngine();
    if (!engine) throw new Error("The settings appear when Inkhorn has started again.");
    const described = await engine.call("page.settings.describe", { task: tab, strategy });
    if (tab !== currentTab() || strategy !== (settingsOf(tab).strategy ?? "")) return;
    fields = /** @type {Field[]} */ (described);
  } catch (error) {
    box("settings-fields").replaceChildren(make("p", { className: "hint" }, errorMessage(error)));
    box("settings-more").hidden = true;
    return;
  }
  const focused = document.activeElement?.id ?? "";
  const draw = (/** @type {boolean} */ basic) =>
    fields.filter((field) => field.basic === basic).map((field) => drawField(tab, field));
  box("settings-fields").replaceChildren(...draw(true));
  box("settings-more-fields").replaceChildren(...draw(false));
  box("settings-more").hidden = false;
  if (focused.startsWith("setting-")) document.getElementById(focused)?.focus();
  summarise(tab);
}

export function startSettings() {
  panel.addEventListener("toggle", drawForm);
  lifecycle.addEventListener("started", drawForm);
  button("settings-reset").addEventListener("click", () => {
    change(currentTab(), {});
    void drawForm();
  });
  onTabChange((tab) => {
    panel.hidden = box("timeline").hidden = tab === "python";
    setText(box("settings-summary"), byTab[tab]?.summary ?? "");
    void drawForm();
  });
}
