// An operator's way through the page, with a signed and encrypted package that ships a component.

import assert from "node:assert/strict";
import { cp, readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { client } from "./client.js";
import { checkLayout, compile, inBrowser, probe, startServer, startTwinService, testlab, work } from "./lab.js";
import { around, button, cancel, downloadReport, field, fillIn, goHome, jobIs, link, open, region, sees, start, step, upload } from "./operator.js";

const SECRET = "correct-horse-battery";

for (const label of ["compiler", "player"]) await testlab("keygen", "--out-dir", "keys", "--label", label);
await cp(join(work, "keys/compiler/signing.pub"), join(work, "trusted/compiler.pub"));
const supplier = await compile("supplier", {
  files: probe,
  flags: ["--compiler-keys", "keys/compiler", "--player-pub", "keys/player/encryption.pub"],
});
const settings = {
  TESTLAB_KEYS_DIR: join(work, "keys/player"),
  TESTLAB_TRUST_STORE_DIR: join(work, "trusted"),
  TESTLAB_ALLOW: '["env.base_url"]',
};
const inputs = { base_url: (await startTwinService()).url, registry_key: SECRET, page_size: "2" };

async function startSupplier(page) {
  await upload(page, supplier);
  await start(page, inputs);
  await region(page, "Your choice").waitFor();
}

async function readPackage(page) {
  await page.getByRole("heading", { name: "Supplier twins 1.0" }).waitFor();
  await sees(page.locator("main header"), /^VERIFIED compiler /);
  await sees(region(page, "Checkpoints"), "Send the recall notice");
  await sees(region(page, "What its components ask to reach"), "env.base_url");
  await open(region(page, "Tests"), "A recall is reported");
  await sees(page, "mock/wait/http_request");
  assert.equal(await page.getByRole("checkbox").count(), 1);
  assert.equal(await field(page, "registry_key").getAttribute("type"), "password");
  assert.equal(await field(page, "base_url").evaluate((control) => control.validity.valueMissing), true);
}

async function chooseWithKeyboard(page) {
  await page.getByRole("radio", { name: "Gearbox gearbox" }).press("ArrowDown");
  await checkLayout(page, "choice");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await region(page, "Your choice").waitFor({ state: "detached" });
}

async function pauseReloadAndCall(page) {
  const wait = region(page, "Waiting for a call");
  await sees(wait, "Open the supplier portal");
  await sees(wait, "BPNL000000000001");
  await button(page, "Pause").click();
  await sees(wait, "Paused");
  await open(page, "Receive the recall");
  await sees(page, "suspended");
  await page.reload();
  await jobIs(page, "PAUSED");
  await sees(wait, "Paused");
  await checkLayout(page, "paused");
  await button(page, "Resume").click();
  await open(page, "Receive the recall");
  // The mock answers again once the wait is announced anew.
  await step(page, "Receive the recall").getByText("waiting", { exact: true }).nth(1).waitFor();
  await sees(wait, / left$/);
  await open(page, "Receive the recall");
  await checkLayout(page, "wait");
  const url = await wait.getByText(/^http:.*\/recalls$/).innerText();
  assert.equal((await fetch(url, { method: "POST", body: '{"part": "shaft"}' })).status, 200);
}

async function readSteps(page) {
  await sees(page, "1 passed, 1 failed, 1 skipped");
  await sees(page, "3 passed, 1 failed");
  const failed = step(page, "Read the brake's submodel");
  await sees(failed, "The submodel exists");
  await failed.locator("pre").first().waitFor();
  assert.deepEqual(await failed.locator("pre").allInnerTexts(), ["200", "404"]);
  await open(failed, "/submodels/brake-part");
  await sees(failed, '"error": "not found"');
  await open(page, "List the twins");
  await sees(page, "status_code equals 200");
  await open(page, "/shell-descriptors?limit=2");
  await sees(page, "x-registry: ***");
  await open(page, "goodbye");
  await sees(page, "probe │ The recall is withdrawn");
  assert.equal(await region(page, "Checkpoints").getByText("CLEARED").count(), 2);
  await checkLayout(page, "finished");
  const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, document.cookie, location.href]));
  assert.ok(!`${kept}${await page.content()}`.includes(SECRET));
}

async function readReports(page) {
  const report = JSON.parse(await readFile(await downloadReport(page, "JSON"), "utf8"));
  assert.deepEqual(report.tests.map((each) => each.status), ["FAILED", "PASSED", "SKIPPED"]);
  assert.match(await readFile(await downloadReport(page, "JUnit"), "utf8"), /<failure/);
  assert.match(await readFile(await downloadReport(page, "Evidence"), "latin1"), /^PK.*attestation\.json/s);
  await inBrowser(pathToFileURL(await downloadReport(page, "HTML")).href, async (html) => {
    assert.equal(await html.title(), "FAILED: Supplier twins");
    await open(html, "/submodels/brake-part");
    await sees(html, /curl .*\/submodels\/brake-part/s);
    await html.locator("details").evaluateAll((all) => all.forEach((each) => (each.open = true)));
    await sees(html, "x-registry: ***");
    assert.ok(!(await html.content()).includes(SECRET));
    await checkLayout(html, "report");
  });
}

test("a package is uploaded, run, answered, read and deleted", async () => {
  await inBrowser((await startServer(settings)).url, async (page) => {
    await sees(page, "No packages yet");
    await sees(page, "No jobs yet");
    await checkLayout(page, "empty");
    await upload(page, supplier);
    await readPackage(page);
    await page.getByLabel("Skip The registry reports its health").check();
    await checkLayout(page, "package");
    await start(page, inputs);
    await chooseWithKeyboard(page);
    await pauseReloadAndCall(page);
    await jobIs(page, "FAILED");
    await readSteps(page);
    await readReports(page);

    await page.getByRole("link", { name: "Run again" }).click();
    for (const [name, value] of Object.entries({ ...inputs, registry_key: "" })) {
      assert.equal(await field(page, name).inputValue(), value);
    }
    assert.ok(await page.getByLabel("Skip The registry reports its health").isChecked());
    await goHome(page);
    await sees(region(page, "Recent jobs"), "FAILED");
    await checkLayout(page, "home");
    await button(page, "Delete Supplier twins 1.0").click();
    await button(page, "Delete package").click();
    await sees(page, "No packages yet");
    await link(region(page, "Recent jobs"), "Supplier twins 1.0").click();
    await sees(page, "1 passed, 1 failed, 1 skipped");
  });
});

test("an address that a component may not call is refused at its field", async () => {
  await inBrowser((await startServer({ ...settings, TESTLAB_ALLOW: "[]" })).url, async (page) => {
    await upload(page, supplier);
    await fillIn(page, inputs);
    await button(page, "Start").click();
    await sees(around(page, "base_url"), /the component probe may not call/);
    await checkLayout(page, "ungranted");
    await goHome(page);
    await sees(page, "No jobs yet");
  });
});

test("a queued job and a running one are cancelled, and the teardown is shown", async () => {
  await inBrowser((await startServer({ ...settings, TESTLAB_MAX_CONCURRENT_JOBS: "1" })).url, async (page) => {
    await startSupplier(page);
    const running = page.url();
    await page.goBack();
    await start(page, inputs);
    await sees(page, "The job waits for its turn");
    await checkLayout(page, "queued");
    await cancel(page);
    await jobIs(page, "CANCELLED");
    await sees(page, "No test ran");
    await goHome(page);
    await sees(region(page, "Recent jobs"), "needs a choice");

    await page.goto(running);
    await button(page, "Cancel").click();
    await checkLayout(page, "confirm");
    await button(page, "Go back").click();
    await jobIs(page, "WAITING");
    await cancel(page);
    await jobIs(page, "CANCELLED");
    await sees(step(page, "goodbye"), "PASSED");
    assert.equal(await step(page, "Pick a part").locator("> summary .badge").innerText(), "CANCELLED");
    await button(page, "HTML").waitFor();
    assert.equal(await region(page, "Your choice").count(), 0);
    assert.equal(await page.getByText(/^(RUNNING|WAITING|AHEAD|NOW)$/).count(), 0);
    await checkLayout(page, "cancelled");
  });
});

test("the page outlasts a server that is killed, and says why the job failed", async () => {
  const server = await startServer(settings);
  await inBrowser(server.url, async (page) => {
    await startSupplier(page);
    await server.stop();
    const killed = Date.now();
    await sees(page, "The connection to the server is lost");
    await checkLayout(page, "offline");
    await server.restart();
    await jobIs(page, "FAILED");
    await sees(page.locator("main header .banner"), /server/);
    await sees(step(page, "Pick a part"), "UNFINISHED");
    assert.equal(await page.locator(".step").count(), 4);
    const job = await client(server).job(page.url());
    assert.ok(Date.parse(job.started_at) + job.total_duration_s * 1000 <= killed, "its duration leaves out the time that the server was down");
    assert.equal(await page.getByText("The connection to the server is lost").count(), 0);
  }, { expected: /net::ERR_/ });
});
