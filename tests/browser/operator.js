// What an operator does and sees on the page.

import { join } from "node:path";
import { work } from "./lab.js";

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Waits until the text is on the screen. */
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();

export const jobIs = (page, status) => page.getByRole("status").getByText(status, { exact: true }).waitFor();

export const step = (page, title) => page.locator(".step").filter({ has: page.locator("> summary", { hasText: title }) });

export const open = (scope, title) => scope.locator("summary", { hasText: title }).first().click();

export async function upload(page, file) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Upload a package").click()]);
  await chooser.setFiles(file);
}

export async function start(page, inputs = {}) {
  for (const [name, value] of Object.entries(inputs)) await page.getByLabel(name).fill(value);
  await button(page, "Start").click();
  await page.waitForURL(/#\/jobs\//);
}

export const goHome = (page) => page.getByRole("link", { name: "Packages and jobs", exact: true }).click();

/** Returns the path of the saved file. */
export async function downloadReport(page, format) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, format).click()]);
  const path = join(work, download.suggestedFilename());
  await download.saveAs(path);
  return path;
}
