// What an operator does and sees on the page.

import { join } from "node:path";
import { work } from "./lab.js";

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });

export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const field = (scope, name) => scope.getByLabel(name, { exact: true });
export const group = (page, name) => page.getByRole("group", { name, exact: true });

/** A field with its notes and its message. */
export const around = (scope, name) => field(scope, name).locator("..");

/** Waits until the text is on the screen. */
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export const jobIs = (page, status) => page.getByRole("status").getByText(status, { exact: true }).waitFor();

export const step = (page, title) => page.locator(".step").filter({ has: page.locator("> summary", { hasText: title }) });

export const open = (scope, title) => scope.locator("summary", { hasText: title }).first().click();

export async function upload(page, file) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Upload a package").click()]);
  await chooser.setFiles(file);
}

export async function fillIn(scope, values) {
  for (const [name, value] of Object.entries(values)) await field(scope, name).fill(value);
}

export async function paste(control, text) {
  await control.page().context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await control.evaluate((_, copied) => navigator.clipboard.writeText(copied), text);
  await control.press("ControlOrMeta+V");
}

/** Presses Copy, and returns what is then on the clipboard. */
export async function copy(scope) {
  await scope.page().context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await button(scope, "Copy").click();
  await button(scope, "Copied").waitFor();
  return scope.page().evaluate(() => navigator.clipboard.readText());
}

export const jobHasStarted = (page) => page.waitForURL(/#\/jobs\/\w+$/);

export async function start(page, inputs = {}) {
  await fillIn(page, inputs);
  await button(page, "Start").click();
  await jobHasStarted(page);
}

export async function cancel(page) {
  await button(page, "Cancel").click();
  await button(page, "Cancel job").click();
}

export async function signIn(page, token) {
  await field(page, "Token").fill(token);
  await field(page, "Token").press("Enter");
}

export const goHome = (page) => page.getByRole("link", { name: "Packages and jobs", exact: true }).click();

/** Returns the path of the saved file. */
export async function downloadReport(page, format) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, format).click()]);
  const path = join(work, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}
