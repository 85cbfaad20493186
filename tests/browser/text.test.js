// Text from a TCK or from a reply stays text.

import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { checkLayout, compile, inBrowser, startServer, startService } from "./lab.js";
import { button, downloadReport, jobIs, region, sees, start, step, upload } from "./operator.js";

const IN_TCK = '<mark>loud</mark><img src="x.png"><a href="#/elsewhere">link</a>';
const IN_REPLY = "</pre><mark>reply</mark><img src=y.png>";

function answer(_request, response) {
  response.writeHead(200, { "Content-Type": "application/json", "X-Note": IN_REPLY });
  response.end(`{"text": "${IN_REPLY}", "serial": 9007199254740993}`);
}

/** Opens everything, then looks for the elements that the markup would have made. */
async function assertText(page, ...texts) {
  await sees(page, IN_TCK);
  // Content is built when it is opened, and may hold more to open.
  await page.waitForFunction(() => {
    const closed = [...document.querySelectorAll("details")].filter((each) => !each.open || each.children.length < 2);
    for (const each of closed) each.open = true;
    return closed.length === 0;
  });
  for (const text of texts) await sees(page, text);
  assert.equal(await page.locator('mark, img[src$=".png"], a[href*="elsewhere"]').count(), 0);
}

test("markup, marks of direction and long integers are shown as they were written", async () => {
  const [markup, server, service] = await Promise.all([compile("markup"), startServer(), startService(answer)]);
  await inBrowser(server.url, async (page) => {
    await upload(page, markup);
    await assertText(page, "UNSIGNED");
    await checkLayout(page, "markup-package");
    await start(page, { base_url: service.url });
    await region(page, "Your choice").waitFor();
    await assertText(page, "right\\u{202e}left");
    await checkLayout(page, "markup-choice");
    await page.getByRole("radio").first().check();
    await button(page, "Answer").click();
    await jobIs(page, "FAILED");
    await assertText(page, `x-note: ${IN_REPLY}`, `"text": "${IN_REPLY}"`);
    const values = await step(page, "fetch").locator("details", { hasText: /Serial serial|Serial body/ }).locator("pre").allInnerTexts();
    assert.deepEqual(values, ["9007199254740992", "9007199254740993"]);
    await inBrowser(pathToFileURL(await downloadReport(page, "HTML")).href, (report) => assertText(report, `x-note: ${IN_REPLY}`));
  });
});
