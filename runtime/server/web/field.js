// One run variable in the start form: its control, its notes and what is wrong with it.

import { controlFor, keepLineBreaks } from "./controls.js";
import { el, fill } from "./dom.js";
import { dotted, isMasked, MASK, plain } from "./format.js";
import { parseJson } from "./json.js";
import { withCode } from "./parts.js";

/** @import { Control } from "./controls.js" */
/** @import { Input } from "./types.js" */
/** @typedef {{value?: unknown, problem?: string}} Reading It has neither if the variable is left out. */
/** @typedef {ReturnType<typeof field>} Field */

/** @type {Record<string, [RegExp, string]>} */
const SCALARS = {
  boolean: [/^(true|false)$/, "must be true or false"],
  integer: [/^-?(0|[1-9]\d*)$/, "must be a whole number, such as 42"],
  number: [/^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d{1,2})?$/, "must be a number, such as 2.5"],
};

let fieldsMade = 0;

/**
 * @param {Input} input
 * @param {unknown} earlier Its value in the job that is run again, as the server masked it. Undefined if there was none.
 * @param {string} [title]
 */
export function field(input, earlier, title = input.id) {
  const id = `field-${++fieldsMade}`;
  const masked = isMasked(earlier);
  const message = el("span", "FAILED toned problem");
  const leaveOut = el("input", { type: "checkbox", ariaLabel: `Leave out ${title}` });
  const notes = el("div", { id: `${id}-notes`, className: "notes" },
    message,
    masked && el("span", "small WARNING toned", earlier === MASK || input.secret
      ? "The earlier job's value is masked. Type it again."
      : `Parts of the earlier job's value are masked. Type them again in place of ${MASK}.`),
    input.description && el("span", "muted small", input.description));

  /** @type {Control} */
  let control;
  /** Says what is wrong, in words that go on from the field's name. @param {string} [problem] */
  const mark = (problem) => {
    fill(message, problem && [title, " ", withCode(problem)]);
    control.ariaInvalid = problem ? "true" : null;
  };
  /** @param {Control} made */
  const adopt = (made) => {
    control = Object.assign(made, { id, required: input.required || masked, oninput: () => mark() });
    control.setAttribute("aria-describedby", notes.id);
    mark();
    return control;
  };
  const first = adopt(controlFor(input));
  if (first instanceof HTMLInputElement && input.secret) keepLineBreaks(first, adopt);
  if (earlier !== undefined && earlier !== MASK && !(masked && input.secret)) show(first, plain(earlier ?? ""));
  const restored = first.value;
  leaveOut.onchange = () => {
    control.disabled = leaveOut.checked;
    mark();
  };

  /** @returns {Reading} */
  const read = () => {
    if (leaveOut.checked) return {};
    // What was not touched goes as it went before, even if the form would have given it another type.
    if (earlier !== undefined && !masked && control.value === restored) return { value: earlier };
    // An empty field is left out, so that its default applies.
    if (control.value === "") return control.required ? { problem: masked ? "must be typed again" : "is required" } : {};
    if (masked && restored && control.value.includes(MASK)) return { problem: `still holds ${MASK}` };
    return typed(input.type, control.value);
  };

  const kinds = dotted(input.type !== "string" && input.type, input.secret && "secret", first.required && "required");
  const element = el("div", "field",
    el("span", "headline", el("label", { htmlFor: id }, title), el("span", "muted small", kinds)),
    first,
    notes,
    masked && !input.required && el("label", "tick small", leaveOut, "Leave it out this time"));
  const focus = () => {
    control.focus({ preventScroll: true });
    element.scrollIntoView({ block: "center" });
  };
  return { name: input.id, element, read, mark, focus };
}

/** @param {Control} control @param {string} text */
function show(control, text) {
  const isOffered = !(control instanceof HTMLSelectElement) || [...control.options].some((option) => option.value === text);
  if (!isOffered) control.append(el("option", { value: text }, text));
  control.value = text;
}

/** The server parses the objects and arrays of inputs itself, as YAML. @param {string} type @param {string} text @returns {Reading} */
function typed(type, text) {
  if (Object.hasOwn(SCALARS, type)) {
    const [form, problem] = SCALARS[type];
    return form.test(text.trim()) ? { value: parseJson(text.trim()) } : { problem };
  }
  // A single line that was copied with its end is still a single line.
  if (type !== "JSON") return { value: text.replace(/^(.*)\n+$/, "$1") };
  try {
    return { value: parseJson(text) };
  } catch {
    return { problem: "must be JSON" };
  }
}
