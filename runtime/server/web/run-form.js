// The form that starts a job. What is typed here goes only to the server, and is stored nowhere in the browser.

import { originList } from "./account.js";
import { confirmed, errorBanner, notify, whileBusy } from "./actions.js";
import { post } from "./api.js";
import { el, setText } from "./dom.js";
import { earlierRunNotes } from "./earlier-run.js";
import { fieldGroups } from "./field-groups.js";

/** @import { EarlierRun } from "./earlier-run.js" */
/** @import { Field } from "./field.js" */
/** @import { Problem, Tck, Visit } from "./types.js" */

/**
 * @param {Visit} visit
 * @param {string} packageId
 * @param {Tck} tck
 * @param {Set<string>} skipped The files of the tests to leave out.
 * @param {EarlierRun} [earlier]
 */
export function runForm({ user, signal }, packageId, tck, skipped, earlier) {
  const groups = fieldGroups(tck, user, earlier?.variables ?? new Map());
  const fields = groups.flatMap((group) => group.fields);
  const errors = errorBanner();
  const button = el("button", "primary", "Start");
  const form = el("form", { className: "card stack", autocomplete: "off", noValidate: true },
    earlier && earlierRunNotes(earlier, user),
    groups.length === 0 && el("p", "muted", "This TCK needs no inputs."),
    groups.map((group) => group.element),
    !user.admin && el("div", "small", originList(user)),
    errors.element,
    button);

  const start = async () => {
    const { variables, problems } = readAll(fields);
    if (skipped.size) variables.skip_tests = [...skipped];
    const order = { package_id: packageId, runtime_vars: variables };
    setText(button, "Checking…");
    /** @type {{problems: Problem[]}} */
    const checked = await post("run/check", order);
    refuseIfAny([...problems, ...checked.problems], fields);
    if (earlier?.skipped === null && !(await confirmSkips(tck, skipped))) return;
    setText(button, "Starting…");
    const href = `#/jobs/${(await post("run/package", order)).job_id}`;
    form.reset();
    if (signal.aborted) notify("PASSED", el("a", { href }, `The job of ${tck.name}`), " has started.");
    else location.assign(href);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    void whileBusy(button, () => errors.attempt("No job was started", start).finally(() => setText(button, "Start")));
  };
  return form;
}

/** @param {Field[]} fields */
function readAll(fields) {
  const readings = fields.map((each) => ({ name: each.name, ...each.read() }));
  return {
    variables: Object.fromEntries(readings.filter(({ value }) => value !== undefined).map(({ name, value }) => [name, value])),
    problems: readings.flatMap(({ name, problem }) => (problem ? [{ field: name, message: problem }] : [])),
  };
}

/** Puts each field's first problem at it, and throws those that have no field. @param {Problem[]} problems @param {Field[]} fields */
function refuseIfAny(problems, fields) {
  /** @param {Field} each */
  const problemAt = (each) => problems.find(({ field }) => field === each.name);
  for (const each of fields) each.mark(problemAt(each)?.message);
  if (problems.length === 0) return;
  const marked = fields.filter(problemAt);
  marked[0]?.focus();
  const lines = problems
    .filter(({ field }) => !marked.some((each) => each.name === field))
    .map(({ field, message }) => (field ? `\`${field}\` ${message}` : message));
  if (marked.length) lines.unshift(`correct the marked ${marked.length === 1 ? "field" : "fields"}.`);
  throw new Error(lines.join("\n"));
}

/** @param {Tck} tck @param {Set<string>} skipped */
function confirmSkips(tck, skipped) {
  const names = tck.tests.filter((test) => skipped.has(test.file)).map((test) => test.name);
  const outcome = names.length ? `This one will skip: ${names.join(", ")}.` : "This one will skip none.";
  return confirmed("Are the right tests skipped?", `The earlier job does not say which tests it was to skip. ${outcome}`, "Start job");
}
