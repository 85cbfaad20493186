// What is known of a job, built up from its events. It has no part in drawing.

import { verdict } from "./format.js";

/** @import { Checkpoint, Exchange, Job, JobEvent, JobStarted, Prompt, StepEvent, StepResult, TestResult } from "./types.js" */

/**
 * @typedef {{test: Test, id: string, name: string | null, uses: string, phase: string, status: string, inputs: unknown,
 *   calls: Exchange[], events: StepEvent[], result: StepResult | null}} Step
 * @typedef {{name: string, status: string, planned: number, seconds: number | null, steps: Step[]}} Test
 */

const LIVE = new Set(["QUEUED", "RUNNING", "PAUSED"]);

export class Run {
  /** @type {JobStarted | null} */ start = null;
  /** @type {Test[]} */ tests = [];
  /** @type {Checkpoint[]} */ checkpoints = [];
  /** The open wait or choice of each test, by the test's index. @type {Map<number, Prompt>} */ prompts = new Map();
  /** What a pause could not withdraw or restore. @type {string[]} */ warnings = [];
  checks = { passed: 0, failed: 0, soft: 0 };
  /** What the view has yet to draw. It empties these. */
  changed = { tests: /** @type {Set<Test>} */ (new Set()), steps: /** @type {Set<Step>} */ (new Set()), checkpoints: false };
  /** @type {(() => void)[]} */ #awaitingStatus = [];

  /** @param {Job} job */
  constructor(job) {
    this.job = job;
    this.status = verdict(job.status);
    this.error = job.error;
    this.caveats = job.caveats ?? [];
  }

  get live() {
    return LIVE.has(this.status);
  }

  /** Resolves when an event next sets the status, or at once if none will. @returns {Promise<void>} */
  nextStatus() {
    return this.live ? new Promise((resolve) => this.#awaitingStatus.push(resolve)) : Promise.resolve();
  }

  /** @param {JobEvent} event */
  apply(event) {
    if ("top_position" in event) return this.#applyToStep(event);
    switch (event.kind) {
      case "job_started":
        this.start = event;
        this.tests = event.tests.map((test) => ({ name: test.test_name, status: "AHEAD", planned: test.steps, seconds: null, steps: [] }));
        this.changed.tests = new Set(this.tests);
        return this.#moveTo("RUNNING");
      case "job_resumed":
        return this.#moveTo("RUNNING");
      case "job_paused":
        return this.#moveTo("PAUSED");
      case "job_held":
        return this.#warn("withdrawn", event.kept);
      case "job_restored":
        return this.#warn("restored", event.lost);
      case "job_completed":
      case "job_failed":
      case "job_cancelled":
        this.#moveTo(verdict(event.status));
        this.error = event.error ?? null;
        this.caveats = event.caveats ?? this.caveats;
        return;
      case "checkpoints_planned":
        this.checkpoints = event.checkpoints;
        this.changed.checkpoints = true;
        return;
      case "checkpoint_updated":
        return this.#updateCheckpoint(event.index, event.checkpoint);
      case "test_started":
        return this.#mark(this.tests[event.index], "RUNNING");
      case "test_completed":
        return this.#finishTest(this.tests[event.index], event.result);
    }
  }

  /** Takes the job as it was after the latest event. @param {Job} job */
  refresh(job) {
    this.job = job;
    // A nested wait that times out has no event of its own.
    if (job.waiting_for) return;
    for (const test of this.prompts.keys()) this.#closePrompt(test);
  }

  /** Takes the finished job. It alone has what came after a cancellation, such as the teardown. @param {Job} job */
  settle(job) {
    this.job = job;
    this.#moveTo(verdict(job.status));
    this.error = job.error;
    this.caveats = job.caveats ?? [];
    job.result?.tests.forEach((result, index) => this.#finishTest(this.tests[index], result));
    for (const test of this.tests) {
      if (test.status === "AHEAD") this.#mark(test, "NOT_REACHED");
      if (test.status === "RUNNING") this.#mark(test, "UNFINISHED");
      for (const step of test.steps.filter((each) => !each.result)) {
        step.status = "UNFINISHED";
        this.changed.steps.add(step);
      }
    }
    this.checkpoints.forEach((checkpoint, index) => {
      const open = checkpoint.state === "ahead" || checkpoint.state === "now";
      if (open) this.#updateCheckpoint(index, { ...checkpoint, state: "not_reached" });
    });
  }

  /** The replay of a finished job does not bring it back to life. @param {string} status */
  #moveTo(status) {
    if (this.live) this.status = status;
    for (const resolve of this.#awaitingStatus.splice(0)) resolve();
  }

  /** @param {string} action @param {Record<string, string>} reasons */
  #warn(action, reasons) {
    for (const [id, reason] of Object.entries(reasons)) {
      this.warnings.push(`The contract definition ${id} could not be ${action}: ${reason}`);
    }
  }

  /** @param {number} index @param {Checkpoint} checkpoint */
  #updateCheckpoint(index, checkpoint) {
    this.checkpoints[index] = checkpoint;
    this.changed.checkpoints = true;
  }

  /** @param {number} testIndex */
  #closePrompt(testIndex) {
    const step = this.tests[testIndex].steps.at(-1);
    if (!this.prompts.delete(testIndex) || step?.status !== "WAITING") return;
    step.status = "RUNNING";
    this.changed.steps.add(step);
  }

  /** @param {Test} test @param {string} status */
  #mark(test, status) {
    test.status = status;
    this.changed.tests.add(test);
  }

  /** @param {Test | undefined} test @param {TestResult} result */
  #finishTest(test, result) {
    if (!test) return;
    result.execution.forEach((outcome, index) => {
      const step = test.steps[index] ?? addStep(test, outcome, null);
      if (!step.result) this.#finishStep(step, outcome);
    });
    test.seconds = result.total_duration_s;
    this.#mark(test, verdict(result.status));
  }

  /** @param {Step} step @param {StepResult} result */
  #finishStep(step, result) {
    step.result = result;
    step.status = result.error_code === "STEP_CANCELLED" ? "CANCELLED" : result.status;
    if (step.calls.length === 0) step.calls.push(...result.exchanges);
    for (const check of result.assertions) this.checks[check.passed ? "passed" : check.severity === "SOFT" ? "soft" : "failed"]++;
    this.changed.steps.add(step);
  }

  /** A test runs one step at a time, so every event but a start is about its latest. @param {StepEvent} event */
  #applyToStep(event) {
    const test = this.tests[event.test_index];
    const step = event.kind === "step_started" ? addStep(test, event, event.name) : test.steps.at(-1);
    if (!step) return;
    this.changed.steps.add(step);
    this.changed.tests.add(test);
    switch (event.kind) {
      case "step_call":
        step.calls.push(event.call);
        return;
      case "step_completed":
      case "step_failed":
      case "step_skipped":
        this.#closePrompt(event.test_index);
        return this.#finishStep(step, event.result);
      case "step_waiting":
      case "step_selecting":
        this.prompts.set(event.test_index, event);
        step.status = "WAITING";
        break;
      case "step_received":
      case "step_selected":
        this.#closePrompt(event.test_index);
        break;
      case "step_listening":
      case "step_suspended":
      case "step_denied":
      case "step_log":
      case "step_event":
        break;
      default:
        return;
    }
    step.events.push(event);
  }
}

/**
 * @param {Test} test
 * @param {{step_name: string, step_type: string, phase: string, inputs: unknown}} begun
 * @param {string | null} name
 */
function addStep(test, { step_name: label, step_type: uses, phase, inputs }, name) {
  // A label is TEST[PHASE:STEP]:USES, where STEP is the id or the index.
  const id = /\[(?:\w+:)?(\w+)\]/.exec(label)?.[1] ?? label;
  /** @type {Step} */
  const step = { test, id, name, uses, phase: phase.toLowerCase(), status: "RUNNING", inputs, calls: [], events: [], result: null };
  test.steps.push(step);
  return step;
}
