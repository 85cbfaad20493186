// The bearer token. It lasts as long as the tab.

import { el } from "./dom.js";

const KEY = "testlab-token";
const VISIBLE_ASCII = "[!-~]+";

/** @type {Promise<void> | undefined} */
let asking;

export const token = () => sessionStorage.getItem(KEY);

/** Takes the token from a link that the server printed, and removes it from the address. */
export function takeTokenFromLink() {
  const given = new RegExp(`^#token=(${VISIBLE_ASCII})$`).exec(location.hash)?.[1];
  if (!given) return;
  sessionStorage.setItem(KEY, given);
  history.replaceState(null, "", "#/");
}

/** Resolves when the user has typed a token. Requests that are refused together share one question. */
export function askForToken() {
  asking ??= ask().finally(() => (asking = undefined));
  return asking;
}

/** @returns {Promise<void>} */
function ask() {
  const field = el("input", { type: "password", required: true, autocomplete: "off", pattern: ` *${VISIBLE_ASCII} *` });
  const form = el("form", "stack",
    el("h2", { id: "token-title" }, "This server needs a token"),
    el("p", "muted", "It is the ", el("code", "", "api_token"), " setting, or the one that ",
      el("code", "", "testlab serve"), " printed when it started. This tab keeps it until you close it."),
    token() && el("p", { className: "banner FAILED", role: "alert" }, "The server refused that token. Try again."),
    el("label", "field", el("b", "", "Token"), field),
    el("button", "primary", "Continue"));
  const dialog = el("dialog", "card", form);
  dialog.setAttribute("aria-labelledby", "token-title");
  sessionStorage.removeItem(KEY);
  document.body.append(dialog);
  dialog.showModal();
  // Nothing works without a token, so there is nothing to go back to.
  dialog.onclose = () => dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(KEY, field.value.trim());
      dialog.remove();
      resolve();
    };
  });
}
