// What Run again takes over from a job.

import { el } from "./dom.js";
import { isMasked } from "./format.js";

/** @import { Job, User } from "./types.js" */
/** @typedef {ReturnType<typeof earlierRun>} EarlierRun */

/** `skipped` is null if the job skipped tests and does not say which. @param {Job} job */
export function earlierRun(job) {
  const variables = new Map(Object.entries(job.runtime_vars ?? {}));
  const asked = variables.get("skip_tests") ?? [];
  variables.delete("skip_tests");
  const files = typeof asked === "string" ? asked.split(",").map((file) => file.trim()) : [asked].flat();
  return { job, variables, skipped: job.skipped_tests ?? (isMasked(asked) ? null : files) };
}

/** Says what is repeated, and where the new job may differ. @param {EarlierRun} earlier @param {User} user */
export function earlierRunNotes({ job, skipped }, user) {
  return [
    el("p", "muted", "This repeats ", el("a", { href: `#/jobs/${job.job_id}` }, `job ${job.job_id.slice(0, 8)}`), ". You can also ",
      el("a", { href: `#/packages/${job.package_id}` }, "start with an empty form"), "."),
    !skipped && el("p", "banner WARNING", "That job was told to skip tests, but does not say which. Tick them again under Tests."),
    user.admin && job.participant && job.participant !== user.name
      && el("p", "banner WARNING", `That job was started by ${job.participant}. This one will be yours, without a participant's limits.`),
  ];
}
