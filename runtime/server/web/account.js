// Who is signed in, and what they may reach.

import { el, fill } from "./dom.js";
import { chips } from "./parts.js";
import { forgetToken, token } from "./token.js";

/** @import { User } from "./types.js" */

const place = /** @type {HTMLElement} */ (document.querySelector("#account"));

/** A server that needs no token has nobody to name. @param {User} user */
export function showAccount({ name, admin }) {
  fill(place, token() && [
    el("span", "", el("span", "muted", "Signed in as "), el("b", "", name ?? "administrator"),
      name && admin && [" ", el("span", "tag", "administrator")]),
    el("button", { onclick: signOut }, "Sign out"),
  ]);
}

/** The reload leaves nothing of this user's on the page. */
function signOut() {
  forgetToken();
  history.replaceState(null, "", "#/");
  location.reload();
}

/** @param {User} participant */
export function originList({ origins }) {
  if (origins.length === 0) return el("p", "muted", "No address is listed for you yet. Ask the administrator to list those of your system.");
  return el("div", "",
    el("p", "muted", "Your jobs may call these addresses, beside the server's own bindings. The administrator can list more."),
    chips(origins));
}
