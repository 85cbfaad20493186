// What the browser tests run against: `testlab serve`, the example service and Chromium, all on loopback.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

const PATIENCE_MS = 120_000;
const { TESTLAB, CHROMIUM, SCREENSHOTS, PATH } = process.env;

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const work = await mkdtemp(join(tmpdir(), "testlab-browser-"));

// No settings of the user's reach the programs.
const isolated = (home, settings) => ({ cwd: home, env: { PATH, HOME: home, ...settings } });
const children = [];
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });

after(async () => {
  await browser.close();
  await Promise.all(children.map((stop) => stop()));
  await rm(work, { recursive: true, force: true });
});

/** Starts a program, and resolves when it has printed its address. */
async function listen(program, args, options) {
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "inherit"], timeout: 15 * PATIENCE_MS });
  const exited = once(child, "exit");
  const stop = async (signal = "SIGKILL") => {
    child.kill(signal);
    await exited;
  };
  children.push(stop);
  const url = await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
      if (address) resolve(address[0]);
    });
    exited.then(() => reject(new Error(`${program} ended before it printed its address`)), reject);
  });
  return { url, stop };
}

export const startTwinService = () => listen("python3", [inRepository("examples/twin-service/service.py")]);

/** Serves a test's own replies, over TLS if it gives a key and a certificate. */
export async function startService(answer, tls) {
  const service = tls ? createTlsServer(tls, answer) : createServer(answer);
  await once(service.listen(0, "127.0.0.1"), "listening");
  children.push(() => service.close().closeAllConnections());
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${service.address().port}` };
}

export async function startServer(settings = {}) {
  const home = await mkdtemp(join(work, "server-"));
  const serve = (port) => listen(TESTLAB, ["serve", "--host", "127.0.0.1", "--port", port, "--log-level", "warn"], isolated(home, settings));
  const server = await serve("0");
  const users = (...args) => promisify(execFile)(TESTLAB, ["users", ...args], isolated(home, settings));
  /** Resolves to the user's token. */
  const addUser = async (name, ...flags) => JSON.parse((await users("add", name, ...flags, "--json")).stdout).token;
  return { ...server, addUser, removeUser: (name) => users("remove", name), restart: () => serve(new URL(server.url).port) };
}

export const execute = (program, ...args) => promisify(execFile)(program, args, isolated(work));
export const testlab = (...args) => execute(TESTLAB, ...args);

/** A service that keeps the JSON bodies which it is sent. */
export async function startRecorder() {
  const bodies = [];
  const service = await startService(async (request, response) => {
    bodies.push(await json(request));
    response.end();
  });
  return { ...service, bodies };
}

/** The files of a TCK that ships the probe component. */
export const probe = { "components/probe.wasm": await readFile(inRepository("tests/guests/frozen/probe-1.0.0.wasm")) };

/** Packs a TCK of `tcks/`, with `files` added to it, and returns the package's path. */
export async function compile(name, { files = {}, flags = [] } = {}) {
  const source = join(work, name);
  await cp(inRepository(`tests/browser/tcks/${name}`), source, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    await mkdir(join(source, path, ".."), { recursive: true });
    await writeFile(join(source, path), content);
  }
  const output = join(work, `${name}-1.0.tck`);
  await testlab("compile", source, "--output", output, ...flags);
  return output;
}

/** Runs `walk` in a new tab, and fails on any error in its console that `expected` does not match. */
export async function inBrowser(url, walk, { expected, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1180, height: 800 }, locale: "en-GB", ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  context.on("weberror", (error) => errors.push(String(error.error())));
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  const page = await context.newPage();
  try {
    await page.goto(url);
    await walk(page);
  } catch (error) {
    console.error(errors, (await page.locator("body").innerText()).slice(0, 3000));
    throw error;
  } finally {
    await context.close();
  }
  assert.deepEqual(errors.filter((text) => !expected?.test(text)), []);
}

/** Keeps the page's requests to `pattern` from the server until the returned function is called. */
export async function holdBack(page, pattern, method = "POST") {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(pattern, async (route) => {
    if (route.request().method() === method) await released;
    await route.fallback();
  });
  return release;
}

/** Checks that nothing sticks out of a phone's screen, and saves pictures if they are wanted. */
export async function checkLayout(page, name) {
  const wide = page.viewportSize();
  const save = (suffix) => SCREENSHOTS && page.screenshot({ path: join(SCREENSHOTS, `${name}${suffix}.png`), fullPage: true });
  await save("");
  await page.setViewportSize({ width: 375, height: 700 });
  await page.emulateMedia({ colorScheme: "dark" });
  await save("-narrow-dark");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth > innerWidth), false, `${name} is too wide`);
  await page.setViewportSize(wide);
  await page.emulateMedia({ colorScheme: "light" });
}
