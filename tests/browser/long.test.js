// A job with thousands of steps, and a stream that breaks.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compile, inBrowser, startServer } from "./lab.js";
import { button, open, sees, start, upload } from "./operator.js";

const STEPS = 2000;

const check = (value) => ({ uses: "validate/assert", with: { input: "value", operator: "equals", value } });
const echo = (id, value, validate) => ({ id, uses: "util/log", with: { value }, validate });
const execution = Array.from({ length: STEPS - 1 }, (_, index) => echo(`step_${index}`, index, [check(index)]));
execution.push(echo("last", "found", [...Array(150).fill(check("found")), check("wanted")]));
const source = { kind: "test", syntax: "v1-alpha", id: "long", namespace: "long", metadata: { name: "Long" }, execution };
const long = await compile("long", { files: { "tests/long.yaml": JSON.stringify(source) } });

async function assertEachStepOnce(page) {
  await sees(page.locator("main header"), `${STEPS + 149} passed, 1 failed`);
  const titles = await page.evaluate(() => [...document.querySelectorAll(".step > summary > .grow")].map((each) => each.textContent));
  assert.deepEqual(titles, execution.map(({ id }) => `${id} util/log`));
}

/** Ends the next stream in the middle of a frame. The result gets that frame's id and what the page then asks for. */
async function breakNextStream(page) {
  const seen = {};
  await page.route("**/stream?*", async (route) => {
    if (seen.broken) {
      seen.resumedAfter ??= Number(route.request().headers()["last-event-id"]);
      return route.continue();
    }
    const whole = await (await fetch(route.request().url())).text();
    const body = whole.slice(0, whole.indexOf("data:", 100_000) + 20);
    seen.broken = Number(body.match(/^id: \d+$/gm).at(-1).slice(4));
    await route.fulfill({ contentType: "text/event-stream", body });
  });
  return seen;
}

test("each step is shown once, live and after a broken stream, and the failure can be found", async () => {
  await inBrowser((await startServer()).url, async (page) => {
    await upload(page, long);
    await start(page);
    await page.waitForFunction(() => document.title.startsWith("FAILED"), null, { polling: 250 });
    await assertEachStepOnce(page);
    assert.ok((await page.locator(".step > .inside").count()) <= 1, "closed steps are not built");

    const reconnection = await breakNextStream(page);
    await page.reload();
    await assertEachStepOnce(page);
    assert.equal(reconnection.resumedAfter, reconnection.broken - 1);

    await page.locator(".above").getByLabel("Only failures").check();
    const failed = page.locator(".step:visible");
    assert.equal(await failed.count(), 1);
    await sees(failed, '"wanted"');
    await button(failed, "Show more (51 left)").click();
    assert.equal(await failed.locator(".badge.PASSED").count(), 150);
    await open(failed, "Inputs and output");
    await sees(failed, '"value": "found"');
  });
});
