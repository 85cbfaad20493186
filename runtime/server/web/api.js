// Calls to the server. Paths are relative, so the page also works behind a gateway that adds a prefix.

import { parseJson } from "./json.js";
import { askForToken, authorization } from "./token.js";

export const PACKAGES = "packages";
export const JOBS = "tck-execution";

/** The server answered, and said no. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** The server did not answer, or its answer broke off. */
export class Unreachable extends Error {}

/** @param {unknown} cause @returns {never} */
export function unreachable(cause) {
  throw new Unreachable("the server does not answer. Check that it is running and that you can reach it.", { cause });
}

/**
 * Sends a request, asking for the token as often as the server refuses it.
 * @param {string} path Below `/testlab/`.
 * @param {RequestInit} [options]
 */
export async function request(path, options = {}) {
  for (;;) {
    const sent = authorization();
    const headers = new Headers(options.headers);
    if (sent) headers.set("Authorization", sent);
    const response = await fetch(`testlab/${path}`, { ...options, headers, cache: "no-store" }).catch(unreachable);
    if (response.ok) return response;
    if (response.status !== 401) throw await refusal(response);
    if (authorization() === sent) await askForToken();
  }
}

/** @param {string} path @param {RequestInit} [options] */
export async function requestJson(path, options) {
  return parseJson(await (await request(path, options)).text().catch(unreachable));
}

/** @param {string} path @param {object} [body] */
export function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return requestJson(path, { method: "POST", headers, body: JSON.stringify(body) });
}

/** Resolves after a while, or rejects if the view was left meanwhile. @param {number} ms @param {AbortSignal} signal */
export async function sleep(ms, signal) {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}

/** @param {Response} response */
async function refusal(response) {
  // A gateway's error page is not JSON.
  const detail = await response.json().then((body) => body?.detail, () => null);
  return new Refusal(typeof detail === "string" ? detail : `the server answered ${response.status}.`, response.status);
}
