// Shows the view that the address names.

import { el, fill } from "./dom.js";
import { messageOf } from "./format.js";
import { showHome } from "./home.js";
import { showJob } from "./job.js";
import { showPackage, showPackageOfJob } from "./package.js";
import { takeTokenFromLink } from "./token.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let leaving = new AbortController();

async function route() {
  takeTokenFromLink();
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  // Each view has its own element, so one that was left while loading cannot draw over the next.
  const view = el("div", "", el("p", "empty loading", "Loading…"));
  fill(main, view);
  document.title = "testlab";
  const [, kind, id, again] = /^#\/(packages|jobs)\/([0-9a-f]+)(\/again)?$/.exec(location.hash) ?? [];
  try {
    if (kind === "packages") await showPackage(view, id, signal);
    else if (again) await showPackageOfJob(view, id, signal);
    else if (kind === "jobs") await showJob(view, id, signal);
    else await showHome(view, signal);
  } catch (error) {
    if (!signal.aborted) fill(view, failure(error));
  }
}

/** @param {unknown} error */
function failure(error) {
  return el("div", "card edged FAILED stack",
    el("h1", "", "This page cannot be shown"),
    el("p", { role: "alert" }, messageOf(error)),
    el("div", "actions",
      el("button", { onclick: route }, "Try again"),
      el("a", { href: "#/" }, "Back to packages and jobs")));
}

addEventListener("hashchange", () => {
  void route();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
// A file that is dropped beside the upload area would otherwise replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
void route();
