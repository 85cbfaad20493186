// No action is lost or done twice, whatever else goes on.

import assert from "node:assert/strict";
import { test } from "node:test";
import { client } from "./client.js";
import { checkLayout, compile, execute, holdBack, inBrowser, startServer } from "./lab.js";
import { button, cancel, copy, goHome, jobIs, link, region, sees, step, upload } from "./operator.js";

const [hook, bound, form] = await Promise.all(["hook", "bound", "form"].map((name) => compile(name)));

async function waitingJob(settings) {
  const server = await startServer(settings);
  const api = client(server);
  const packageId = await api.upload(hook);
  return { server, api, packageId, job: await api.start(packageId) };
}

test("an open job outlasts a server that is stopped and started again", async () => {
  const { server, job } = await waitingJob();
  await inBrowser(job, async (page) => {
    await button(page, "Copy").waitFor();
    // The page may be told of the job's end, but cannot read the job before the server has gone.
    const release = await holdBack(page, /tck-execution\/\w+$/, "GET");
    await server.stop("SIGTERM");
    release();
    await sees(page, "The connection to the server is lost");
    await server.restart();
    await button(page, "HTML").waitFor();
    await jobIs(page, "FAILED");
    await sees(page.locator("main header"), "the server was shut down");
    await sees(step(page, "Receive the notice").locator("> summary"), "CANCELLED");
    assert.equal(await page.getByText("The connection to the server is lost").count(), 0);
  }, { expected: /net::ERR_|status of 503/ });
});

test("with seven tabs on running jobs, the site still loads and a job is cancelled", async () => {
  const { server, api, packageId, job } = await waitingJob({ TESTLAB_MAX_CONCURRENT_JOBS: "7" });
  await inBrowser(job, async (page) => {
    await jobIs(page, "WAITING");
    for (let tabs = 1; tabs < 7; tabs++) {
      const tab = await page.context().newPage();
      await tab.goto(await api.start(packageId));
      await jobIs(tab, "WAITING");
    }
    await cancel(page);
    await jobIs(page, "CANCELLED");
    await page.goto(server.url);
    await sees(region(page, "Recent jobs"), "CANCELLED");
    assert.equal(await region(page, "Needs you").getByRole("link").count(), 6);
  });
});

test("a double click on Pause pauses once, and Cancel works while another action is under way", async () => {
  const { api, job } = await waitingJob();
  await inBrowser(job, async (page) => {
    const steered = [];
    page.on("request", (request) => request.method() === "POST" && steered.push(request.url().split("/").at(-1)));
    await button(page, "Copy").waitFor();
    await button(page, "Pause").click();
    // The slowest double click: its second half finds the button changed.
    await button(page, "Resume").hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    assert.equal((await api.job(job)).status, "PAUSED");

    const release = await holdBack(page, "**/resume");
    await button(page, "Resume").click();
    assert.ok(await button(page, "Resume").isDisabled());
    await cancel(page);
    await jobIs(page, "CANCELLED");
    release();
    await sees(page.getByRole("alert"), "The job was not resumed");
    assert.deepEqual(steered, ["pause", "resume", "cancel"]);
  }, { expected: /status of 409/ });
});

test("a delete and a second upload go through during an upload, and a late failure is still told", async () => {
  const server = await startServer();
  await client(server).upload(hook);
  await inBrowser(server.url, async (page) => {
    const packages = region(page, "Packages");
    let release = await holdBack(page, "**/packages");
    await upload(page, bound);
    await upload(page, form);
    await sees(page, "Uploading bound-1.0.tck, form-1.0.tck…");
    await button(page, "Delete Delivery notices 3.2").click();
    await button(page, "Delete package").click();
    await sees(page, "No packages yet");
    release();
    await link(packages, "Typed inputs and a binding 1.0").waitFor();
    await link(packages, "Certificate exchange 2.1").waitFor();

    release = await holdBack(page, "**/packages");
    await upload(page, { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("no archive") });
    await link(packages, "Certificate exchange 2.1").click();
    await button(page, "Start").waitFor();
    release();
    const notice = page.getByRole("alert").filter({ hasText: "notes.txt was not uploaded" });
    await notice.waitFor();
    await checkLayout(page, "notices");
    await button(notice, "Dismiss").click();
    assert.equal(await notice.count(), 0);
  }, { expected: /status of 400/ });
});

test("a queued job runs although its package was deleted", async () => {
  const { api, packageId, job } = await waitingJob({ TESTLAB_MAX_CONCURRENT_JOBS: "1" });
  await api.until(job, (first) => first.waiting_for);
  await inBrowser(await api.start(packageId), async (page) => {
    await jobIs(page, "QUEUED");
    await goHome(page);
    await button(page, "Delete Delivery notices 3.2").click();
    await button(page, "Delete package").click();
    await sees(page, "No packages yet");
    await page.goBack();
    await api.cancel(job);
    await execute("sh", "-c", await copy(region(page, "Waiting for a call")));
    await jobIs(page, "PASSED");
  });
});
