// The control in which a value is typed.

import { el } from "./dom.js";
import { plain } from "./format.js";

/** @import { Input } from "./types.js" */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/** @param {Input} input @returns {Control} */
export function controlFor({ type, secret, placeholder: hint, default: fallback = null }) {
  const placeholder = fallback === null ? (hint ?? "") : `Default: ${plain(fallback)}`;
  // Browsers ignore "off" on a password field, and would fill in one that they have saved.
  if (secret) return el("input", { type: "password", autocomplete: "new-password", placeholder });
  switch (type) {
    case "boolean":
      return el("select", "", el("option", { value: "" }, placeholder), el("option", "", "true"), el("option", "", "false"));
    case "integer":
    case "number":
      return el("input", { type: "text", spellcheck: false, placeholder });
    case "object":
    case "array":
      return el("textarea", { className: "structured", rows: 3, spellcheck: false, placeholder: placeholder || "JSON or YAML" });
    default:
      return textBox(placeholder);
  }
}

/** It acts as one line, but an `input` would drop the line breaks of a pasted certificate. @param {string} placeholder */
function textBox(placeholder) {
  const box = el("textarea", { rows: 1, spellcheck: false, autocapitalize: "off", placeholder });
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || box.value.includes("\n")) return;
    event.preventDefault();
    box.form?.requestSubmit();
  };
  return box;
}

/**
 * A password field cannot hold line breaks. When it is given some, a box that shows dots takes its place.
 * @param {HTMLInputElement} password
 * @param {(box: Control) => void} onReplaced
 */
export function keepLineBreaks(password, onReplaced) {
  /** @param {Event} event @param {string | null | undefined} text */
  const insert = (event, text) => {
    if (!text?.trim().includes("\n")) return;
    event.preventDefault();
    const box = Object.assign(textBox(password.placeholder), { className: "concealed", value: password.value });
    box.setRangeText(text, password.selectionStart ?? 0, password.selectionEnd ?? 0, "end");
    password.replaceWith(box);
    onReplaced(box);
    box.focus();
  };
  password.onpaste = (event) => insert(event, event.clipboardData?.getData("text/plain"));
  password.onbeforeinput = (event) => insert(event, event.data);
}
