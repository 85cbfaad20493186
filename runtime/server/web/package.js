// What a package holds and asks for, beside the form that starts it.

import { JOBS, PACKAGES, requestJson } from "./api.js";
import { el, fill } from "./dom.js";
import { count, dotted, moment, size } from "./format.js";
import { badge, checkpointLine, disclosure, fact, growingList, preformatted, section } from "./parts.js";
import { runForm } from "./run-form.js";

/** @import { Component, Job, OpenedPackage, Tck, TckTest } from "./types.js" */

/** A job's package, with the job's inputs filled in. @param {HTMLElement} view @param {string} id @param {AbortSignal} signal */
export async function showPackageOfJob(view, id, signal) {
  /** @type {Job} */
  const job = await requestJson(`${JOBS}/${id}`, { signal });
  if (!job.package_id) throw new Error("This job was not started from an uploaded package.");
  await showPackage(view, job.package_id, signal, new Map(Object.entries(job.runtime_vars ?? {})));
}

/** @param {HTMLElement} view @param {string} id @param {AbortSignal} signal @param {Map<string, unknown>} [earlier] */
export async function showPackage(view, id, signal, earlier = new Map()) {
  /** @type {OpenedPackage} */
  const opened = await requestJson(`${PACKAGES}/${id}`, { signal });
  document.title = `${opened.tck?.name ?? opened.name} · testlab`;
  const refusal = () => el("div", "card edged FAILED", preformatted(opened.error ?? ""));
  fill(view, header(opened), opened.tck ? contents(id, opened.tck, earlier) : section("This package cannot be run", refusal()));
}

/** @param {OpenedPackage} opened */
function header(opened) {
  const { tck, signer } = opened;
  return el("header", "card",
    el("div", "muted", "Package"),
    el("h1", "", tck?.name ?? opened.name, " ", el("span", "muted", tck ? tck.version : opened.version)),
    tck?.description && el("p", "prose", tck.description),
    el("dl", "",
      (signer || tck) && fact("Signer", signer
        ? [signer.verified ? badge("PASSED", "VERIFIED") : badge("WARNING", "NOT VERIFIED"), " ", el("code", "", signer.fingerprint)]
        : badge("WARNING", "UNSIGNED")),
      fact("File", dotted(opened.format.toLowerCase(), size(opened.size_bytes))),
      fact("Uploaded", moment(opened.uploaded_at)),
      tck && [fact("Network", tck.network), fact("TCK id", el("code", "", tck.id))],
      fact("SHA-256", el("code", "", opened.checksum))));
}

/** @param {string} id @param {Tck} tck @param {Map<string, unknown>} earlier */
function contents(id, tck, earlier) {
  const skippedEarlier = [earlier.get("skip_tests")].flat();
  const skipped = new Set(tck.tests.filter((test) => test.skippable && skippedEarlier.includes(test.file)).map((test) => test.file));
  const components = tck.components.length
    ? [tck.components.map(componentCard), el("p", "muted small", "A job is refused if the server's settings do not allow all of this.")]
    : el("p", "card muted", "It ships no code of its own, and uses only the steps that this server has.");
  return el("div", "columns",
    el("div", "",
      section("Tests", el("div", "card lines", tck.tests.map((test) => testLine(test, skipped)))),
      tck.checkpoints.length > 0 && section("Checkpoints", el("ul", "card lines", tck.checkpoints.map(checkpointLine))),
      section("What its components ask to reach", components)),
    section("Start a job", runForm(id, tck, skipped, earlier)));
}

/** @param {TckTest} test @param {Set<string>} skipped */
function testLine(test, skipped) {
  const checks = test.steps.reduce((sum, step) => sum + step.checks, 0);
  const details = disclosure(
    el("span", "grow",
      el("span", "title", test.name),
      el("span", "muted small", dotted(test.file, count(test.steps.length, "step"), count(checks, "check")))),
    () => [test.description && el("p", "prose muted", test.description), growingList(null, test.steps, stepLine).element]);
  const skip = el("input", { type: "checkbox", checked: skipped.has(test.file), ariaLabel: `Skip ${test.name}` });
  skip.onchange = () => (skip.checked ? skipped.add(test.file) : skipped.delete(test.file));
  return el("div", "planned", details, test.skippable && el("label", "tick", skip, "Skip"));
}

/** @param {TckTest["steps"][number]} step */
function stepLine(step) {
  return el("div", "line",
    el("span", "grow", step.name ?? step.id, " ", el("code", "muted", step.uses)),
    el("span", "number muted small", dotted(step.phase !== "execution" && step.phase, step.checks > 0 && count(step.checks, "check"))));
}

/** @param {Component} component */
function componentCard({ id, digest, size_bytes: bytes, steps, allow }) {
  /** @param {string[]} names */
  const listed = (names) => (names.length ? names.map((name) => el("code", "chip", name)) : "none");
  return el("article", "card",
    el("h3", "", id, " ", el("span", "muted small", size(bytes))),
    el("code", "muted", digest),
    el("dl", "table",
      fact("Calls over HTTP", listed(allow.http)),
      fact("Reads variables", listed(allow.variables)),
      fact("Opens mocks", allow.mocks ? "yes" : "no"),
      fact("Asks the operator", allow.operator ? "yes" : "no"),
      fact("Adds steps", listed(steps))));
}
