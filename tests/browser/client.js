// Sets a server up through its API, as a script would, where the page is not what is tested.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";

export function client(server, token) {
  async function call(path, body, method = body ? "POST" : "GET") {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const sent = body instanceof FormData ? body : JSON.stringify(body);
    const response = await fetch(`${server.url}/testlab/${path}`, { method, headers, body: sent });
    const text = await response.text();
    assert.ok(response.ok, text);
    return text && JSON.parse(text);
  }
  const pageOf = (job) => `${server.url}/#/jobs/${job.job_id}`;
  /** A job is given as the address of its page. */
  const pathOf = (address) => `tck-execution/${address.split("/").at(-1)}`;

  return {
    call,
    job: (address) => call(pathOf(address)),
    select: (address, value) => call(`${pathOf(address)}/select`, { value }),
    cancel: (address) => call(`${pathOf(address)}/cancel`, {}),

    /** Resolves to the package's id. */
    async upload(path, name = basename(path)) {
      const body = new FormData();
      body.set("file", new Blob([await readFile(path)]), name);
      return (await call("packages", body)).package_id;
    },

    start: async (id, variables = {}) => pageOf(await call("run/package", { package_id: id, runtime_vars: variables })),

    /** Starts a job from the members of one test. */
    async post(id, members) {
      return pageOf(await call("tck-execution/run", { kind: "test", syntax: "v1-alpha", id, namespace: "posted", metadata: { name: id }, ...members }));
    },

    /** Resolves to the job once it `holds`. */
    async until(address, holds) {
      const signal = AbortSignal.timeout(120_000);
      for (;;) {
        const job = await this.job(address);
        if (holds(job)) return job;
        await setTimeout(50, null, { signal });
      }
    },
  };
}
