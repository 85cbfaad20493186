// What can be done with a job: pause, resume, cancel, download, run again.

import { confirmed, errorBanner, whileBusy } from "./actions.js";
import { post, request, unreachable } from "./api.js";
import { el, setText } from "./dom.js";

/** @import { Run } from "./run.js" */

const REPORTS = [["HTML", "html", "html"], ["JUnit", "junit", "xml"], ["JSON", "json", "json"]];

/** @param {Run} run @param {string} path */
export function jobActions(run, path) {
  const errors = errorBanner();
  /** The control stays busy until the page shows the outcome. @param {string} verb @param {string} done */
  const steer = (verb, done) => errors.attempt(`The job was not ${done}`, async () => {
    const changed = run.nextStatus();
    await post(`${path}/${verb}`);
    await changed;
  });
  /** @param {string} label @param {string} route @param {string} suffix */
  const downloadButton = (label, route, suffix) => {
    const save = () => download(`${path}/${route}`, `testlab-${run.job.job_id}.${suffix}`);
    const button = el("button", "", label);
    button.onclick = () => whileBusy(button, () => errors.attempt("Nothing was downloaded", save));
    return button;
  };

  // One button does both, so that it keeps the keyboard's focus.
  const pause = el("button");
  let resumes = false;
  pause.onclick = (event) => {
    // By the second click of a double click, the button may already do the opposite.
    if (event.detail < 2) void whileBusy(pause, () => (resumes ? steer("resume", "resumed") : steer("pause", "paused")));
  };
  const cancel = el("button", "danger", "Cancel");
  cancel.onclick = () => whileBusy(cancel, async () => {
    const consequence = "The current test tears down, and the tests after it are skipped.";
    if (await confirmed("Cancel this job?", consequence, "Cancel job")) await steer("cancel", "cancelled");
  });
  const tearingDown = el("span", "muted", "Tearing down…");
  const reports = el("span", { className: "actions reports", role: "group", ariaLabel: "Download the report" },
    el("span", "muted small", "Report"),
    REPORTS.map(([label, format, suffix]) => downloadButton(label, `report?format=${format}`, suffix)));
  const evidence = downloadButton("Evidence", "evidence", "evidence");
  evidence.title = "Download the file for testlab verify";
  const again = el("a", { className: "button", href: `#/jobs/${run.job.job_id}/again` }, "Run again");

  const update = () => {
    resumes = run.status === "PAUSED";
    setText(pause, resumes ? "Resume" : "Pause");
    pause.hidden = !run.live || run.status === "QUEUED";
    cancel.hidden = !run.live;
    tearingDown.hidden = run.status !== "CANCELLED" || run.job.finished_at !== null;
    reports.hidden = !run.job.finished_at || !run.start;
    evidence.hidden = reports.hidden;
    again.hidden = run.live || !run.job.package_id;
  };
  return { element: el("div", "actions", pause, cancel, tearingDown, reports, evidence, again), errors: errors.element, update };
}

/** A link cannot carry the token, so the file is fetched first. @param {string} path @param {string} name */
async function download(path, name) {
  const href = URL.createObjectURL(await (await request(path)).blob().catch(unreachable));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
