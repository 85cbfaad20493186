// Shows the view that the address names.

import { showAccount } from "./account.js";
import { dropGoodNews } from "./actions.js";
import { Refusal } from "./api.js";
import { readJson } from "./connection.js";
import { el, fill } from "./dom.js";
import { messageOf } from "./format.js";
import { showHome } from "./home.js";
import { showJob } from "./job.js";
import { showPackage, showPackageOfJob } from "./package.js";
import { withCode } from "./parts.js";
import { takeTokenFromLink, tokenEvents } from "./token.js";

/** @import { User } from "./types.js" */

const GONE = "The server has no such job or package for you. It may have been deleted.";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let leaving = new AbortController();
/** Whom the open view was made for. @type {User | undefined} */
let user;

async function route() {
  takeTokenFromLink();
  dropGoodNews();
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  // Each view has its own element, so one that was left while loading cannot draw over the next.
  const view = el("div", "", el("p", "empty loading", "Loading…"));
  fill(main, view);
  document.title = "testlab";
  const [, kind, id, again] = /^#\/(packages|jobs)\/([0-9a-f]+)(\/again)?$/.exec(location.hash) ?? [];
  try {
    user = undefined;
    const visit = { view, user: await readJson("me", signal), signal };
    showAccount((user = visit.user));
    if (kind === "packages") await showPackage(visit, id);
    else if (again) await showPackageOfJob(visit, id);
    else if (kind === "jobs") await showJob(visit, id);
    else await showHome(visit);
  } catch (error) {
    if (!signal.aborted) fill(view, failure(error));
  }
}

/** The same user keeps their view, and what they have typed in it. */
async function rerouteForAnotherUser() {
  if (!user) return;
  /** @type {User | null} */
  const now = await readJson("me", leaving.signal).catch(() => null);
  if (!now || !user) return;
  if (now.name === user.name && now.admin === user.admin) showAccount(now);
  else await route();
}

/** @param {unknown} error */
function failure(error) {
  const isGone = error instanceof Refusal && error.status === 404;
  return el("div", "card edged FAILED stack",
    el("h1", "", "This page cannot be shown"),
    el("p", { role: "alert" }, isGone ? GONE : withCode(messageOf(error))),
    el("div", "actions",
      el("button", { onclick: route }, "Try again"),
      el("a", { href: "#/" }, "Back to packages and jobs")));
}

addEventListener("hashchange", () => {
  void route();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
tokenEvents.addEventListener("change", rerouteForAnotherUser);
// A file that is dropped beside the upload area would otherwise replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
void route();
