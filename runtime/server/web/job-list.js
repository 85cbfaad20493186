// The lists of jobs.

import { JOBS } from "./api.js";
import { el } from "./dom.js";
import { dotted, duration, jobName, moment, verdict, withCaveats } from "./format.js";
import { filterControl, pagedList, searchOf } from "./paged-list.js";
import { badge, section } from "./parts.js";

/** @import { Job, User, Visit } from "./types.js" */

/** @type {Record<string, Record<string, string>>} */
const STATUS_FILTERS = {
  Waiting: { waiting: "true" },
  Queued: { status: "QUEUED" },
  Running: { status: "RUNNING" },
  Paused: { status: "PAUSED" },
  Passed: { status: "COMPLETED" },
  Failed: { status: "FAILED" },
  Cancelled: { status: "CANCELLED" },
  "Timed out": { status: "TIMED_OUT" },
};

/** The style sheet hides it while it is empty. @param {Visit} visit */
export function waitingJobs({ user, signal }) {
  const list = pagedList({ path: JOBS, query: { results: "false", waiting: "true" }, empty: "", rows: rowsFor(user) }, signal);
  const element = section("Needs you", el("div", "card edged WAITING", list.element));
  element.className = "unless-empty";
  return { element, refresh: list.refresh };
}

/** @param {Visit} visit */
export function recentJobs({ user, signal }) {
  const list = pagedList({
    path: JOBS,
    query: { results: "false" },
    /** @returns {Record<string, string>} */
    filter: () => ({ ...searchOf(search), ...STATUS_FILTERS[status.value] }),
    empty: "No jobs yet. Open a package to start one.",
    rows: rowsFor(user),
  }, signal);
  const title = user.admin ? "By name, id or participant" : "By name or id";
  const search = filterControl(el("input", { type: "search", placeholder: "Search jobs", title }), "Search jobs", list.rewind);
  const options = [el("option", { value: "" }, "Any status"), Object.keys(STATUS_FILTERS).map((name) => el("option", "", name))];
  const status = filterControl(el("select", "", options), "Status", list.rewind);
  return { element: section("Recent jobs", el("div", "card", el("div", "filters", search, status), list.element)), refresh: list.refresh };
}

/** @param {User} user */
const rowsFor = (user) => (/** @type {Job[]} */ jobs) => jobs.reverse().map((job) => jobLine(job, user));

/** @param {Job} job @param {User} user */
function jobLine(job, user) {
  const waiting = job.status === "RUNNING" && job.waiting_for;
  const needs = waiting && (waiting.kind === "choice" ? "needs a choice" : "waits for a call");
  const caveats = job.status === "COMPLETED" && job.caveats?.map(({ kind }) => kind.replace("_", " ")).join(", ");
  return el("li", "line",
    badge(waiting ? "WAITING" : withCaveats(verdict(job.status), job.caveats)),
    el("div", "grow",
      el("a", { href: `#/jobs/${job.job_id}` }, jobName(job)),
      el("div", "muted small", dotted(user.admin && job.participant, moment(job.created_at), job.job_id.slice(0, 8), needs, caveats))),
    el("span", "number muted", duration(job.total_duration_s)));
}
