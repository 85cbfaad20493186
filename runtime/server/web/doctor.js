// Trying the server's bindings.

import { errorBanner, whileBusy } from "./actions.js";
import { requestJson } from "./api.js";
import { el, fill, setText } from "./dom.js";
import { badge, section } from "./parts.js";

/** @typedef {{setting: string, status: "ok" | "fault" | "unchecked", message: string, remedy: string | null}} Finding */

const TONES = { ok: "PASSED", fault: "FAILED", unchecked: "WARNING" };

export function doctorSection() {
  const errors = errorBanner();
  const list = el("ul", "lines");
  const hint = el("span", { className: "muted", role: "status" }, "It only reads, and takes some seconds.");
  const examine = async () => {
    setText(hint, "Trying…");
    /** @type {{ok: boolean, findings: Finding[]}} */
    const { ok, findings } = await requestJson("doctor", { method: "POST" }).finally(() => setText(hint, ""));
    const outcome = ok ? "No fault was found." : "Correct the server's settings, and restart it.";
    setText(hint, findings.length ? outcome : "The server's settings bind nothing.");
    fill(list, findings.map(findingLine));
  };
  const button = el("button", "", "Try the bindings");
  button.onclick = () => whileBusy(button, () => errors.attempt("The bindings were not tried", examine));
  return section("Bindings", el("div", "card", el("div", "actions", button, hint), errors.element, list));
}

/** @param {Finding} finding */
function findingLine({ setting, status, message, remedy }) {
  return el("li", "line",
    badge(TONES[status], status.toUpperCase()),
    el("div", "grow",
      el("code", "", setting),
      el("div", "", message),
      remedy && el("div", "muted", `Remedy: ${remedy}`)));
}
