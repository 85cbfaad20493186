// A job, live or replayed.

import { JOBS, sleep } from "./api.js";
import { patiently, readJson } from "./connection.js";
import { el, fill } from "./dom.js";
import { plain } from "./format.js";
import { jobHeader } from "./job-header.js";
import { checkpointLine, fact, section } from "./parts.js";
import { promptList } from "./prompts.js";
import { Run } from "./run.js";
import { testList } from "./steps.js";
import { eventReader } from "./stream.js";

/** @import { Identity, Job, Visit } from "./types.js" */

// Timers, unlike animation frames, also fire in a hidden tab, whose title says when the job needs someone.
const PAINT_MS = 60;
const TICK_MS = 1000;
const POLL_MS = 500;
const HIDDEN_POLL_MS = 2000;

/** @param {Visit} visit @param {string} id */
export async function showJob(visit, id) {
  const { signal } = visit;
  const path = `${JOBS}/${id}`;
  const run = new Run(await readJson(path, signal));
  const paint = layOut(visit, run, path);
  let due = 0;
  const paintSoon = () => {
    due ||= setTimeout(() => {
      due = 0;
      if (!signal.aborted) paint();
    }, PAINT_MS);
  };
  const ticker = setInterval(paintSoon, TICK_MS);
  await follow(run, path, paintSoon, signal).finally(() => clearInterval(ticker));
}

/** Keeps `run` up to date until its job has finished. @param {Run} run @param {string} path @param {() => void} changed @param {AbortSignal} signal */
async function follow(run, path, changed, signal) {
  const pause = () => sleep(document.hidden ? HIDDEN_POLL_MS : POLL_MS, signal);
  /** @returns {Promise<Job>} */
  const readJob = () => readJson(path, signal);
  const readEvents = eventReader(path, (event) => {
    run.apply(event);
    changed();
  }, signal);
  while (!(await patiently(readEvents, signal))) {
    // Only the job has its inputs, which are all masked while it is queued, and says that a nested wait has timed out.
    if (run.prompts.size > 0 || (run.start && !run.job.started_at)) run.refresh(await readJob());
    changed();
    await pause();
  }
  // A cancelled job's events end before its teardown.
  let job = run.job.finished_at ? run.job : await readJob();
  for (; !job.finished_at; job = await readJob()) await pause();
  run.settle(job);
  changed();
}

/** Builds the view, and returns the function that brings it up to date. @param {Visit} visit @param {Run} run @param {string} path */
function layOut(visit, run, path) {
  const [header, prompts, tests] = [jobHeader(run, path), promptList(visit, run, path), testList(run)];
  const [checkpoints, inputs] = [el("ul", "card lines"), el("dl", "card column")];
  const [checkpointSection, inputSection] = [section("Checkpoints", checkpoints), section("Inputs", inputs)];
  const identity = el("dl", "card column");
  const identitySection = section("What was run", identity);
  const aside = el("aside", "", checkpointSection, inputSection, identitySection);
  fill(visit.view, header.element, prompts.element, el("div", "columns", tests.element, aside));
  const paint = () => {
    for (const part of [header, prompts, tests]) part.update();
    if (run.changed.checkpoints) fill(checkpoints, run.checkpoints.map(checkpointLine));
    run.changed.checkpoints = false;
    if (run.job.started_at && !inputs.hasChildNodes()) fill(inputs, Object.entries(run.job.runtime_vars ?? {}).map(inputLine));
    if (run.job.identity && !identity.hasChildNodes()) fill(identity, identityLines(run.job.identity));
    identitySection.hidden = !identity.hasChildNodes();
    checkpointSection.hidden = !checkpoints.hasChildNodes();
    inputSection.hidden = !inputs.hasChildNodes();
    aside.hidden = checkpointSection.hidden && inputSection.hidden && identitySection.hidden;
  };
  paint();
  return paint;
}

/** @param {Identity} identity */
function identityLines({ tck: { digest, signer }, player, checks, bindings }) {
  const fields = Object.entries(bindings).flatMap(([id, binding]) =>
    Object.entries(binding).map(([name, value]) => inputLine([`${id}.${name}`, value])));
  return [
    inputLine(["TCK digest", digest ?? "none"]),
    inputLine(["Signer", signer ? `${signer.fingerprint} (${signer.verified ? "verified" : "not verified"})` : "none"]),
    fact("Player", `testlab ${player.version}, ${checks === "both" ? "loose and exact" : checks} checks`),
    ...fields,
  ];
}

/** @param {[string, unknown]} input */
const inputLine = ([name, value]) => fact(name, el("code", "", plain(value)));
