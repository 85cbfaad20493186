// The form that starts a job. What is typed here is sent once and stored nowhere in the browser.

import { post } from "./api.js";
import { el } from "./dom.js";
import { dotted, plain } from "./format.js";
import { parseJson } from "./json.js";
import { errorBanner } from "./parts.js";

/** @import { Binding, Input, Tck } from "./types.js" */

/** @type {Record<string, string>} */
const NUMBER_PATTERNS = { integer: "-?(0|[1-9]\\d*)", number: "-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+\\-]?\\d{1,2})?" };

/** @type {Record<string, string[]>} */
const BINDING_FIELDS = {
  "engine.connector": ["management_url", "api_key", "participant_id", "dsp_url"],
  "sut.connector": ["dsp_url", "participant_id", "management_url", "api_key"],
  "engine.dtr": ["base_url", "submodel_base_url"],
  "sut.dtr": ["base_url"],
};

const MASK = "***";

/**
 * @param {string} packageId
 * @param {Tck} tck
 * @param {Set<string>} skipped The files of the tests to leave out.
 * @param {Map<string, unknown>} earlier The inputs of an earlier job, as the server masked them.
 */
export function runForm(packageId, tck, skipped, earlier) {
  const inputs = tck.inputs.map((input) => field(input));
  const bindings = tck.infrastructure.filter((each) => each.required && !each.bound).map(bindingGroup);
  const fields = [...inputs, ...bindings.flatMap((group) => group.fields)];
  for (const each of fields) each.restore(earlier);
  const errors = errorBanner();
  const form = el("form", { className: "card stack", autocomplete: "off" },
    fields.length === 0 && el("p", "muted", "This TCK needs no inputs."),
    inputs.map((input) => input.element),
    bindings.map((group) => group.element),
    errors.element,
    el("button", "primary", "Start"));
  form.onsubmit = (event) => {
    event.preventDefault();
    void errors.attempt(async () => {
      const variables = Object.fromEntries(fields.flatMap((each) => each.entries()));
      if (skipped.size) variables.skip_tests = [...skipped];
      const job = await post("run/package", { package_id: packageId, runtime_vars: variables });
      form.reset();
      location.hash = `#/jobs/${job.job_id}`;
    });
  };
  return form;
}

/** @param {Binding} binding */
function bindingGroup({ binding }) {
  const fields = (BINDING_FIELDS[binding] ?? []).map((name) =>
    field({ id: `infrastructure.${binding}.${name}`, type: "string", required: false, secret: name === "api_key" }, name));
  const element = el("fieldset", "stack",
    el("legend", "", el("code", "", binding)),
    el("p", "muted small", "The TCK needs this binding, and the server's settings have none."),
    fields.map((each) => each.element));
  return { element, fields };
}

/** @param {Input} input @param {string} [title] */
function field(input, title = input.id) {
  const control = controlFor(input);
  control.required = input.required;
  const notes = dotted(input.type !== "string" && input.type, input.secret && "secret", input.required && "required");
  const element = el("label", "field",
    el("span", "headline", el("b", "", title), " ", el("span", "muted small", notes)),
    control,
    input.description && el("span", "muted small", input.description));
  // An empty field is left out, so that its default applies.
  const entries = () => (control.value === "" ? [] : [[input.id, typed(input.type, control.value)]]);
  /** @param {Map<string, unknown>} earlier */
  const restore = (earlier) => {
    const text = plain(earlier.get(input.id) ?? "");
    if (!text.includes(MASK)) control.value = text;
  };
  return { element, entries, restore };
}

/** @param {Input} input */
function controlFor({ type, secret, placeholder: hint, default: fallback = null }) {
  const placeholder = fallback === null ? (hint ?? "") : `Default: ${plain(fallback)}`;
  if (type === "boolean" && !secret) {
    return el("select", "", el("option", { value: "" }, placeholder), el("option", "", "true"), el("option", "", "false"));
  }
  if ((type === "object" || type === "array") && !secret) {
    return el("textarea", { rows: 3, spellcheck: false, placeholder: placeholder || "JSON or YAML" });
  }
  const control = el("input", { type: secret ? "password" : "text", spellcheck: false, placeholder });
  // Browsers ignore "off" on a password field, and would fill in one that they have saved.
  if (secret) control.autocomplete = "new-password";
  if (type === "boolean") Object.assign(control, { pattern: "true|false", title: "true or false" });
  if (Object.hasOwn(NUMBER_PATTERNS, type)) Object.assign(control, { pattern: NUMBER_PATTERNS[type], title: `A JSON ${type}` });
  return control;
}

/** The server parses objects and arrays itself, as YAML. @param {string} type @param {string} text */
function typed(type, text) {
  return type === "boolean" || Object.hasOwn(NUMBER_PATTERNS, type) ? parseJson(text) : text;
}
