// The only way in which text enters the page: as text nodes, never as markup.

/** @typedef {Node | string | false | null | undefined | Child[]} Child */

// Left as they are, these would let a TCK or a reply reorder the text around them.
const DIRECTION_MARKS = /[\u202a-\u202e\u2066-\u2069]/g;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] Text is the class name.
 * @param {...Child} children
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(element, properties);
  else if (properties) element.className = properties;
  append(element, children);
  return element;
}

/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  append(parent, children);
}

/** @param {Element} parent @param {Child} child */
export function append(parent, child) {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (typeof child === "string") parent.append(visible(child));
  else if (child) parent.append(child);
}

/** Leaves equal text alone, so that a selection in it survives. @param {Element} element @param {string} text */
export function setText(element, text) {
  if (element.textContent !== visible(text)) fill(element, text);
}

/** @param {string} text */
function visible(text) {
  return text.replace(DIRECTION_MARKS, (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`);
}
