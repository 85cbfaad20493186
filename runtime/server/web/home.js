// The first page: the jobs that need someone, the packages and the recent jobs.

import { originList } from "./account.js";
import { sleep } from "./api.js";
import { doctorSection } from "./doctor.js";
import { el, fill } from "./dom.js";
import { recentJobs, waitingJobs } from "./job-list.js";
import { packageList } from "./package-list.js";
import { section } from "./parts.js";

/** @import { Visit } from "./types.js" */

const REFRESH_MS = 2000;

/** @param {Visit} visit */
export async function showHome(visit) {
  const { view, user, signal } = visit;
  const [waiting, packages, jobs] = [waitingJobs(visit), packageList(visit), recentJobs(visit)];
  const refresh = () => Promise.all([waiting, packages, jobs].map((list) => list.refresh()));
  await refresh();
  fill(view,
    el("h1", "unseen", "Packages and jobs"),
    waiting.element,
    el("div", "columns even", packages.element, jobs.element),
    user.admin ? doctorSection() : section("Your addresses", el("div", "card", originList(user))));
  for (;;) {
    await sleep(REFRESH_MS, signal);
    if (!document.hidden) await refresh();
  }
}
