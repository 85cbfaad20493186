// What a package holds and asks for, beside the form that starts it.

import { copyableBlock } from "./actions.js";
import { JOBS, PACKAGES } from "./api.js";
import { readJson } from "./connection.js";
import { el, fill } from "./dom.js";
import { earlierRun } from "./earlier-run.js";
import { count, dotted, moment, packageName, plain, size } from "./format.js";
import { badge, checkpointLine, chips, disclosure, fact, growingList, preformatted, section } from "./parts.js";
import { runForm } from "./run-form.js";

/** @import { EarlierRun } from "./earlier-run.js" */
/** @import { Component, Job, OpenedPackage, Registration, Signer, Tck, TckTest, Visit } from "./types.js" */

/** A job's package, with the job's inputs filled in. @param {Visit} visit @param {string} id */
export async function showPackageOfJob(visit, id) {
  /** @type {Job} */
  const job = await readJson(`${JOBS}/${id}`, visit.signal);
  if (!job.package_id) throw new Error("This job was not started from an uploaded package.");
  await showPackage(visit, job.package_id, earlierRun(job));
}

/** @param {Visit} visit @param {string} id @param {EarlierRun} [earlier] */
export async function showPackage(visit, id, earlier) {
  /** @type {OpenedPackage} */
  const opened = await readJson(`${PACKAGES}/${id}`, visit.signal);
  document.title = `${packageName(opened)} · testlab`;
  const refusal = () => section("This package cannot be run", el("div", "card edged FAILED", preformatted(opened.error ?? "")));
  fill(visit.view, header(opened), opened.tck ? contents(visit, id, opened.tck, earlier) : refusal());
}

/** @param {OpenedPackage} opened */
function header(opened) {
  const { tck, signer } = opened;
  return el("header", "card",
    el("div", "muted", "Package"),
    el("h1", "", packageName(opened)),
    tck?.description && el("p", "prose", tck.description),
    el("dl", "",
      (signer || tck) && fact("Signer", signer ? signature(signer) : badge("WARNING", "UNSIGNED")),
      fact("File", dotted(opened.format.toLowerCase(), size(opened.size_bytes))),
      fact("Uploaded", moment(opened.uploaded_at)),
      tck && [fact("Network", tck.network), fact("TCK id", el("code", "", tck.id))],
      fact("SHA-256", el("code", "", opened.checksum))));
}

/** @param {Signer} signer */
function signature({ name, verified, fingerprint }) {
  return [
    verified ? badge("PASSED", "VERIFIED") : badge("WARNING", "NOT VERIFIED"), " ",
    name && [el("b", "", name), " "],
    el("code", "", fingerprint),
  ];
}

/** @param {Visit} visit @param {string} id @param {Tck} tck @param {EarlierRun} [earlier] */
function contents(visit, id, tck, earlier) {
  const skipped = new Set(tck.tests.filter((test) => test.skippable && earlier?.skipped?.includes(test.file)).map((test) => test.file));
  const components = tck.components.length
    ? [tck.components.map(componentCard), el("p", "muted small", "A job is refused if the server's settings do not allow all of this.")]
    : el("p", "card muted", "It ships no code of its own, and uses only the steps that this server has.");
  return el("div", "columns",
    el("div", "",
      tck.registrations.length > 0 && section("Register before you start", tck.registrations.map(registrationCard)),
      section("Tests", el("div", "card lines", tck.tests.map((test) => testLine(test, skipped)))),
      tck.checkpoints.length > 0 && section("Checkpoints", el("ul", "card lines", tck.checkpoints.map(checkpointLine))),
      section("What its components ask to reach", components)),
    section("Start a job", runForm(visit, id, tck, skipped, earlier)));
}

/** @param {Registration} registration */
function registrationCard({ id, description, instructions, value }) {
  return el("article", "card",
    el("h3", "", id),
    description && el("p", "prose muted", description.trim()),
    instructions && el("p", "prose", instructions.trim()),
    value === null ? el("p", "muted small", "Its value is secret, and is not shown.") : copyableBlock("Value", plain(value)));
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
function componentCard({ id, digest, size_bytes: bytes, steps, allow, addresses }) {
  /** @param {string[]} names */
  const listed = (names) => (names.length ? chips(names) : "none");
  const targets = allow.http.map((target) => (Object.hasOwn(addresses, target) ? `${target} → ${addresses[target]}` : target));
  return el("article", "card",
    el("h3", "", id, " ", el("span", "muted small", size(bytes))),
    el("code", "muted", digest),
    el("dl", "table",
      fact("Calls over HTTP", listed(targets)),
      fact("Reads variables", listed(allow.variables)),
      fact("Opens mocks", allow.mocks ? "yes" : "no"),
      fact("Asks the operator", allow.operator ? "yes" : "no"),
      fact("Adds steps", listed(steps))));
}
