// Reading from a server that may be away for a while, as during a restart.

import { Refusal, Unreachable, requestJson, sleep } from "./api.js";
import { setText } from "./dom.js";

const RETRY_MS = 1000;
// What a gateway answers for a server that is down, and the server while it shuts down.
const AWAY = new Set([502, 503, 504]);

const banner = /** @type {HTMLElement} */ (document.querySelector("#connection"));
let retrying = 0;

/** @param {number} by */
function countRetrying(by) {
  retrying += by;
  setText(banner, retrying ? "The connection to the server is lost. Trying again…" : "");
}

/**
 * Repeats `read` until the server answers, and says so meanwhile.
 * @template Reply
 * @param {() => Promise<Reply>} read
 * @param {AbortSignal} signal
 */
export async function patiently(read, signal) {
  let lost = false;
  try {
    for (;;) {
      try {
        return await read();
      } catch (error) {
        signal.throwIfAborted();
        if (!(error instanceof Unreachable || (error instanceof Refusal && AWAY.has(error.status)))) throw error;
      }
      if (!lost) countRetrying(1);
      lost = true;
      await sleep(RETRY_MS, signal);
    }
  } finally {
    if (lost) countRetrying(-1);
  }
}

/** @param {string} path @param {AbortSignal} signal */
export const readJson = (path, signal) => patiently(() => requestJson(path, { signal }), signal);
