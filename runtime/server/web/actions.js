// What surrounds a user's action: the question before it, the sign that it is under way, and the word if it fails.

import { append, el, fill, setText } from "./dom.js";
import { messageOf } from "./format.js";
import { withCode } from "./parts.js";

/** @import { Child } from "./dom.js" */

const COPIED_MS = 2000;

/** Says something above whichever view is open, until it is dismissed. @param {string} tone @param {...Child} content */
export function notify(tone, ...content) {
  const notice = el("div", { className: `banner notice ${tone}`, role: "alert" },
    el("span", "grow", content),
    el("button", { onclick: () => notice.remove() }, "Dismiss"));
  document.querySelector("#notices")?.append(notice);
}

/** News of a success is not worth carrying to the next view. */
export function dropGoodNews() {
  for (const notice of document.querySelectorAll(".notice.PASSED")) notice.remove();
}

/** A place for the errors of actions. */
export function errorBanner() {
  const element = el("div", { className: "banner FAILED", role: "alert" });
  /**
   * @param {string} failure What the user is told before the reason, as in "The job was not paused".
   * @param {() => Promise<unknown>} action
   */
  const attempt = async (failure, action) => {
    fill(element);
    await action().catch((error) => {
      const message = [el("b", "", `${failure}: `), withCode(messageOf(error))];
      if (element.isConnected) append(element, el("div", "", message));
      else notify("FAILED", message);
    });
  };
  return { element, attempt };
}

/**
 * Shows a control as busy while its action runs, and ignores it meanwhile. Other controls go on working.
 * @param {HTMLElement} control @param {() => Promise<unknown>} action
 */
export async function whileBusy(control, action) {
  if (control.ariaBusy) return;
  // Unlike `disabled`, this keeps the keyboard's focus.
  control.ariaBusy = control.ariaDisabled = "true";
  await action().finally(() => (control.ariaBusy = control.ariaDisabled = null));
}

/** @param {string} question @param {string} consequence @param {string} action @returns {Promise<boolean>} */
export function confirmed(question, consequence, action) {
  const dialog = el("dialog", { className: "card stack", ariaLabel: question },
    el("h2", "", question),
    el("p", "muted", consequence),
    el("div", "actions",
      el("button", { onclick: () => dialog.close() }, "Go back"),
      el("button", { className: "danger", onclick: () => dialog.close("yes") }, action)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** Text under a caption, with a button that copies it. @param {string} title @param {string} text */
export function copyableBlock(title, text) {
  const box = el("pre", "", text);
  const button = el("button", { type: "button", ariaLive: "polite" }, "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // A page that is served over plain HTTP to another machine has no `clipboard`.
      getSelection()?.selectAllChildren(box);
      if (!document.execCommand("copy")) return setText(button, "Selected: press Ctrl+C");
    }
    setText(button, "Copied");
    setTimeout(() => setText(button, "Copy"), COPIED_MS);
  };
  return el("div", "copyable", el("div", "headline", el("h3", "caption", title), button), box);
}
