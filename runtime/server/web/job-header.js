// A job's status, totals, controls, reports and evidence.

import { post, request } from "./api.js";
import { el, setText } from "./dom.js";
import { clock, duration, moment, withCaveats } from "./format.js";
import { confirmed, errorBanner, fact } from "./parts.js";

/** @import { Run } from "./run.js" */
/** @import { Caveat } from "./types.js" */
/** @typedef {ReturnType<typeof errorBanner>["attempt"]} Attempt */

const MOST_NAMES = 12;
const REPORTS = [["HTML", "html", "html"], ["JUnit", "junit", "xml"], ["JSON", "json", "json"]];

/** @param {Run} run @param {string} path */
export function jobHeader(run, path) {
  const [title, tests, checks, elapsed] = [el("h1"), el("span"), el("span"), el("span")];
  const status = el("span", { className: "badge large", role: "status" });
  const [error, warnings] = [el("p", "banner"), el("p", "banner WARNING")];
  const caveats = el("p", "banner WARNING caveats");
  const progress = el("progress", { ariaLabel: "Steps done", value: 0 });
  const errors = errorBanner();
  const actions = jobActions(run, path, errors.attempt);
  const element = el("header", "",
    el("div", "headline", el("div", "", el("div", "muted", "Job"), title), status),
    error, caveats, warnings, progress,
    el("div", "headline foot",
      el("dl", "",
        fact("Tests", tests), fact("Checks", checks), fact("Created", moment(run.job.created_at)), fact("Duration", elapsed)),
      actions.element),
    errors.element);

  const update = () => {
    const name = run.start?.tck_name ?? run.job.tck_id ?? run.job.package_name ?? "Job";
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

/** @param {Run} run @param {string} path @param {Attempt} attempt */
function jobActions(run, path, attempt) {
  // One button does both, so that it keeps the keyboard's focus.
  const pause = el("button", { onclick: () => attempt(() => post(`${path}/${run.status === "PAUSED" ? "resume" : "pause"}`)) });
  const cancel = el("button", "danger", "Cancel");
  cancel.onclick = async () => {
    const consequence = "The current test tears down, and the tests after it are skipped.";
    if (await confirmed("Cancel this job?", consequence, "Cancel job")) await attempt(() => post(`${path}/cancel`));
  };
  const tearingDown = el("span", "muted", "Tearing down…");
  const reports = el("span", { className: "actions reports", role: "group", ariaLabel: "Download the report" },
    el("span", "muted small", "Report"),
    REPORTS.map(([label, format, suffix]) => {
      const save = () => download(`${path}/report?format=${format}`, `testlab-${run.job.job_id}.${suffix}`);
      return el("button", { onclick: () => attempt(save) }, label);
    }));
  const saveEvidence = () => download(`${path}/evidence`, `testlab-${run.job.job_id}.evidence`);
  const evidence = el("button", { title: "Download the file for testlab verify", onclick: () => attempt(saveEvidence) }, "Evidence");
  const again = el("a", { className: "button", href: `#/jobs/${run.job.job_id}/again` }, "Run again");
  const update = () => {
    setText(pause, run.status === "PAUSED" ? "Resume" : "Pause");
    pause.hidden = !run.live || run.status === "QUEUED";
    cancel.hidden = !run.live;
    tearingDown.hidden = run.status !== "CANCELLED" || run.job.finished_at !== null;
    reports.hidden = !run.job.finished_at || !run.start;
    evidence.hidden = reports.hidden;
    again.hidden = run.live || !run.job.package_id;
  };
  return { element: el("div", "actions", pause, cancel, tearingDown, reports, evidence, again), update };
}

/** A link cannot carry the token, so the file is fetched first. @param {string} path @param {string} name */
async function download(path, name) {
  const href = URL.createObjectURL(await (await request(path)).blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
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
