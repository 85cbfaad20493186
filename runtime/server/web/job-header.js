// A job's name, status and totals, beside what can be done with it.

import { el, setText } from "./dom.js";
import { clock, duration, jobName, moment, withCaveats } from "./format.js";
import { jobActions } from "./job-actions.js";
import { fact } from "./parts.js";

/** @import { Run } from "./run.js" */
/** @import { Caveat } from "./types.js" */

const MOST_NAMES = 12;

/** @param {Run} run @param {string} path */
export function jobHeader(run, path) {
  const { job_id: id, package_id: packageId, participant } = run.job;
  const title = packageId ? el("a", { href: `#/packages/${packageId}`, title: "Open its package" }) : el("span");
  const [tests, checks, elapsed] = [el("span"), el("span"), el("span")];
  const status = el("span", { className: "badge large", role: "status" });
  const [error, warnings] = [el("p", "banner"), el("p", "banner WARNING")];
  const caveats = el("p", "banner WARNING caveats");
  const progress = el("progress", { ariaLabel: "Steps done", value: 0 });
  const actions = jobActions(run, path);
  const element = el("header", "",
    el("div", "headline", el("div", "", el("div", "muted", `Job ${id.slice(0, 8)}`), el("h1", "", title)), status),
    error, caveats, warnings, progress,
    el("div", "headline foot",
      el("dl", "",
        participant && fact("Participant", participant),
        fact("Tests", tests), fact("Checks", checks), fact("Created", moment(run.job.created_at)), fact("Duration", elapsed)),
      actions.element),
    actions.errors);

  const update = () => {
    const name = jobName(run.job);
    const shown = run.status === "RUNNING" && run.prompts.size > 0 ? "WAITING" : withCaveats(run.status, run.caveats);
    element.className = `card edged ${shown}`;
    setText(title, name);
    setText(status, shown.replaceAll("_", " "));
    setText(caveats, run.caveats.map(caveatLine).join("\n"));
    setText(error, run.error ?? "");
    setText(warnings, run.warnings.join("\n"));
    setText(tests, testTotals(run));
    setText(checks, `${run.checks.passed} passed, ${run.checks.failed} failed${run.checks.soft ? `, ${run.checks.soft} soft-failed` : ""}`);
    setText(elapsed, elapsedTime(run));
    progress.hidden = !run.live;
    progress.value = shareDone(run);
    document.title = `${shown.replaceAll("_", " ")}: ${name} · testlab`;
    actions.update();
  };
  return { element, update };
}

/** @param {Caveat} caveat */
function caveatLine({ text, names }) {
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "";
  return `${text.replaceAll("`", "")}${names.length ? ` (${names.slice(0, MOST_NAMES).join(", ")}${more})` : ""}`;
}

/** @param {Run} run */
function testTotals({ tests }) {
  /** @param {string} status */
  const total = (status) => tests.filter((test) => test.status === status).length;
  const others = ["SKIPPED", "CANCELLED", "UNFINISHED"].filter(total).map((status) => `${total(status)} ${status.toLowerCase()}`);
  const left = total("AHEAD") + total("RUNNING");
  return [`${total("PASSED")} passed`, `${total("FAILED")} failed`, ...others, ...(left ? [`${left} to go`] : [])].join(", ");
}

/** @param {Run} run */
function elapsedTime({ job, start }) {
  if (job.finished_at) return duration(job.total_duration_s) || "–";
  return start ? clock((Date.now() - Date.parse(start.time)) / 1000) : "–";
}

/** @param {Run} run */
function shareDone({ tests }) {
  let [done, planned] = [0, 0];
  for (const test of tests) {
    planned += test.planned;
    if (test.status === "RUNNING") done += Math.max(0, test.steps.length - 1);
    else if (test.status !== "AHEAD") done += test.planned;
  }
  return planned ? done / planned : 0;
}
