/** The two languages, the models between them, and the downloads that the person has agreed to. */

import { textDirection } from "../../builtin/text-direction.js";
import { data } from "../../bridge/site.js";
import { box, find, make, setText } from "../dom.js";
import { formatSize, languageName, modelName } from "../format.js";
import { isStored, ModelPicker, onStoredChange, wasRemoved } from "../models.js";
import { Saved } from "../saved.js";

const DETECT = "auto";
const PIVOT = "en";

const { routes } = data;
const sources = Object.keys(routes);
const targets = [...new Set(Object.values(routes).flatMap(Object.keys))];
const list = new Intl.ListFormat("en");

/** @param {string} tag */
const baseOf = (tag) => tag.split("-")[0];
/** @param {string[]} codes */
const byName = (codes) =>
  [...codes].sort((one, other) => languageName(one).localeCompare(languageName(other)));
/** @param {string[]} ids */
const entriesOf = (ids) => data.models.filter(({ id }) => ids.includes(id));
/** @param {string[]} ids */
const sizeOf = (ids) => formatSize(entriesOf(ids).reduce((sum, { size }) => sum + size, 0));
/** @param {string[]} ids */
const namesOf = (ids) => list.format([...new Set(ids)].map(modelName));

export class LanguageBar {
  #from = find("source-language", HTMLSelectElement);
  #into = find("language", HTMLSelectElement);
  #savedFrom = new Saved("localStorage", "source-language", DETECT);
  #savedInto = new Saved("localStorage", "language", "de");
  #picker;
  /** The source under Detect. Until a text has shown its language, it is never the target. */
  #guess = "";
  #isDetected = false;
  /** The target before this one, to go back to when a text is in this one. */
  #formerTarget = "de";
  #lastTarget = "";
  /** @type {Set<string>} Models that may be downloaded, since the person chose them with their size in view. */
  #agreed = new Set();
  #onDraw = () => {};

  /** @param {() => void} onChange called when the person has chosen another language or model */
  constructor(onChange) {
    /** @param {() => void} settle */
    const changed = (settle) => () => {
      settle();
      this.#draw();
      onChange();
    };
    this.#picker = new ModelPicker(
      "translate",
      changed(() => this.#agreed.add(this.#picker.value)),
    );
    this.#from.replaceChildren(...[DETECT, ...byName(sources)].map((value) => make("option", { value })));
    this.#into.replaceChildren(...byName(targets).map((value) => make("option", { value })));
    this.#from.value = sources.includes(this.#savedFrom.read()) ? this.#savedFrom.read() : DETECT;
    const usual = Object.keys(routes[sources[0]] ?? {});
    const wanted = this.#savedInto.read();
    this.#into.value = targets.includes(wanted) ? wanted : usual.includes("de") ? "de" : usual[0];
    this.#lastTarget = this.to;
    this.#from.addEventListener(
      "change",
      changed(() => this.#chooseSource()),
    );
    this.#into.addEventListener(
      "change",
      changed(() => this.#chooseTarget()),
    );
    onStoredChange(() => {
      for (const id of this.#agreed) if (isStored(id)) this.#agreed.delete(id);
      this.#draw();
    });
    this.forgetText();
  }

  get isDetecting() {
    return this.#from.value === DETECT;
  }

  get source() {
    return this.isDetecting ? this.#guess : this.#from.value;
  }

  get to() {
    return this.#into.value;
  }

  get canSwap() {
    return Boolean(this.#reverseTarget());
  }

  /** The id of each leg's model. There are none if the site has no route. */
  get models() {
    const [first, ...rest] = routes[this.source]?.[this.to] ?? [];
    return first ? [this.#picker.value, ...rest] : [];
  }

  /** The model to load while Python starts. A large one waits for a text. */
  get firstModel() {
    const [first = ""] = this.models;
    return this.source === sources[0] && !this.#toAskFor([first]).length ? first : "";
  }

  /** @returns {{note: string, status?: string, download?: string, isFault?: boolean} | undefined} what stands in the way */
  get obstacle() {
    const [from, into] = [this.source, this.to].map(languageName);
    const missing = this.#toAskFor(this.models);
    if (this.source === baseOf(this.to))
      return { note: `This text is in ${from} already. Choose another language.` };
    if (!this.models.length) {
      const lacking = [this.source, baseOf(this.to)].filter((code) => code !== PIVOT);
      const note =
        `This site has no model that translates ${from} into ${into}. ` +
        `Its publisher can add “${lacking}” to the list in “inkhorn build --languages”.`;
      const doubt = " If the text is in another language, choose that above it.";
      return { note: this.isDetecting ? `This text is in ${from}. ${note}${doubt}` : note, isFault: true };
    }
    if (!missing.length) return undefined;
    const task = this.isDetecting && !this.#isDetected ? `Translating into ${into}` : `${from} to ${into}`;
    const size = sizeOf(missing);
    return {
      note: `${task} needs ${namesOf(missing)}, a download of ${size}. It then stays on this device, and works offline.`,
      status: `${task} needs a download of ${size}.`,
      download: `Download ${size} and translate`,
    };
  }

  /** @param {() => void} listener called now, and whenever the languages may have changed */
  onDraw(listener) {
    this.#onDraw = listener;
    listener();
  }

  agree(ids = this.models) {
    for (const id of this.#toAskFor(ids)) this.#agreed.add(id);
    this.#draw();
  }

  /** @param {string | null} detected a text in the target language is translated into another */
  follow(detected) {
    if (!detected || (this.#isDetected && detected === this.#guess)) return;
    this.#guess = detected;
    this.#isDetected = true;
    this.#setTarget(this.#targetFor(detected));
    this.#draw();
  }

  /** What the last text showed says nothing of the next. */
  forgetText() {
    this.#isDetected = false;
    this.#guess = this.#likelySource(this.to);
    this.#draw();
  }

  swap() {
    const to = this.#reverseTarget();
    if (to) this.set({ source: baseOf(this.to), to });
  }

  /** @param {{source: string, to: string}} languages */
  set({ source, to }) {
    this.#guess = source;
    if (!this.isDetecting) this.#savedFrom.write((this.#from.value = source));
    this.#setTarget(to);
    this.#draw();
  }

  #reverseTarget() {
    return Object.keys(routes[baseOf(this.to)] ?? {}).find((tag) => baseOf(tag) === this.source);
  }

  #chooseSource() {
    this.#savedFrom.write(this.#from.value);
    if (this.isDetecting) return this.forgetText();
    this.#setTarget(this.#targetFor(this.source));
    this.agree(routes[this.source][this.to] ?? []);
  }

  #chooseTarget() {
    const route = this.#routeInto(this.to);
    this.#setTarget(this.to);
    if (!this.#isDetected && !routes[this.#guess]?.[this.to]) this.#guess = this.#likelySource(this.to);
    this.agree(route);
  }

  /** @param {string} to */
  #setTarget(to) {
    this.#into.value = to;
    if (to === this.#lastTarget) return;
    [this.#formerTarget, this.#lastTarget] = [this.#lastTarget, to];
    this.#savedInto.write(to);
  }

  /** @param {string} source */
  #targetFor(source) {
    const possible = Object.keys(routes[source] ?? {});
    if (source !== baseOf(this.to)) return this.to;
    return [PIVOT, this.#formerTarget, ...possible].find((to) => possible.includes(to)) ?? this.to;
  }

  /** @param {string} to */
  #likelySource(to) {
    return [PIVOT, this.#guess, ...sources].find((source) => routes[source]?.[to]) ?? "";
  }

  /** @param {string} to */
  #routeInto(to) {
    return routes[this.source]?.[to] ?? routes[this.#likelySource(to)]?.[to] ?? [];
  }

  /** @param {string[]} ids */
  #toAskFor(ids) {
    // The first visit brings the site's own default.
    return ids.filter((id) => id !== data.defaults.translate && !isStored(id) && !this.#agreed.has(id));
  }

  /**
   * @param {string} code
   * @param {string[]} route
   */
  #label(code, route = []) {
    const missing = route.filter((id) => !isStored(id) && (id !== data.defaults.translate || wasRemoved(id)));
    return languageName(code) + (missing.length ? ` · ${sizeOf(missing)} download` : "");
  }

  #draw() {
    if (!sources.length) return;
    const { source } = this;
    this.#drawModels();
    const detection =
      this.isDetecting && this.#isDetected ? `${languageName(source)} (detected)` : "Detect language";
    for (const option of this.#from.options) {
      const code = option.value;
      setText(option, code === DETECT ? detection : this.#label(code, routes[code][this.#targetFor(code)]));
    }
    for (const option of this.#into.options)
      setText(option, this.#label(option.value, this.#routeInto(option.value)));
    document.body.dataset.source = source;
    const isKnown = !this.isDetecting || this.#isDetected;
    for (const id of ["source", "source-prose", "source-copy", "inspector-source"]) {
      box(id).lang = source;
      // Left to itself, a box takes the direction of its first letter, which may be a foreign name's.
      box(id).dir = isKnown && textDirection(source) === "rtl" ? "rtl" : "auto";
    }
    this.#onDraw();
  }

  #drawModels() {
    const { source, to } = this;
    const route = routes[source]?.[to] ?? [];
    const end = route.length > 1 ? PIVOT : to;
    const able = data.models.filter(({ directions }) =>
      directions.some((each) => `${each}` === `${source},${end}`),
    );
    this.#picker.narrow({
      ids: route.length ? [route[0], ...able.map(({ id }) => id)] : [],
      scope: source === sources[0] ? "" : `:${source}`,
      companions: route.slice(1),
    });
    const { models } = this;
    const isRough = entriesOf(models).some((model) => model.isRough);
    const way = models.length > 1 ? `, through English, by ${namesOf(models)}` : "";
    setText(box("route"), isRough || way ? `A ${isRough ? "rough " : ""}translation${way}.` : "");
  }
}
