// What a job needs from the operator: a call that it waits for, or a choice.

import { post } from "./api.js";
import { el, setText } from "./dom.js";
import { clock, dotted, hasContent, json, plain } from "./format.js";
import { block, disclosure, errorBanner, fact, preformatted } from "./parts.js";

/** @import { Run } from "./run.js" */
/** @import { Action, Listener, Option, Prompt } from "./types.js" */

/** @param {Run} run @param {string} path */
export function promptList(run, path) {
  const element = el("div", { ariaLive: "polite" });
  // A card stays as long as its prompt, and with it the focus and a half-made choice.
  /** @type {Map<Prompt, ReturnType<typeof promptCard>>} */
  const cards = new Map();
  const update = () => {
    const open = run.live ? [...run.prompts.values()] : [];
    for (const [prompt, card] of cards) {
      if (open.includes(prompt)) continue;
      card.element.remove();
      cards.delete(prompt);
    }
    for (const prompt of open.filter((each) => !cards.has(each))) {
      const card = promptCard(prompt, run.tests[prompt.test_index].name, path);
      cards.set(prompt, card);
      element.append(card.element);
    }
    for (const card of cards.values()) card.update(run.status === "PAUSED");
  };
  return { element, update };
}

/** @param {Prompt} prompt @param {string} testName @param {string} path */
function promptCard(prompt, testName, path) {
  const waits = prompt.kind === "step_waiting";
  const { action } = waits ? prompt.listener : prompt.selection;
  const kind = waits ? "Waiting for a call" : "Your choice";
  const timer = el("span", { className: "number toned", role: "timer", ariaLive: "off" });
  const task = el("fieldset", "", waits ? expectedCall(prompt.listener) : choiceForm(prompt.selection.options, prompt.step_id, path));
  const element = el("section", { className: "card edged prompt WAITING", ariaLabel: kind },
    el("div", "headline",
      el("div", "",
        el("div", "muted small", dotted(action?.label && kind, testName, prompt.step_id)),
        el("h2", "", action?.label ? plain(action.label) : kind)),
      timer),
    action && instructions(action),
    task);
  /** @param {boolean} paused */
  const update = (paused) => {
    const waited = Math.max(0, Date.now() - Date.parse(prompt.time)) / 1000;
    setText(timer, paused ? "Paused: resume to go on" : `${clock(prompt.timeout_s - waited)} left`);
    task.disabled = paused;
  };
  return { element, update };
}

/** A component may put anything in an action, so no member is taken to be text. @param {Action} action */
function instructions({ description, recommendation, fields }) {
  const steps = [recommendation ?? []].flat();
  const values = [fields ?? []].flat();
  return [
    description ? el("p", "prose", plain(description)) : null,
    steps.length > 0 && el("ol", "", steps.map((step) => el("li", "", plain(step)))),
    values.length > 0 && el("dl", "", values.map((field) => fact(plain(field?.label), copyable(field?.value)))),
  ];
}

/** @param {unknown} value */
const copyable = (value) => el("code", "chip whole", plain(value));

/** @param {Listener} listener */
function expectedCall({ method, url, path, offer }) {
  if (!offer) return el("dl", "", fact("Expected call", el("code", "", el("b", "", method)), " ", copyable(url)));
  return [
    el("p", "", "Negotiate this offer, then call ", copyable(`${method} ${path}`), " through the data plane."),
    el("dl", "",
      fact("Connector", copyable(offer.dsp_url)),
      fact("Participant", copyable(offer.participant_id)),
      fact("Asset", copyable(offer.asset_id))),
    block("Catalog filters", json(offer.catalog_filters)),
  ];
}

/** @param {Option[]} options @param {string} stepId @param {string} path */
function choiceForm(options, stepId, path) {
  const errors = errorBanner();
  const form = el("form", "stack",
    el("div", { className: "options", role: "radiogroup", ariaLabel: "Options" }, options.map(optionLine)),
    errors.element,
    el("div", "actions", el("button", "primary", "Answer")));
  form.onsubmit = (event) => {
    event.preventDefault();
    const { id } = options[Number(new FormData(form).get("option"))];
    void errors.attempt(() => post(`${path}/select`, { value: id, step_id: stepId }));
  };
  return form;
}

/** @param {Option} option @param {number} index */
function optionLine({ id, label, description, details }, index) {
  return el("div", "option",
    el("label", "tick",
      el("input", { type: "radio", name: "option", value: String(index), required: true }),
      el("span", "grow",
        el("span", "title", label, " ", id !== label && el("code", "muted", id)),
        description && el("span", "muted small prose", description))),
    hasContent(details) && disclosure(el("span", "muted small", "Details"), () => preformatted(json(details))));
}
