// A job, live or replayed.

import { JOBS, requestJson, sleep } from "./api.js";
import { el, fill, setText } from "./dom.js";
import { plain } from "./format.js";
import { jobHeader } from "./job-header.js";
import { checkpointLine, fact, section } from "./parts.js";
import { promptList } from "./prompts.js";
import { Run } from "./run.js";
import { testList } from "./steps.js";
import { jobEvents } from "./stream.js";

/** @import { Identity, Job } from "./types.js" */

// Timers, unlike animation frames, also fire in a hidden tab, whose title says when the job needs someone.
const PAINT_MS = 60;
const TICK_MS = 1000;

/** @param {HTMLElement} view @param {string} id @param {AbortSignal} signal */
export async function showJob(view, id, signal) {
  const path = `${JOBS}/${id}`;
  const run = new Run(await requestJson(path, { signal }));
  const offline = el("p", { className: "banner WARNING", role: "status" });
  const paint = layOut(view, run, path, offline);
  let due = 0;
  const paintSoon = () => {
    due ||= setTimeout(() => {
      due = 0;
      if (!signal.aborted) paint();
    }, PAINT_MS);
  };
  /** @param {boolean} connected */
  const showConnection = (connected) => setText(offline, connected ? "" : "The connection to the server is lost. Trying again…");

  const ticker = setInterval(paintSoon, TICK_MS);
  try {
    for await (const event of jobEvents(`${path}/stream`, signal, showConnection)) {
      // A queued job has all its inputs masked, since its package has yet to say which are secret.
      if (event.kind === "job_started" && !run.job.started_at) run.job = await requestJson(path, { signal });
      run.apply(event);
      paintSoon();
    }
    run.settle(run.job.finished_at ? run.job : await finished(path, signal));
    paintSoon();
  } finally {
    clearInterval(ticker);
  }
}

/** A cancelled job's stream ends before its teardown. @param {string} path @param {AbortSignal} signal */
async function finished(path, signal) {
  for (;;) {
    /** @type {Job} */
    const job = await requestJson(path, { signal });
    if (job.finished_at) return job;
    await sleep(TICK_MS, signal);
  }
}

/**
 * Builds the view, and returns the function that brings it up to date.
 * @param {HTMLElement} view @param {Run} run @param {string} path @param {HTMLElement} offline
 */
function layOut(view, run, path, offline) {
  const [header, prompts, tests] = [jobHeader(run, path), promptList(run, path), testList(run)];
  const [checkpoints, inputs] = [el("ul", "card lines"), el("dl", "card column")];
  const [checkpointSection, inputSection] = [section("Checkpoints", checkpoints), section("Inputs", inputs)];
  const identity = el("dl", "card column");
  const identitySection = section("What was run", identity);
  const aside = el("aside", "", checkpointSection, inputSection, identitySection);
  fill(view, offline, header.element, prompts.element, el("div", "columns", tests.element, aside));
  const paint = () => {
    for (const part of [header, prompts, tests]) part.update();
    if (run.changed.checkpoints) fill(checkpoints, run.checkpoints.map(checkpointLine));
    run.changed.checkpoints = false;
    if (run.start && !inputs.hasChildNodes()) fill(inputs, Object.entries(run.job.runtime_vars ?? {}).map(inputLine));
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
