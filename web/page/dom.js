/** Finding and making elements. Text only ever enters the page as text nodes. */

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page has no ${kind.name} with the id "${id}".`);
  return found;
}

/** @param {string} id */
export const box = (id) => find(id, HTMLElement);
/** @param {string} id */
export const button = (id) => find(id, HTMLButtonElement);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {Node[]} children
 */
export function makeSvg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} name */
export function icon(name) {
  return makeSvg("svg", { class: "icon", "aria-hidden": "true" }, makeSvg("use", { href: `#icon-${name}` }));
}

/**
 * Leaves equal text alone, which keeps a selection and spares a screen reader the repetition.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Like `replaceChildren`, but children that stay are not moved, which would take their focus and their clicks.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function setChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Makes a node's content equal to the model's, with few changes. The model is used up.
 * @param {Node} node
 * @param {Node} model
 */
export function patchChildren(node, model) {
  const wanted = [...model.childNodes];
  const present = [...node.childNodes];
  for (const extra of present.slice(wanted.length)) extra.remove();
  wanted.forEach((child, index) => {
    const old = present[index];
    if (!old) node.appendChild(child);
    else if (old.isEqualNode(child)) return;
    else if (old instanceof Text && child instanceof Text && child.data.startsWith(old.data))
      old.appendData(child.data.slice(old.length));
    else if (old.cloneNode().isEqualNode(child.cloneNode())) patchChildren(old, child);
    else old.replaceWith(child);
  });
}

/**
 * Keeps the end of a growing box in view, unless the person has scrolled away from it.
 * @param {HTMLElement} scroller
 * @param {() => void} change
 */
export function followEnd(scroller, change) {
  const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 48;
  change();
  if (atEnd) scroller.scrollTop = scroller.scrollHeight;
}

/**
 * @param {HTMLElement} field
 * @param {() => void} action
 */
export function onControlEnter(field, action) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    action();
  });
}

/**
 * Enter submits, and Shift+Enter starts a new line.
 * @param {HTMLTextAreaElement} field
 * @param {() => void} submit
 */
export function onEnter(field, submit) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  });
}
