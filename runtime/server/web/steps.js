// A job's tests and their steps. Only what has changed is drawn again.

import { append, el, fill, setText } from "./dom.js";
import { count, dotted, duration } from "./format.js";
import { badge, disclosure } from "./parts.js";
import { stepDetails } from "./step-details.js";

/** @import { Run, Step, Test } from "./run.js" */

// The browser skips the layout of each such group while it is off the screen.
const ROWS_PER_GROUP = 50;

/** @param {Run} run */
export function testList(run) {
  /** @type {Map<Test, ReturnType<typeof testCard>>} */
  const cards = new Map();
  const list = el("div");
  const empty = el("p", "card empty");
  const filter = el("input", { type: "checkbox", onchange: () => update() });
  const element = el("section", { ariaLabel: "Tests" },
    el("div", "headline above", el("h2", "", "Tests"), el("label", "tick", filter, "Only failures")), list, empty);

  /** @param {Test} test */
  const cardOf = (test) => {
    const card = cards.get(test) ?? testCard(test);
    if (!cards.has(test)) list.append(card.element);
    cards.set(test, card);
    return card;
  };
  const update = () => {
    for (const test of run.changed.tests) cardOf(test).update();
    for (const step of run.changed.steps) cardOf(step.test).updateStep(step);
    run.changed.tests.clear();
    run.changed.steps.clear();
    list.className = filter.checked ? "only-failures" : "";
    empty.hidden = filter.checked ? list.querySelector(".troubled") !== null : cards.size > 0;
    setText(empty, cards.size ? "No step has failed." : run.live ? "The job waits for its turn." : "No test ran.");
  };
  return { element, update };
}

/** @param {Test} test */
function testCard(test) {
  /** @type {Map<Step, ReturnType<typeof stepRow>>} */
  const rows = new Map();
  const summary = el("summary");
  const element = el("details", { className: "card test", open: true }, summary);
  let group = el("div");
  const update = () => {
    const steps = test.status === "RUNNING" ? `step ${test.steps.length} of ${test.planned}` : count(test.steps.length || test.planned, "step");
    fill(summary, badge(test.status), el("b", "grow", test.name),
      el("span", "number muted small", dotted(steps, test.steps.length > 0 && duration(test.seconds))));
  };
  /** @param {Step} step */
  const updateStep = (step) => {
    const row = rows.get(step) ?? stepRow(step);
    if (!rows.has(step)) {
      if (rows.size % ROWS_PER_GROUP === 0) append(element, (group = el("div", "rows")));
      group.append(row.element);
      rows.set(step, row);
    }
    row.update();
    if (!isTroubled(step)) return;
    for (const holder of [row.element, row.element.parentElement, element]) holder?.classList.add("troubled");
  };
  return { element, update, updateStep };
}

/** @param {Step} step */
const isDoubtful = ({ result }) => Boolean(result?.doubts?.length || result?.assertions.some((check) => check.doubt));

/** @param {Step} step */
const isTroubled = (step) => step.status === "FAILED" || isDoubtful(step) || step.result?.assertions.some((check) => !check.passed);

/** @param {Step} step */
function stepRow(step) {
  /** @type {ReturnType<typeof stepDetails> | undefined} */
  let details;
  const element = disclosure(null, () => (details = stepDetails(step)).element);
  element.className = "step";
  const update = () => {
    const checks = step.result?.assertions ?? [];
    const failed = checks.filter((check) => !check.passed).length;
    const checked = failed ? `${failed} of ${count(checks.length, "check")} failed` : count(checks.length, "check");
    fill(element.children[0],
      badge(step.status === "PASSED" && isDoubtful(step) ? "DOUBTFUL" : step.status),
      el("span", "grow", step.name ?? step.id, " ", el("code", "muted", step.uses),
        step.phase !== "execution" && [" ", el("span", "tag", step.phase)]),
      checks.length > 0 && el("span", `small note ${failed ? (step.status === "FAILED" ? "FAILED" : "WARNING") : ""}`, checked),
      step.calls.length > 0 && el("span", "small note", count(step.calls.length, "call")),
      el("span", "number muted small time", duration(step.result?.duration_s)));
    if (step.status === "FAILED") element.open = true;
    details?.update();
  };
  return { element, update };
}
