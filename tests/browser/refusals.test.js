// What the page does when the server says no.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { client } from "./client.js";
import { checkLayout, compile, inBrowser, startServer } from "./lab.js";
import { button, downloadReport, goHome, jobIs, link, sees, signIn, start, upload } from "./operator.js";

const TOKEN = "a token für the tests: 50% + €1 & more";
const bound = await compile("bound");
const file = (name) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from("no archive") });

test("a token with spaces is asked for until it is right, and then serves the stream and the reports", async () => {
  const server = await startServer({ TESTLAB_API_TOKEN: TOKEN });
  await inBrowser(server.url, async (page) => {
    await signIn(page, "wrong");
    await sees(page, "The server refused that token");
    await checkLayout(page, "token");
    await signIn(page, TOKEN);
    await sees(page, "Signed in as administrator");
    await upload(page, bound);
    await page.getByLabel("audited").selectOption("false");
    await start(page, { base_url: server.url, filter: "{kind: gearbox}", serial: "9007199254740993" });
    await jobIs(page, "PASSED");
    await page.reload();
    await sees(page, "3 passed, 0 failed");
    assert.equal(JSON.parse(await readFile(await downloadReport(page, "JSON"), "utf8")).status, "PASSED");

    await page.getByRole("link", { name: "Run again" }).click();
    assert.equal(await page.getByLabel("base_url").inputValue(), server.url);
    await start(page);
    await sees(page, "3 passed, 0 failed");
  }, { expected: /status of 401/ });

  await inBrowser(`${server.url}/#token=${encodeURI(TOKEN)}`, async (page) => {
    await sees(page, "Typed inputs and a binding 1.0");
    assert.equal(page.url(), `${server.url}/#/`);
  });
});

test("a bad file, a broken package, an unknown job and a refused run each say why", async () => {
  const server = await startServer();
  await inBrowser(server.url, async (page) => {
    await upload(page, file("notes.txt"));
    await sees(page.getByRole("alert"), ".tck");
    await checkLayout(page, "bad-file");
    await upload(page, file("broken-1.tck"));
    await sees(page, "This package cannot be run");
    assert.notEqual(await page.locator("pre").innerText(), "");
    assert.equal(await button(page, "Start").count(), 0);
    await checkLayout(page, "broken");

    await page.goto(`${server.url}/#/jobs/${"0".repeat(32)}`);
    await sees(page.getByRole("alert"), /job/i);
    await checkLayout(page, "unknown-job");
    await goHome(page);
    await sees(page.getByRole("listitem").filter({ has: link(page, "broken 1") }), "CANNOT BE RUN");

    const api = client(server);
    await page.goto(await api.start(await api.upload(bound), { audited: false, filter: {}, serial: 1 }));
    await jobIs(page, "FAILED");
    await sees(page.locator("main header .banner"), "sut.dtr");
    await checkLayout(page, "refused");
  }, { expected: /status of 40[04]/ });
});

test("the server's bindings can be tried, and a fault shows its setting and remedy", async () => {
  const server = await startServer({ TESTLAB_SUT_DTR_BASE_URL: "registry.test" });
  await inBrowser(server.url, async (page) => {
    await button(page, "Try the bindings").click();
    await sees(page, "infrastructure.sut.dtr.base_url");
    await sees(page, "Remedy: write the whole URL");
    await checkLayout(page, "doctor");
  });
});
