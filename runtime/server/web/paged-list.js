// One page of a list that the server holds.

import { request, unreachable } from "./api.js";
import { patiently } from "./connection.js";
import { el, fill, setText } from "./dom.js";

const PAGE_SIZE = 15;
const TYPING_MS = 200;

/**
 * `filter` gives the part of the query that the user chose, and `query` the rest.
 * @template Item
 * @param {{path: string, query: Record<string, string>, filter?: () => Record<string, string>, empty: string,
 *   rows: (items: Item[]) => HTMLElement[]}} list
 * @param {AbortSignal} signal
 */
export function pagedList({ path, query, filter = () => ({}), empty, rows }, signal) {
  let offset = 0;
  let shown = "";
  const items = el("ul", "lines");
  const problem = el("p", { className: "banner FAILED", role: "alert" });
  const range = el("span", "muted small grow");
  const previous = el("button", { onclick: () => turnTo(offset - PAGE_SIZE) }, "Previous");
  const next = el("button", { onclick: () => turnTo(offset + PAGE_SIZE) }, "Next");
  const pager = el("div", { className: "actions pager", hidden: true }, range, previous, next);
  const address = () => `${path}?${new URLSearchParams({ ...query, ...filter(), limit: `${PAGE_SIZE}`, offset: `${offset}` })}`;

  /** @param {number} first @returns {Promise<void>} */
  function turnTo(first) {
    offset = Math.max(0, first);
    return refresh();
  }

  async function load() {
    const asked = address();
    const response = await request(asked, { signal });
    const [text, total] = [await response.text().catch(unreachable), Number(response.headers.get("X-Total-Count"))];
    if (asked !== address()) return;
    if (offset > 0 && offset >= total) return turnTo(offset - PAGE_SIZE);
    pager.hidden = total <= PAGE_SIZE;
    previous.disabled = offset === 0;
    next.disabled = offset + PAGE_SIZE >= total;
    setText(range, `${offset + 1}–${Math.min(total, offset + PAGE_SIZE)} of ${total}`);
    if (asked + text === shown) return;
    shown = asked + text;
    const focused = items.querySelector("li:focus-within")?.querySelector("a")?.href;
    fill(items, total ? rows(JSON.parse(text)) : el("li", "empty", Object.keys(filter()).length ? "Nothing matches." : empty));
    [...items.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  }

  /** @returns {Promise<void>} */
  function refresh() {
    return patiently(load, signal).then(() => fill(problem), (error) => setText(problem, error.message));
  }

  return { element: el("div", "", problem, items, pager), refresh, rewind: () => turnTo(0) };
}

/**
 * Makes a control filter a list. Its value is kept in the history's entry, so Back returns to the same list.
 * @template {HTMLInputElement | HTMLSelectElement} Control
 * @param {Control} control
 * @param {string} label
 * @param {() => void} onChange
 */
export function filterControl(control, label, onChange) {
  let due = 0;
  control.ariaLabel = label;
  control.value = history.state?.[label] ?? "";
  control.oninput = () => {
    history.replaceState({ ...history.state, [label]: control.value }, "");
    clearTimeout(due);
    due = setTimeout(onChange, TYPING_MS);
  };
  return control;
}

/** @param {HTMLInputElement} box @returns {Record<string, string>} */
export const searchOf = (box) => (box.value.trim() ? { search: box.value.trim() } : {});
