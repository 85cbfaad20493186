// The inside of a step: its error, checks, HTTP calls, events and values.

import { el, fill } from "./dom.js";
import { brief, clock, duration, hasContent, json, plain } from "./format.js";
import { badge, block, disclosure, growingList, heading, preformatted } from "./parts.js";

/** @import { Step } from "./run.js" */
/** @import { Check, Exchange, Message, Source, StepEvent, StepResult } from "./types.js" */

/** `update` only adds, so what the reader has opened stays open while the step runs. @param {Step} step */
export function stepDetails(step) {
  const outcome = el("div");
  const calls = growingList("HTTP calls", step.calls, callLine);
  const events = growingList("Events", step.events, eventLine);
  const values = el("div", "lines values");
  /** @type {StepResult | null | undefined} */
  let shown;
  const update = () => {
    calls.update();
    events.update();
    if (shown === step.result) return;
    shown = step.result;
    // Failed and doubtful checks come first, so that none is behind “Show more”.
    const checks = shown?.assertions.toSorted((a, b) => rank(a) - rank(b)) ?? [];
    const doubts = shown?.doubts?.map(({ reason, source }) => el("p", "prose", badge("DOUBTFUL"), " ", reason, place(source)));
    fill(outcome, shown && failure(shown), doubts, growingList("Checks", checks, checkLine).element);
    fill(values, disclosure(el("span", "muted", "Inputs and output"), () =>
      el("div", "pair", block("Inputs", json(step.inputs)), shown && block("Output", json(shown.output)))));
  };
  update();
  return { element: el("div", "", outcome, calls.element, events.element, values), update };
}

/** @param {Check} check */
const rank = ({ passed, doubt }) => Number(passed) + Number(passed && !doubt);

/** @param {Source | null | undefined} source */
const place = (source) => source && el("code", "muted", ` ${source.file}:${source.line}`);

/** @param {StepResult} result */
function failure({ error, error_code: code, error_origin: origin, error_context: context, error_source: source }) {
  return error && [
    el("p", "", el("code", "FAILED toned", code), origin && el("span", "muted", ` from ${origin}`), place(source)),
    preformatted(error),
    hasContent(context) && block("Context", json(context)),
  ];
}

/** @param {Check} check */
function checkLine({ assertion, passed, severity, message, expected, actual, step_path: path, source, doubt, round, reply }) {
  const { name, uses, with_: { input, operator } } = assertion;
  const status = doubt ? "DOUBTFUL" : passed ? "PASSED" : severity === "SOFT" ? "WARNING" : "FAILED";
  const title = el("span", "grow", path.map((id) => `${id} › `), name, " ",
    el("code", name ? "muted" : "", operator ? `${input} ${operator} ${expected === null ? "" : brief(expected)}` : uses),
    (doubt || !passed) && place(source));
  const line = disclosure([badge(status), title], () => [
    (passed ? doubt : message) && el("p", "prose", passed ? doubt : message),
    round && el("p", "small", el("span", "muted", `Round ${round.index}, item `), el("code", "", plain(round.item))),
    // As JSON, so that the text "1" and the number 1 differ.
    el("div", "pair", block("Expected", expected === null && operator ? operator : json(expected)), block("Actual", json(actual))),
    reply && el("p", "small", el("span", "muted", "Reply "), el("code", "", `${reply.status_code} ${plain(reply.body)}`)),
  ]);
  line.open = !passed || Boolean(doubt);
  return line;
}

/** @param {Exchange} exchange */
function callLine({ request, response, error }) {
  return disclosure([
    response ? badge("SKIPPED", String(response.status_code)) : badge("FAILED", "NO REPLY"),
    el("code", "grow", `${request.method} ${request.url}`),
    response && el("span", "number muted small", duration(response.duration_ms / 1000)),
  ], () => el("div", "pair", message("Request", request), response ? message("Response", response) : block("Error", error ?? "")));
}

/** @param {string} title @param {Message} message */
function message(title, { headers, body }) {
  const lines = Object.entries(headers ?? {}).map(([name, value]) => `${name}: ${value}`).join("\n");
  const texts = [lines, body === null ? "" : plain(body)].filter(Boolean);
  return el("div", "", heading(title), texts.length ? texts.map(preformatted) : el("p", "muted", "No headers and no body."));
}

/** @param {StepEvent} event */
function eventLine(event) {
  const [kind, text, payload] = describe(event);
  const line = [el("b", `kind small ${kind === "denied" || kind === "refused" ? "FAILED toned" : ""}`, kind), el("code", "grow prose", text)];
  return hasContent(payload) ? disclosure(line, () => preformatted(json(payload))) : el("div", "line indented", line);
}

/** A component's words always follow its name. @param {StepEvent} event @returns {[string, string, unknown?]} */
function describe(event) {
  switch (event.kind) {
    case "step_listening":
      return ["listening", `${event.listener.method} ${event.listener.url}`];
    case "step_waiting":
      return ["waiting", `for ${event.listener.method} ${event.listener.path}, up to ${clock(event.timeout_s)}`];
    case "step_suspended":
      return ["suspended", "by a pause"];
    case "step_received": {
      const { method, path, refused } = event.request;
      return [refused ? "refused" : "received", `${method} ${path}${refused ? `: ${refused}` : ""}`, event.request];
    }
    case "step_selecting":
      return ["asked", event.selection.options.map((option) => option.label).join(", ")];
    case "step_selected":
      return ["chosen", event.option.label, event.option.details];
    case "step_denied":
      return ["denied", `${event.target}: ${event.message}`];
    case "step_log":
      return [event.level, `${event.component} │ ${event.text}`];
    case "step_event":
      return ["event", `${event.component} │ ${event.name}`, event.data];
    default:
      return [event.kind, ""];
  }
}
