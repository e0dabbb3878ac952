/** A model's Markdown as elements. markdown-it only parses: no HTML is made of the text, and none in it is read. */

import { vendorUrl } from "../bridge/site.js";
import { make, patchChildren } from "./dom.js";
import { copyText } from "./transfer.js";

/** @typedef {InstanceType<typeof import("../bundles/markdown.js").MarkdownIt>} Parser */
/** @typedef {ReturnType<Parser["parse"]>[number]} Token */

// Past any of these, a text is shown as it was written.
const MOST_CHARACTERS = 50_000;
const MOST_TOKENS = 20_000;
const DEEPEST = 24;

/** @type {Parser | undefined} */
let parser;

/** Until this has resolved, texts are shown as they were written. */
export async function loadMarkdown() {
  /** @type {typeof import("../bundles/markdown.js")} */
  const { MarkdownIt } = await import(vendorUrl("markdown.js"));
  // The parser drops what lies deeper than its own limit, so ours comes first. It would also hide definitions.
  parser = new MarkdownIt({ html: false, maxNesting: DEEPEST + 2 }).disable("reference");
  parser.validateLink = (address) => /^(https?:\/\/|mailto:)/i.test(address);
}

/**
 * What has not changed stays in place, so a selection or a click survives while the text grows.
 * @param {HTMLElement} host
 * @param {string} text
 */
export function drawMarkdown(host, text) {
  patchChildren(host, build(text) ?? make("div", {}, make("p", { dir: "auto" }, text)));
}

/** @param {string} text */
function build(text) {
  if (!parser || text.length > MOST_CHARACTERS) return undefined;
  const tokens = parser
    .parse(text, {})
    .flatMap((token) => (token.type === "inline" ? (token.children ?? []) : [token]));
  if (!tokens.length || tokens.length > MOST_TOKENS) return undefined;
  /** @type {HTMLElement[]} */
  const open = [make("div")];
  for (const token of tokens) {
    if (token.hidden) continue;
    const parent = open[open.length - 1];
    if (token.nesting === 0) parent.append(leaf(token));
    else if (token.nesting < 0) open.pop();
    else {
      const element = container(token);
      parent.append(element);
      if (open.push(element) > DEEPEST) return undefined;
    }
  }
  open[0].normalize();
  return open[0];
}

/**
 * @param {Token} token its tag is the parser's choice, never the text's
 * @returns {HTMLElement}
 */
function container(token) {
  if (token.tag === "a") return link(String(token.attrGet("href")));
  // The page's own headings take the first two levels.
  const tag = token.type === "heading_open" ? `h${Math.min(Number(token.tag[1]) + 2, 6)}` : token.tag;
  const element = document.createElement(tag);
  if (token.level === 0 && token.block) element.dir = "auto";
  if (element instanceof HTMLOListElement) element.start = Number(token.attrGet("start") ?? 1);
  const alignment = String(token.attrGet("style")).match(/center|right/);
  if (alignment) element.className = alignment[0];
  return element;
}

/** @param {Token} token */
function leaf(token) {
  switch (token.type) {
    case "fence":
    case "code_block":
      return codeBlock(token.content.replace(/\n$/, ""), token.info);
    case "code_inline":
      return make("code", {}, token.content);
    case "softbreak":
    case "hardbreak":
      return "\n";
    case "hr":
      return make("hr");
    case "image": // Fetching it would tell its host about the conversation.
      return link(String(token.attrGet("src")), `Image: ${token.content || token.attrGet("src")}`);
    default:
      return token.content;
  }
}

/**
 * @param {string} href
 * @param {string[]} text
 */
function link(href, ...text) {
  if (!parser?.validateLink(href)) return make("span", {}, ...text);
  return make("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, ...text);
}

/**
 * @param {string} text
 * @param {string} language
 */
function codeBlock(text, language) {
  const code = make("code", {}, text);
  const copy = make("button", { className: "push", onclick: () => copyText(code) }, "Copy code");
  const bar = make("div", { className: "bar" }, make("span", { className: "hint" }, language), copy);
  return make("div", { className: "code" }, bar, make("pre", { dir: "ltr" }, code));
}
