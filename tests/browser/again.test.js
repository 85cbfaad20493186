// Run again starts the same run, or says where it cannot.

import assert from "node:assert/strict";
import { test } from "node:test";
import { client } from "./client.js";
import { checkLayout, compile, inBrowser, startRecorder, startServer } from "./lab.js";
import { around, button, field, fillIn, group, jobHasStarted, jobIs, link, sees, start } from "./operator.js";

const [form, hook, registry] = await Promise.all([compile("form"), compile("hook"), startRecorder()]);
const settings = {
  TESTLAB_ENGINE_DTR_BASE_URL: registry.url,
  TESTLAB_ENGINE_DTR_SUBMODEL_BASE_URL: registry.url,
  TESTLAB_SUT_DTR_BASE_URL: registry.url,
  TESTLAB_MAX_CONCURRENT_JOBS: "1",
};

test("overridden variables and skips are kept, and masked values must be typed again", async () => {
  const api = client(await startServer(settings));
  const filter = { kind: "gearbox", password: "a-password-in-an-object" };
  const variables = { filter, certificate: "a\r\nb", signing_key: "a-key-of-my-own", region: 7, skip_tests: "doomed.yaml" };
  await inBrowser(await api.start(await api.upload(form), variables), async (page) => {
    await link(page, "Run again").click();
    const first = registry.bodies.at(-1);
    assert.equal(await field(group(page, "Other variables"), "region").inputValue(), "7");
    assert.ok(await field(page, "Skip A test that fails").isChecked());
    await sees(around(page, "signing_key"), "Type it again");
    await checkLayout(page, "again");
    await button(page, "Start").click();
    await sees(around(page, "signing_key"), "signing_key must be typed again");
    await sees(around(page, "filter"), "filter still holds ***");

    const retyped = (await field(page, "filter").inputValue()).replace("***", filter.password);
    await start(page, { filter: retyped, signing_key: variables.signing_key });
    await sees(page, "1 passed, 0 failed, 1 skipped");
    assert.deepEqual(registry.bodies.slice(-2), [first, first]);
    assert.equal(first.region, 7);

    await link(page, "Run again").click();
    await field(page, "Leave out signing_key").check();
    await start(page, { filter: "{}" });
    await sees(page, "1 passed, 0 failed, 1 skipped");
    assert.equal(registry.bodies.at(-1).signing_key, "the-default-key");
  });
});

test("after a crash the skips are kept, and those that are not known must be confirmed", async () => {
  const server = await startServer(settings);
  const api = client(server);
  const running = await api.start(await api.upload(hook), { skip_tests: ["receipt.yaml"] });
  await api.until(running, (job) => job.waiting_for);
  const queued = await api.start(await api.upload(form), { filter: {}, skip_tests: ["doomed.yaml"] });
  await server.stop();
  await server.restart();
  await inBrowser(running, async (page) => {
    await link(page, "Run again").click();
    assert.ok(await field(page, "Skip A receipt is sent").isChecked());

    await page.goto(queued);
    await link(page, "Run again").click();
    await sees(page, "does not say which. Tick them again");
    await fillIn(page, { filter: "{}" });
    await button(page, "Start").click();
    await sees(page.getByRole("dialog"), "This one will skip none");
    await checkLayout(page, "again-unknown-skips");
    await button(page, "Go back").click();
    await field(page, "Skip A test that fails").check();
    await button(page, "Start").click();
    await sees(page.getByRole("dialog"), "This one will skip: A test that fails");
    await button(page, "Start job").click();
    await jobHasStarted(page);
    await jobIs(page, "PASSED WITH CAVEATS");
    assert.equal((await api.call("tck-execution")).length, 3);
  });
});
