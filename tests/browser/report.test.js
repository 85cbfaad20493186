// The HTML report of `testlab run`, as an auditor reads it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { checkLayout, compile, inBrowser, probe, startService, startTwinService, testlab, work } from "./lab.js";
import { open, sees } from "./operator.js";

const SECRET = "correct-horse-battery";
const LABEL = "<html>\n  </pre></details><script>document.title = 'taken'</script><img src=x.png>\n  \x1b[2J\0\u202eGearbox\n</html>";

function answer(request, response) {
  const isLabel = request.url === "/label";
  response.writeHead(200, { "Content-Type": isLabel ? "text/html; charset=utf-8" : "application/json" });
  response.end(isLabel ? LABEL : JSON.stringify({ result: ["gearbox"], caller: request.headers["x-registry"] }));
}

const [audit, service, other] = await Promise.all([compile("audit", { files: probe }), startService(answer), startTwinService()]);
const report = join(work, "report.html");
const inputs = [`base_url=${service.url}`, `other_url=${other.url}`, `api_key=${SECRET}`].flatMap((input) => ["--var", input]);
await assert.rejects(testlab("run", audit, "--yes", ...inputs, "--report", `html=${report}`), { code: 1, stdout: /FAIL/ });

const inReport = (read) => inBrowser(pathToFileURL(report).href, read);
const row = (page, title) => page.getByRole("row").filter({ has: page.getByRole("rowheader", { name: title }) });

test("the report has the verdicts, the failures, the CACs and the components", () => inReport(async (page) => {
  await checkLayout(page, "audit");
  await sees(page.locator("header"), "1 passed, 2 failed, 0 skipped");
  const verdicts = { "can be looked up": "PASSED", "has a label": "FAILED", "can be followed": "FAILED" };
  const coverage = { ":LOOKUP": "PASSED", ":PAGING": "WARNING", ":LABEL": "FAILED", ":LINKS": "INCOMPLETE" };
  for (const [title, status] of Object.entries({ ...verdicts, ...coverage })) {
    assert.equal(await row(page, title).locator(".badge").innerText(), status, title);
  }
  const [expected, actual] = await page.locator("article", { hasText: "The label names the part" }).locator("pre").allInnerTexts();
  assert.equal(expected, '"Gearbox"');
  assert.match(actual, /<\/pre><\/details><script>/);
  await sees(row(page, /^probe/), service.url);
  await sees(row(page, /^probe/), `GET ${other.url}`);
}));

test("a bar of the timeline leads to its step, whose call is a masked curl command", () => inReport(async (page) => {
  await row(page, "can be looked up").locator(".track a").click();
  await open(page, `POST ${service.url}/lookup`);
  await sees(page, /^curl .* --header 'x-registry: \*\*\*'/);
  await sees(page, '"caller": "***"');
  assert.ok(!(await readFile(report, "utf8")).includes(SECRET));
}));

test("markup and control characters in a reply are shown as text", () => inReport(async (page) => {
  await page.locator("details").evaluateAll((all) => all.forEach((each) => (each.open = true)));
  await checkLayout(page, "audit-open");
  assert.equal(await page.title(), "FAILED: Part audit");
  assert.equal(await page.locator("script, [src], a:not([href^='#'])").count(), 0);
  await sees(page, String.raw`\u{202e}Gearbox`);
  assert.doesNotMatch(await readFile(report, "utf8"), /[^\P{Cc}\n]|\u202e/u);
}));
