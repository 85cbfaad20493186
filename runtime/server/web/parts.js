// Small pieces that several views use.

import { append, el, fill, setText } from "./dom.js";
import { clock, count, dotted, plain } from "./format.js";

/** @import { Child } from "./dom.js" */
/** @import { Checkpoint } from "./types.js" */

const SHOWN_CHARACTERS = 20_000;
const SHOWN_ITEMS = 100;

/** @param {string} status One of the server's own words, which also picks the colour. @param {string} [text] */
export function badge(status, text = status.replaceAll("_", " ")) {
  return el("span", `badge ${status}`, text);
}

/** @param {string} text */
export const heading = (text) => el("h3", "caption", text);

/** @param {string} term @param {...Child} value */
export const fact = (term, ...value) => el("div", "", el("dt", "", term), el("dd", "", value));

/** @param {string} title @param {...Child} content */
export const section = (title, ...content) => el("section", { ariaLabel: title }, el("h2", "", title), content);

/** @param {string[]} names */
export const chips = (names) => names.map((name) => el("code", "chip", name));

/** A value that one click selects. @param {unknown} value */
export const selectable = (value) => el("code", "chip whole", plain(value));

/** A message of the server's, in which backticks enclose code. @param {string} text */
export const withCode = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", "", part) : part));

/** Laying out megabytes of text takes seconds, so the rest waits for a click. @param {string} text */
export function preformatted(text) {
  const box = el("pre", "", text.slice(0, SHOWN_CHARACTERS));
  const onclick = () => fill(box, text);
  if (text.length > SHOWN_CHARACTERS) {
    append(box, ["… ", el("button", { type: "button", onclick }, `Show all ${count(text.length, "character")}`)]);
  }
  return box;
}

/** @param {string} title @param {string} text */
export const block = (title, text) => el("div", "", heading(title), preformatted(text));

/** Its content is built when it is first opened. @param {Child} summary @param {() => Child} content */
export function disclosure(summary, content) {
  const details = el("details", "", el("summary", "", summary));
  details.addEventListener("toggle", () => append(details, el("div", "inside", content())), { once: true });
  return details;
}

/**
 * Shows a list that may be long and may still grow, a hundred items at a time. Call `update` when it has grown.
 * @template Item
 * @param {string | null} title
 * @param {Item[]} items
 * @param {(item: Item) => Child} render
 */
export function growingList(title, items, render) {
  let [shown, wanted] = [0, SHOWN_ITEMS];
  const list = el("div", "lines");
  const more = el("button", { type: "button", className: "more" });
  const element = el("div", "", title && heading(title), list, more);
  const update = () => {
    for (; shown < Math.min(wanted, items.length); shown++) append(list, render(items[shown]));
    element.hidden = items.length === 0;
    more.hidden = shown === items.length;
    setText(more, `Show more (${items.length - shown} left)`);
  };
  more.onclick = () => {
    wanted += SHOWN_ITEMS;
    update();
  };
  update();
  return { element, update };
}

/** @type {Record<string, string>} */
const DIRECTIONS = { inbound: "a call comes in", outbound: "you act", internal: "you choose" };

/** @param {Checkpoint} checkpoint */
export function checkpointLine(checkpoint) {
  const { state, timeout_s: timeout } = checkpoint;
  const notes = dotted(checkpoint.test_name, DIRECTIONS[checkpoint.direction], timeout !== null && `within ${clock(timeout)}`,
    checkpoint.conditional && "only on some paths", checkpoint.repeated && "may repeat");
  return el("li", "line",
    state && badge(state.toUpperCase()),
    el("div", "grow",
      el("div", "", checkpoint.label ?? checkpoint.name ?? checkpoint.step_id ?? checkpoint.uses),
      !state && checkpoint.description && el("div", "muted", checkpoint.description),
      el("div", "muted small", notes)));
}
