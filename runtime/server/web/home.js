// The first page: the packages and the recent jobs.

import { JOBS, PACKAGES, request, requestJson, sleep } from "./api.js";
import { doctorSection } from "./doctor.js";
import { el, fill, setText } from "./dom.js";
import { dotted, duration, moment, size, verdict, withCaveats } from "./format.js";
import { pagedList } from "./paged-list.js";
import { badge, confirmed, errorBanner, section } from "./parts.js";

/** @import { Job, Package } from "./types.js" */

const REFRESH_MS = 2000;
const UPLOAD_HINT = "or drop a .tck file here";

/** @param {HTMLElement} view @param {AbortSignal} signal */
export async function showHome(view, signal) {
  const errors = errorBanner();
  /** @param {Package} stored */
  const remove = async (stored) => {
    const question = `Delete ${stored.name} ${stored.version}?`;
    if (!(await confirmed(question, "Its jobs and their reports stay.", "Delete package"))) return;
    await errors.attempt(() => request(`${PACKAGES}/${stored.package_id}`, { method: "DELETE" }));
    await packages.refresh();
  };
  const packages = pagedList({
    path: PACKAGES,
    pageSize: 100,
    empty: "No packages yet. Make one with “testlab compile”, then upload it.",
    rows: (/** @type {Package[]} */ all) =>
      all.sort((a, b) => Date.parse(b.uploaded_at) - Date.parse(a.uploaded_at)).map((each) => packageLine(each, remove)),
  }, signal);
  const jobs = pagedList({
    path: JOBS,
    pageSize: 15,
    empty: "No jobs yet. Open a package to start one.",
    rows: (/** @type {Job[]} */ all) => all.reverse().map(jobLine),
  }, signal);

  const refresh = () => Promise.all([packages.refresh(), jobs.refresh()]);
  await refresh();
  fill(view,
    el("h1", "unseen", "Packages and jobs"),
    el("div", "columns even",
      section("Packages", el("div", "card", uploadArea(errors.attempt, signal), errors.element, packages.element)),
      section("Recent jobs", el("div", "card", jobs.element))),
    doctorSection());
  for (;;) {
    await sleep(REFRESH_MS, signal);
    if (!document.hidden) await refresh();
  }
}

/** @param {ReturnType<typeof errorBanner>["attempt"]} attempt @param {AbortSignal} signal */
function uploadArea(attempt, signal) {
  const picker = el("input", { type: "file", accept: ".tck", hidden: true });
  const hint = el("span", { className: "muted", role: "status" }, UPLOAD_HINT);
  const button = el("button", { className: "primary", onclick: () => picker.click() }, "Upload a package");
  const area = el("div", "drop", picker, button, hint);
  /** @param {File | undefined} file */
  const upload = async (file) => {
    if (!file) return;
    const body = new FormData();
    body.set("file", file);
    setText(hint, `Uploading ${file.name}…`);
    await attempt(async () => {
      /** @type {Package} */
      const stored = await requestJson(PACKAGES, { method: "POST", body });
      if (!signal.aborted) location.hash = `#/packages/${stored.package_id}`;
    });
    setText(hint, UPLOAD_HINT);
    picker.value = "";
  };
  picker.onchange = () => upload(picker.files?.[0]);
  area.ondragover = () => area.classList.add("over");
  area.ondragleave = () => area.classList.remove("over");
  area.ondrop = (event) => {
    area.classList.remove("over");
    void upload(event.dataTransfer?.files[0]);
  };
  return area;
}

/** @param {Package} stored @param {(stored: Package) => void} remove */
function packageLine(stored, remove) {
  const title = `${stored.name} ${stored.version}`;
  const notes = dotted(moment(stored.uploaded_at), size(stored.size_bytes), stored.format === "ENCRYPTED" && "encrypted");
  return el("li", "line",
    el("div", "grow", el("a", { href: `#/packages/${stored.package_id}` }, title), el("div", "muted small", notes)),
    el("button", { className: "quiet", ariaLabel: `Delete ${title}`, onclick: () => remove(stored) }, "Delete"));
}

/** @param {Job} job */
function jobLine(job) {
  const waiting = job.status === "RUNNING" && job.waiting_for;
  const needs = waiting && (waiting.kind === "choice" ? "needs your choice" : "waits for a call");
  const caveats = job.status === "COMPLETED" && job.caveats?.map(({ kind }) => kind.replace("_", " ")).join(", ");
  return el("li", "line",
    badge(waiting ? "WAITING" : withCaveats(verdict(job.status), job.caveats)),
    el("div", "grow",
      el("a", { href: `#/jobs/${job.job_id}` }, job.tck_id ?? job.package_name ?? "Job"),
      el("div", "muted small", dotted(moment(job.created_at), job.job_id.slice(0, 8), needs, caveats))),
    el("span", "number muted", duration(job.total_duration_s)));
}
