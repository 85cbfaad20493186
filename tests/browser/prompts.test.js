// The cards of waits and choices.

import assert from "node:assert/strict";
import { test } from "node:test";
import { client } from "./client.js";
import { checkLayout, compile, execute, holdBack, inBrowser, startServer, startService } from "./lab.js";
import { button, copy, jobIs, open, region, sees } from "./operator.js";

const connector = await startService((_request, response) => response.end());
const engine = {
  TESTLAB_ENGINE_CONNECTOR_MANAGEMENT_URL: `${connector.url}/management`,
  TESTLAB_ENGINE_CONNECTOR_DSP_URL: `${connector.url}/dsp`,
  TESTLAB_ENGINE_CONNECTOR_PARTICIPANT_ID: "did:web:lab.example",
};
const api = client(await startServer(engine));
const setup = [{ id: "hook", uses: "mock/api", with: { path: "/notices" }, returns: { mock: { type: "object" } } }];
const mock = "${{ setup.hook.mock }}";
const waitCard = (page) => region(page, "Waiting for a call");

test("the command of a wait passes the test when it is copied and run", async () => {
  await inBrowser(await api.start(await api.upload(await compile("hook"))), async (page) => {
    await sees(waitCard(page).getByRole("listitem").filter({ hasText: "part.name" }), "COVERED");
    await checkLayout(page, "wait-command");
    await execute("sh", "-c", await copy(waitCard(page)));
    await jobIs(page, "PASSED");
    assert.equal(await waitCard(page).count(), 0);
  });
});

test("a wait through the data plane shows its offer, and marks a check that the command does not satisfy", async () => {
  const validate = [{ uses: "validate/field", with: { input: "request_body", path: "serial", operator: "matches_regex", value: "^G-\\d{4}$" } }];
  const execution = [{ id: "notice", uses: "mock/wait/dataplane/http_request", with: { mock, asset_id: "notices", timeout_s: 900 }, validate }];
  await inBrowser(await api.post("offer", { setup, execution }), async (page) => {
    await sees(waitCard(page), "did:web:lab.example");
    await sees(waitCard(page), "First set its shell variables");
    await sees(waitCard(page).getByRole("listitem").filter({ hasText: "serial" }), "ADAPT");
    await checkLayout(page, "wait-dataplane");
  });
});

test("the card of a nested wait goes when the wait times out, though its step goes on", async () => {
  const wait = { id: "notice", uses: "mock/wait/http_request", with: { mock, timeout_s: 0.2 } };
  const job = await api.post("retry", { setup, execution: [{ id: "again", uses: "flow/retry", with: { max_attempts: 2, delay_s: 900, steps: [wait] } }] });
  await api.until(job, ({ current_step: step, waiting_for: waiting }) => step?.includes("again") && !waiting);
  await inBrowser(job, async (page) => {
    const seesNoCard = async (status) => {
      await open(page, "flow/retry");
      await sees(page, "for POST /notices");
      await waitCard(page).waitFor({ state: "detached" });
      await jobIs(page, status);
    };
    await seesNoCard("RUNNING");
    await button(page, "Pause").click();
    await jobIs(page, "PAUSED");
    await page.reload();
    await seesNoCard("PAUSED");
  }, { expected: /status of 409/ });
});

test("a late answer is refused, and does not land on the next round of a loop", async () => {
  const job = await api.start(await api.upload(await compile("loop")));
  await inBrowser(job, async (page) => {
    await sees(page, "Keep the gearbox?");
    const release = await holdBack(page, "**/select");
    await page.getByRole("radio", { name: "no" }).check();
    await button(page, "Answer").click();
    await api.select(job, "yes");
    await sees(page, "Keep the shaft?");
    release();
    await sees(page.getByRole("alert"), "Your answer “no” was not taken");
    await checkLayout(page, "late-answer");
    assert.equal((await api.job(job)).waiting_for.selection.action.label, "Keep the shaft?");

    await page.getByRole("radio", { name: "yes" }).check();
    await button(page, "Answer").click();
    await jobIs(page, "PASSED WITH CAVEATS");
  }, { expected: /status of 409/ });
});
