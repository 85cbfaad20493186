// One page of a list that the server holds.

import { request } from "./api.js";
import { el, fill, setText } from "./dom.js";

/**
 * @template Item
 * @param {{path: string, pageSize: number, empty: string, rows: (items: Item[]) => HTMLElement[]}} list
 * @param {AbortSignal} signal
 */
export function pagedList({ path, pageSize, empty, rows }, signal) {
  let offset = 0;
  let shown = "";
  const items = el("ul", "lines");
  const problem = el("p", { className: "banner FAILED", role: "alert" });
  const range = el("span", "muted small grow");
  const previous = el("button", { onclick: () => turn(-pageSize) }, "Previous");
  const next = el("button", { onclick: () => turn(pageSize) }, "Next");
  const pager = el("div", { className: "actions pager", hidden: true }, range, previous, next);

  /** @param {number} by @returns {Promise<void>} */
  function turn(by) {
    offset = Math.max(0, offset + by);
    return refresh();
  }

  async function load() {
    const asked = offset;
    const response = await request(`${path}?limit=${pageSize}&offset=${asked}`, { signal });
    const [text, total] = [await response.text(), Number(response.headers.get("X-Total-Count"))];
    if (asked !== offset) return;
    if (offset > 0 && offset >= total) return turn(-pageSize);
    pager.hidden = total <= pageSize;
    previous.disabled = offset === 0;
    next.disabled = offset + pageSize >= total;
    setText(range, `${offset + 1}–${Math.min(total, offset + pageSize)} of ${total}`);
    if (text === shown) return;
    shown = text;
    const focused = document.activeElement?.closest("li")?.querySelector("a")?.href;
    fill(items, total ? rows(JSON.parse(text)) : el("li", "empty", empty));
    [...items.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
  }

  /** @returns {Promise<void>} */
  function refresh() {
    return load().then(() => fill(problem), (error) => setText(problem, error.message));
  }

  return { element: el("div", "", problem, items, pager), refresh };
}
