// The lists of packages and jobs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { client } from "./client.js";
import { checkLayout, compile, inBrowser, startServer } from "./lab.js";
import { button, field, jobIs, link, region, sees } from "./operator.js";

const [hook, bound] = await Promise.all([compile("hook"), compile("bound")]);
const names = (list) => list.getByRole("link").allInnerTexts();
const shows = (list, count) => list.locator(`ul:has(> li:nth-child(${count}):last-child a)`).waitFor();

test("a waiting job is seen whatever its page, and jobs are searched and filtered without their results", async () => {
  const server = await startServer();
  const api = client(server);
  const waiting = await api.start(await api.upload(hook));
  await api.until(waiting, (job) => job.waiting_for);
  for (let number = 1; number <= 16; number++) {
    const validate = [{ uses: "validate/assert", with: { input: "value", operator: "not_equals", value: 3 } }];
    await api.until(await api.post(`job-${number}`, { execution: [{ uses: "util/log", with: { value: number }, validate }] }), (job) => job.finished_at);
  }
  await inBrowser(server.url, async (page) => {
    const jobs = region(page, "Recent jobs");
    await sees(jobs, "1–15 of 17");
    assert.match((await names(jobs))[0], /^job-16/);
    assert.deepEqual(await names(region(page, "Needs you")), ["Delivery notices 3.2"]);
    await checkLayout(page, "home-busy");
    const polled = await page.waitForResponse((response) => /tck-execution\?/.test(response.url()) && !response.url().includes("waiting"));
    assert.deepEqual((await polled.json()).map((job) => job.result), Array(15).fill(null));

    await button(jobs, "Next").click();
    await sees(jobs, "16–17 of 17");
    await field(page, "Status").selectOption("Failed");
    await shows(jobs, 1);
    assert.match((await names(jobs))[0], /^job-3/);
    await field(page, "Search jobs").fill("delivery");
    await sees(jobs, "Nothing matches");
    await field(page, "Status").selectOption("Waiting");
    await link(jobs, "Delivery notices 3.2").click();
    await jobIs(page, "WAITING");
    await page.goBack();
    await shows(jobs, 1);
    assert.equal(await field(page, "Search jobs").inputValue(), "delivery");

    await api.cancel(waiting);
    await region(page, "Needs you").waitFor({ state: "hidden" });
  });
});

test("packages are paged newest first and searched, and each has one name everywhere", async () => {
  const server = await startServer();
  const api = client(server);
  const oldest = await api.upload(hook, "download-final-7.tck");
  const later = [];
  for (let number = 1; number <= 15; number++) later.unshift(`#/packages/${await api.upload(bound)}`);
  await api.start(oldest);
  await inBrowser(server.url, async (page) => {
    const packages = region(page, "Packages");
    await sees(packages, "1–15 of 16");
    assert.deepEqual(await packages.getByRole("link").evaluateAll((links) => links.map((each) => each.hash)), later);
    await field(page, "Search packages").fill("delivery");
    await shows(packages, 1);
    assert.deepEqual(await names(packages), ["Delivery notices 3.2"]);
    await link(region(page, "Recent jobs"), "Delivery notices 3.2").click();
    await jobIs(page, "WAITING");
    await link(page.getByRole("heading"), "Delivery notices 3.2").click();
    await button(page, "Start").waitFor();
    assert.equal(page.url(), `${server.url}/#/packages/${oldest}`);
    assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), "Delivery notices 3.2");
    assert.equal(await page.title(), "Delivery notices 3.2 · testlab");
  });
});
