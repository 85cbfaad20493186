// Values as text for people.

/** @import { Job, Package } from "./types.js" */

export const MASK = "***";

const BRIEF_CHARACTERS = 40;
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} time ISO 8601. */
export const moment = (time) => MOMENT.format(new Date(time));

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {...(string | false | null | undefined)} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {unknown} value */
export const json = (value) => JSON.stringify(value ?? null, null, 2);

/** The start of a value's JSON, for one line. @param {unknown} value */
export function brief(value) {
  const text = JSON.stringify(value ?? null);
  return text.length > BRIEF_CHARACTERS ? `${text.slice(0, BRIEF_CHARACTERS)}…` : text;
}

/** Text as it is, and anything else as JSON. @param {unknown} value */
export const plain = (value) => (typeof value === "string" ? value : json(value));

/** @param {unknown} value */
export const hasContent = (value) =>
  value !== null && value !== undefined && (typeof value !== "object" || Object.keys(value).length > 0);

/** Whether the server has masked a value, or a part of it. @param {unknown} value */
export const isMasked = (value) => json(value).includes(MASK);

/** @param {string} name @param {string | null} version */
const versioned = (name, version) => (version ? `${name} ${version}` : name);

/** A package is named by its TCK. Only one that cannot be opened goes by its file's name. @param {Package} stored */
export const packageName = ({ tck_name, tck_version, name, version }) =>
  (tck_name ? versioned(tck_name, tck_version) : versioned(name, version));

/** The name of its package. @param {Job} job */
export function jobName({ tck_name, tck_version, tck_id, package_name, package_version }) {
  if (tck_name) return versioned(tck_name, tck_version);
  return tck_id ?? versioned(package_name ?? "Job", package_version);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {number | null | undefined} seconds */
export function duration(seconds) {
  if (seconds === null || seconds === undefined) return "";
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 60 ? `${seconds.toFixed(1)} s` : clock(seconds);
}

/** Whole seconds, for a time that ticks. @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.round(seconds));
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min${whole % 60 ? ` ${whole % 60} s` : ""}`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return count(bytes, "byte");
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

/** A job's or a test's status, in the report's words. @param {string} status */
export const verdict = (status) => (status === "COMPLETED" ? "PASSED" : status);

/**
 * A pass with caveats must not look like a clean one, nor a wrong set-up like a failed system.
 * @param {string} status @param {{kind: string}[] | null} caveats
 */
export function withCaveats(status, caveats) {
  if (status === "FAILED" && caveats?.some(({ kind }) => kind === "could_not_test")) return "COULD_NOT_TEST";
  return status === "PASSED" && caveats?.length ? "PASSED_WITH_CAVEATS" : status;
}
