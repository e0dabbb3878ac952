// What a LanguageModel is given: messages, and a constraint on the response.
import { notSupported } from "./errors.js";
import { isObject, isSequence, readDictionary, readEnum, readSequence } from "./idl.js";

/**
 * @typedef {import("../engine/messages.js").Message} Message
 * @typedef {{messages: Message[], endsInPrefix: boolean}} Prompt
 * @typedef {{constraint: import("../engine/messages.js").Constraint, isHinted: boolean, accepts: (text: string) => boolean}} ResponseForm
 */

/** @param {unknown} type */
export const readType = (type) =>
  readEnum(type, "type", ["text", "image", "audio", "tool-call", "tool-response"]);

/**
 * @param {unknown} input
 * @returns {Prompt}
 */
export function readPrompt(input) {
  if (!isSequence(input)) return { messages: [{ role: "user", content: `${input}` }], endsInPrefix: false };
  const given = [...input].map((message) => readDictionary(message, "role", "content"));
  const messages = given.map(({ role, content, prefix }, index) => {
    const message = {
      role: readEnum(role, "role", ["user", "assistant", "system"]),
      content: isSequence(content) ? readSequence(content, "content").map(readText).join("") : `${content}`,
    };
    if (prefix && (message.role !== "assistant" || index < given.length - 1)) {
      throw new DOMException("Only a last message of the assistant can be a prefix.", "SyntaxError");
    }
    if (message.role === "system" && index) throw misplacedSystemMessage();
    return message;
  });
  return { messages, endsInPrefix: Boolean(given.at(-1)?.prefix) };
}

export const misplacedSystemMessage = () =>
  new TypeError("A system message must be the first message of its session.");

/** @param {unknown} content */
function readText(content) {
  const { type, value } = readDictionary(content, "type", "value");
  if (readType(type) !== "text") throw notSupported(`Inkhorn's models read only text, not ${type}.`);
  if (isObject(value)) throw new TypeError("The value of a text must be a string.");
  return `${value}`;
}

/**
 * @param {unknown} options
 * @returns {ResponseForm}
 */
export function readResponseForm(options) {
  const { responseConstraint: given, omitResponseConstraintInput: isOmitted } = readDictionary(options);
  if (given === undefined) {
    if (isOmitted) throw new TypeError("omitResponseConstraintInput needs a responseConstraint.");
    return { constraint: {}, isHinted: false, accepts: () => true };
  }
  if (typeof given !== "object" || !given || Array.isArray(given)) {
    throw new TypeError("responseConstraint must be a JSON schema or a RegExp.");
  }
  if (Object.prototype.toString.call(given) === "[object RegExp]") {
    const { source, flags } = given;
    const accepts = (/** @type {string} */ text) => new RegExp(source, flags).test(text);
    const modes = flags.replace(/[^ims]/g, "");
    return { constraint: { regex: modes ? `(?${modes})${source}` : source }, isHinted: false, accepts };
  }
  try {
    return { constraint: { schema: JSON.stringify(given) }, isHinted: !isOmitted, accepts: isJson };
  } catch {
    throw notSupported("responseConstraint cannot be written as JSON. For a schema within itself, use $ref.");
  }
}

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
