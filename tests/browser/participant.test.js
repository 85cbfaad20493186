// The page of a server that has users.

import assert from "node:assert/strict";
import { test } from "node:test";
import { client } from "./client.js";
import { checkLayout, compile, execute, inBrowser, startRecorder, startServer, startService } from "./lab.js";
import { around, button, copy, field, fillIn, goHome, group, jobIs, link, region, sees, signIn, start } from "./operator.js";

const answer = (_request, response) => response.end();
const [form, hook, registry, engine, common, unlisted] = await Promise.all([
  compile("form"), compile("hook"), startRecorder(), startService(answer), startService(answer), startService(answer),
]);

async function hostedServer(settings) {
  const server = await startServer(settings);
  const tokens = {
    lab: await server.addUser("lab", "--admin"),
    acme: await server.addUser("acme", "--allow", registry.url),
    rival: await server.addUser("rival"),
  };
  const admin = client(server, tokens.lab);
  return { server, tokens, packages: { form: await admin.upload(form), hook: await admin.upload(hook) } };
}

test("a participant is offered only what they may do, and tests their own system", async () => {
  const { server, tokens, packages } = await hostedServer({
    TESTLAB_ENGINE_DTR_BASE_URL: engine.url,
    TESTLAB_ENGINE_DTR_SUBMODEL_BASE_URL: engine.url,
    TESTLAB_SUT_DTR_BASE_URL: common.url,
  });
  await client(server, tokens.rival).start(packages.hook);
  await inBrowser(server.url, async (page) => {
    await signIn(page, tokens.acme);
    await sees(page, "Signed in as acme");
    await sees(region(page, "Your addresses"), registry.url);
    await sees(page, "No jobs yet");
    assert.deepEqual(await page.getByRole("button").allInnerTexts(), ["Sign out"]);
    await checkLayout(page, "participant-home");

    await link(page, "Certificate exchange 2.1").click();
    const sut = group(page, "sut.dtr");
    assert.equal(await field(sut, "base_url").getAttribute("placeholder"), "The server's is used if empty");
    assert.equal(await group(page, "engine.dtr").count(), 0);
    await field(page, "Skip A test that fails").check();
    await fillIn(page, { filter: "{kind: shaft}", base_url: unlisted.url });
    await button(page, "Start").click();
    await sees(around(sut, "base_url"), /^base_url cannot be used/);
    await checkLayout(page, "participant-form");
    await start(page, { base_url: registry.url });
    await jobIs(page, "PASSED WITH CAVEATS");
    assert.deepEqual(registry.bodies.at(-1).filter, { kind: "shaft" });

    await button(page, "Sign out").click();
    await field(page, "Token").waitFor();
    assert.doesNotMatch(await page.locator("body").innerText(), /acme|Certificate/);
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  }, { expected: /status of 401/ });
});

test("an administrator sees whose job it is, and only its owner gets the command", async () => {
  const { server, tokens, packages } = await hostedServer();
  const job = await client(server, tokens.acme).start(packages.hook);
  await inBrowser(`${server.url}/#token=${tokens.lab}`, async (page) => {
    await sees(region(page, "Needs you"), /^acme · /);
    await checkLayout(page, "admin-home");
    await page.goto(job);
    await sees(page, "Only acme is shown the command");
    await sees(page.locator("main header"), /^acme$/);
    assert.equal(await button(page, "Copy").count(), 0);
    await checkLayout(page, "admin-job");
  });
  await inBrowser(job, async (page) => {
    await signIn(page, tokens.acme);
    await execute("sh", "-c", await copy(region(page, "Waiting for a call")));
    await jobIs(page, "PASSED");
    await goHome(page);
    await link(page, "Certificate exchange 2.1").click();
    await sees(group(page, "engine.dtr"), "Ask the administrator to set it");
    assert.equal(await group(page, "engine.dtr").getByRole("textbox").count(), 0);
  }, { expected: /status of 401/ });
});

test("when a token stops working, the page is drawn anew for whoever signs in next", async () => {
  const { server, tokens } = await hostedServer();
  await inBrowser(`${server.url}/#token=${tokens.lab}`, async (page) => {
    await button(page, "Upload a package").waitFor();
    await server.removeUser("lab");
    await signIn(page, tokens.rival);
    await sees(page, "Signed in as rival");
    await sees(region(page, "Your addresses"), "No address is listed for you");
    assert.equal(await button(page, "Upload a package").count(), 0);
  }, { expected: /status of 401/ });
});
