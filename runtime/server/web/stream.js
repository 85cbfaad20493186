// A job's event stream. It is read with fetch, because EventSource cannot send a token.

import { Refusal, request, sleep } from "./api.js";
import { parseJson } from "./json.js";

/** @import { JobEvent } from "./types.js" */

const FINAL = new Set(["job_completed", "job_failed", "job_cancelled"]);
const RETRY_MS = 1000;

/**
 * Yields each event of a job once, from the first to the final one. A broken stream is taken up where it broke.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {(connected: boolean) => void} onConnection
 * @returns {AsyncGenerator<JobEvent>}
 */
export async function* jobEvents(path, signal, onConnection) {
  let lastId = "0";
  for (;;) {
    try {
      const response = await request(path, { signal, headers: { "Last-Event-ID": lastId } });
      onConnection(true);
      for await (const { id, data } of frames(response)) {
        // Keep-alives and the notice of an idle stream have no id.
        if (!id) continue;
        const event = parseJson(data);
        lastId = id;
        signal.throwIfAborted();
        yield event;
        if (FINAL.has(event.kind)) return;
      }
    } catch (error) {
      if (signal.aborted || (error instanceof Refusal && error.status === 404)) throw error;
      onConnection(false);
    }
    await sleep(RETRY_MS, signal);
  }
}

/** Yields whole frames only: one that breaks off is sent again after the reconnection. @param {Response} response */
async function* frames(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let frame = { id: "", data: "" };
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    // Only new text is searched, since one line can be many megabytes.
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("id:")) frame.id = line.slice(3).trim();
      else if (line.startsWith("data:")) frame.data = line.slice(5).trimStart();
      else if (line === "") {
        yield frame;
        frame = { id: "", data: "" };
      }
    }
  }
}
