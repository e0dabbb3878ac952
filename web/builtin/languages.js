// Language tags, and how a tag that was asked for finds one that is at hand.
import { notSupported } from "./errors.js";
import { readSequence } from "./idl.js";

/**
 * @param {unknown} tag
 * @param {string} name
 */
export function readTag(tag, name) {
  const text = `${tag}`;
  try {
    return Intl.getCanonicalLocales(text)[0];
  } catch {
    throw new RangeError(`${name} must be a language tag such as "de" or "pt-BR", not "${text}".`);
  }
}

/**
 * @param {unknown} tags
 * @param {string} name
 */
export const readTags = (tags, name) =>
  readSequence(tags, name).map((tag) => readTag(tag, `Each of ${name}`));

/**
 * With the likely script and region filled in. Models call Bokmål Norwegian.
 * @param {string} tag
 */
function expand(tag) {
  const locale = new Intl.Locale(tag);
  const { script, region } = locale.maximize();
  return { language: locale.language === "nb" ? "no" : locale.language, script, region };
}

/**
 * Whether a text in one is also a text in the other, as with "en-US" and "en-GB", but not "zh-CN" and "zh-TW".
 * @param {string} one
 * @param {string} other
 */
export function isSameWriting(one, other) {
  const [first, second] = [expand(one), expand(other)];
  return first.language === second.language && first.script === second.script;
}

/**
 * The nearest of the same language.
 * @param {readonly string[]} available
 * @param {string} tag
 * @returns {string | undefined}
 */
export function bestFit(available, tag) {
  const wanted = expand(tag);
  /** @param {string} candidate */
  function nearness(candidate) {
    const { script, region } = expand(candidate);
    const matches = [script === wanted.script, candidate === tag, region === wanted.region];
    return 8 * +matches[0] + 4 * +matches[1] + 2 * +matches[2] + +!candidate.includes("-");
  }
  return available
    .filter((candidate) => expand(candidate).language === wanted.language)
    .sort((one, other) => nearness(other) - nearness(one))[0];
}

/**
 * The best fit of each tag, as an attribute gives them: frozen, without repeats, and null for none.
 * @param {readonly string[]} available
 * @param {string[]} tags
 * @param {string} ability Follows "Inkhorn cannot".
 */
export function fitAll(available, tags, ability) {
  const fits = tags.map((tag) => {
    const fit = bestFit(available, tag);
    if (!fit) throw notSupported(`Inkhorn cannot ${ability} "${tag}". It knows ${available.join(", ")}.`);
    return Intl.getCanonicalLocales(fit)[0];
  });
  return fits.length ? Object.freeze([...new Set(fits)]) : null;
}
