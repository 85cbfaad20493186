// What a job needs from the operator: a call that it waits for, or a choice.

import { errorBanner, whileBusy } from "./actions.js";
import { post } from "./api.js";
import { el, setText } from "./dom.js";
import { clock, dotted, hasContent, json, plain } from "./format.js";
import { disclosure, fact, preformatted, selectable } from "./parts.js";
import { expectedCall } from "./wait-call.js";

/** @import { Run } from "./run.js" */
/** @import { Child } from "./dom.js" */
/** @import { Action, Option, Prompt, Visit } from "./types.js" */

/** @param {Visit} visit @param {Run} run @param {string} path */
export function promptList(visit, run, path) {
  // It is outside the cards, because an answer that came too late must still be seen to have failed.
  const errors = errorBanner();
  const element = el("div", { ariaLive: "polite" }, errors.element);
  /** @param {Prompt} prompt */
  const taskOf = (prompt) => {
    if (prompt.kind === "step_waiting") return expectedCall(visit, run.job, path, prompt.step_id, prompt.listener);
    // Each round of a loop asks at the same step, so the time tells which question is meant.
    return choiceForm(prompt.selection.options, ({ id, label }) =>
      errors.attempt(`Your answer “${label}” was not taken`, () => post(`${path}/select`, { value: id, step_id: prompt.step_id, since: prompt.time })));
  };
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
      const card = promptCard(prompt, run.tests[prompt.test_index].name, taskOf(prompt));
      cards.set(prompt, card);
      element.append(card.element);
    }
    for (const card of cards.values()) card.update(run.status === "PAUSED");
  };
  return { element, update };
}

/** @param {Prompt} prompt @param {string} testName @param {Child} content */
function promptCard(prompt, testName, content) {
  const waits = prompt.kind === "step_waiting";
  const { action } = waits ? prompt.listener : prompt.selection;
  const kind = waits ? "Waiting for a call" : "Your choice";
  const timer = el("span", { className: "number toned", role: "timer", ariaLive: "off" });
  const task = el("fieldset", "", content);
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
    values.length > 0 && el("dl", "", values.map((field) => fact(plain(field?.label), selectable(field?.value)))),
  ];
}

/** @param {Option[]} options @param {(option: Option) => Promise<void>} answer */
function choiceForm(options, answer) {
  const button = el("button", "primary", "Answer");
  const form = el("form", "stack",
    el("div", { className: "options", role: "radiogroup", ariaLabel: "Options" }, options.map(optionLine)),
    el("div", "actions", button));
  form.onsubmit = (event) => {
    event.preventDefault();
    void whileBusy(button, () => answer(options[Number(new FormData(form).get("option"))]));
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
