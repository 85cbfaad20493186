// The bearer token. It lasts as long as the tab.

import { el } from "./dom.js";

const KEY = "testlab-token";
// Anything that a header can carry, and that is not blank.
const TOKEN = String.raw`\s*[^\s\p{Cc}]\P{Cc}*`;

/** @type {Promise<void> | undefined} */
let asking;

/** Fires `change` when a token has been typed, which may be another user's. */
export const tokenEvents = new EventTarget();

export const token = () => sessionStorage.getItem(KEY);

export const forgetToken = () => sessionStorage.removeItem(KEY);

/** The header's value. `fetch` sends each character as one byte, so the token is spelled in UTF-8 first. */
export function authorization() {
  const text = token();
  return text && `Bearer ${String.fromCharCode(...new TextEncoder().encode(text))}`;
}

/** Takes the token from a link, and removes it from the address. */
export function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return;
  // Only percent escapes are decoded: `+` and `&` are part of the token.
  const given = new URLSearchParams(location.hash.slice(1).replace(/[+&]/g, encodeURIComponent)).get("token") ?? "";
  if (new RegExp(`^${TOKEN}$`, "u").test(given)) sessionStorage.setItem(KEY, given.trim());
  history.replaceState(null, "", "#/");
}

/** Resolves when the user has typed a token. Requests that are refused together share one question. */
export function askForToken() {
  asking ??= ask().finally(() => (asking = undefined));
  return asking;
}

/** @returns {Promise<void>} */
function ask() {
  const field = el("input", { type: "password", required: true, autocomplete: "off", pattern: TOKEN });
  const form = el("form", "stack",
    el("h2", { id: "token-title" }, "This server needs a token"),
    el("p", "muted", "Enter the one that the administrator gave you. This tab keeps it until you close it or sign out."),
    el("p", "muted small", "If you run the server, use the ", el("code", "", "api_token"), " setting, or the token that ",
      el("code", "", "testlab serve"), " or ", el("code", "", "testlab users add"), " printed."),
    token() && el("p", { className: "banner FAILED", role: "alert" }, "The server refused that token. Try again."),
    el("label", "field", el("b", "", "Token"), field),
    el("button", "primary", "Continue"));
  const dialog = el("dialog", "card", form);
  dialog.setAttribute("aria-labelledby", "token-title");
  forgetToken();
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
      tokenEvents.dispatchEvent(new Event("change"));
    };
  });
}
