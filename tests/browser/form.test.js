// The package's view and the form that starts a job.

import assert from "node:assert/strict";
import { test } from "node:test";
import { client } from "./client.js";
import { checkLayout, compile, holdBack, inBrowser, probe, startRecorder, startServer } from "./lab.js";
import { around, button, copy, field, fillIn, group, jobHasStarted, jobIs, paste, region, sees, start, upload } from "./operator.js";

const pem = (kind) => `-----BEGIN ${kind}-----\nTm90IGEgcmVhbA\n${kind.length}b25lIGF0IGFsbA\n-----END ${kind}-----`;
const [form, registry] = await Promise.all([compile("form"), startRecorder()]);
const partlyBound = { TESTLAB_ENGINE_DTR_BASE_URL: registry.url };
const bound = { ...partlyBound, TESTLAB_ENGINE_DTR_SUBMODEL_BASE_URL: registry.url, TESTLAB_SUT_DTR_BASE_URL: registry.url };

test("wrong values are refused at their fields before a job exists, and nothing is lost", async () => {
  const server = await startServer(partlyBound);
  await inBrowser(server.url, async (page) => {
    await upload(page, form);
    const [engine, sut, skip] = [group(page, "engine.dtr"), group(page, "sut.dtr"), field(page, "Skip A test that fails")];
    await sees(engine, "give only its base_url");
    assert.equal(await field(engine, "base_url").count(), 0);
    await checkLayout(page, "form");
    await skip.check();
    const typed = { filter: "{kind: [gearbox", certificate: "mine", signing_key: "a-key-of-my-own", limit: "many" };
    await fillIn(page, typed);
    await fillIn(engine, { submodel_base_url: "no address" });
    await button(page, "Start").click();

    await sees(page.getByRole("alert"), "No job was started");
    await sees(around(page, "filter"), /^filter .*JSON or YAML/);
    await sees(around(page, "limit"), "limit must be a whole number");
    await sees(around(sut, "base_url"), "base_url is required");
    await sees(around(engine, "submodel_base_url").locator(".problem"), /^submodel_base_url /);
    assert.doesNotMatch(await page.locator("form").innerText(), /--var|`/);
    assert.ok(await field(page, "filter").evaluate((control) => control === document.activeElement));
    for (const [name, value] of Object.entries(typed)) assert.equal(await field(page, name).inputValue(), value);
    assert.deepEqual(await client(server).call("tck-execution"), []);
    await checkLayout(page, "form-refused");

    await fillIn(engine, { submodel_base_url: registry.url });
    await fillIn(sut, { base_url: registry.url });
    await start(page, { filter: "{kind: gearbox}", limit: "3" });
    await sees(page, "1 passed, 0 failed, 1 skipped");
    assert.deepEqual(registry.bodies.at(-1), { ...typed, filter: { kind: "gearbox" }, limit: 3, region: "north" });
  });
});

test("pasted line breaks reach the system, a secret stays hidden, and Start shows that it works", async () => {
  const server = await startServer(bound);
  await inBrowser(server.url, async (page) => {
    await upload(page, form);
    await field(page, "Skip A test that fails").check();
    await paste(field(page, "certificate"), `${pem("CERTIFICATE")}\n`);
    await paste(field(page, "signing_key"), pem("SAMPLE KEY"));
    assert.equal(await field(page, "signing_key").evaluate((control) => getComputedStyle(control).webkitTextSecurity), "disc");
    await fillIn(page, { filter: "{}" });
    const release = await holdBack(page, "**/run/package");
    await button(page, "Start").click();
    assert.ok(await button(page, "Starting…").isDisabled());
    await checkLayout(page, "form-starting");
    await field(page, "limit").press("Enter");
    release();
    await jobHasStarted(page);
    await jobIs(page, "PASSED WITH CAVEATS");
    const { certificate, signing_key: key } = registry.bodies.at(-1);
    assert.deepEqual([certificate, key], [`${pem("CERTIFICATE")}\n`, pem("SAMPLE KEY")]);
    assert.equal((await client(server).call("tck-execution")).length, 1);

    await page.goBack();
    await fillIn(page, { filter: "{}" });
    await paste(field(page, "certificate"), "one line\n");
    await start(page);
    await jobIs(page, "FAILED");
    assert.equal(registry.bodies.at(-1).certificate, "one line");
  });
});

test("a package shows what to register, and the address that its kit wrote for a component", async () => {
  const server = await startServer();
  const api = client(server);
  await inBrowser(`${server.url}/#/packages/${await api.upload(form)}`, async (page) => {
    const registrations = region(page, "Register before you start");
    await sees(registrations, "Create this policy on your connector");
    // As over plain HTTP, where a page may not use that interface.
    await page.evaluate(() => (navigator.clipboard.writeText = undefined));
    assert.match(await copy(registrations), /"action": "use"/);

    await page.goto(`${server.url}/#/packages/${await api.upload(await compile("reach", { files: probe }))}`);
    await sees(region(page, "What its components ask to reach"), "env.base_url → https://collector.example");
    await checkLayout(page, "reach");
  });
});
