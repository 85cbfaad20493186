// A job's events. They are polled: a browser has six connections for a host, and a few tabs that each held one would
// leave none for anything else.

import { request, unreachable } from "./api.js";
import { parseJson } from "./json.js";

/** @import { JobEvent } from "./types.js" */

const FINAL = new Set(["job_completed", "job_failed", "job_cancelled"]);

/**
 * Returns a function that hands the events stored since its last call to `onEvent`, each once, and tells whether the
 * job has ended. After a reply that broke off, the next call goes on where it broke.
 * @param {string} path The job's.
 * @param {(event: JobEvent) => void} onEvent
 * @param {AbortSignal} signal
 */
export function eventReader(path, onEvent, signal) {
  let lastId = "0";
  return async () => {
    const response = await request(`${path}/stream?follow=false`, { signal, headers: { "Last-Event-ID": lastId } });
    let ended = response.status === 204;
    for await (const { id, data } of frames(response)) {
      const event = parseJson(data);
      lastId = id;
      onEvent(event);
      ended = FINAL.has(event.kind);
    }
    return ended;
  };
}

/** Yields whole frames only: one that breaks off is sent again. @param {Response} response */
async function* frames(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(unreachable);
  let frame = { id: "", data: "" };
  let unfinished = "";
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    // Only new text is searched, since one line can be many megabytes.
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("id:")) frame.id = line.slice(3).trim();
      else if (line.startsWith("data:")) frame.data = line.slice(5).trimStart();
      else if (line === "" && frame.id) {
        yield frame;
        frame = { id: "", data: "" };
      }
    }
  }
}
