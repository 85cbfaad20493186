// The list of packages, where an administrator also uploads and deletes them.

import { confirmed, errorBanner, notify, whileBusy } from "./actions.js";
import { PACKAGES, request, requestJson } from "./api.js";
import { el, setText } from "./dom.js";
import { dotted, moment, packageName, size } from "./format.js";
import { filterControl, pagedList, searchOf } from "./paged-list.js";
import { badge, section } from "./parts.js";

/** @import { Package, Visit } from "./types.js" */

const UPLOAD_HINT = "or drop .tck files here";

/** @param {Visit} visit */
export function packageList({ user, signal }) {
  const errors = errorBanner();
  const list = pagedList({
    path: PACKAGES,
    query: { order: "newest" },
    /** @returns {Record<string, string>} */
    filter: () => searchOf(search),
    empty: `No packages yet. ${user.admin ? "Make one with “testlab compile”, then upload it." : "The administrator uploads them."}`,
    rows: (/** @type {Package[]} */ all) => all.map((stored) => packageLine(stored, user.admin && deleteButton(stored))),
  }, signal);
  const search = filterControl(el("input", { type: "search", placeholder: "Search packages" }), "Search packages", list.rewind);

  /** @param {Package} stored */
  function deleteButton(stored) {
    const name = packageName(stored);
    const button = el("button", { className: "quiet", ariaLabel: `Delete ${name}` }, "Delete");
    button.onclick = () => whileBusy(button, async () => {
      if (!(await confirmed(`Delete ${name}?`, "Its jobs and their reports stay, and queued ones still run.", "Delete package"))) return;
      await errors.attempt(`${name} was not deleted`, () => request(`${PACKAGES}/${stored.package_id}`, { method: "DELETE" }));
      await list.refresh();
    });
    return button;
  }

  /** @param {File} file @param {() => boolean} isAlone */
  const upload = (file, isAlone) => errors.attempt(`${file.name} was not uploaded`, async () => {
    const body = new FormData();
    body.set("file", file);
    /** @type {Package} */
    const stored = await requestJson(PACKAGES, { method: "POST", body });
    const href = `#/packages/${stored.package_id}`;
    // Opening it must not take the user away from something else that they began meanwhile.
    const isOccupied = document.querySelector("dialog, [aria-busy]") || errors.element.hasChildNodes();
    if (isAlone() && !isOccupied && !signal.aborted) return location.assign(href);
    notify(stored.error ? "WARNING" : "PASSED", el("a", { href }, packageName(stored)), ` was uploaded${stored.error ? ", but cannot be run" : ""}.`);
    await list.refresh();
  });

  const card = el("div", "card", user.admin && uploadArea(upload), errors.element, el("div", "filters", search), list.element);
  return { element: section("Packages", card), refresh: list.refresh };
}

/** @param {(file: File, isAlone: () => boolean) => Promise<void>} upload */
function uploadArea(upload) {
  const picker = el("input", { type: "file", accept: ".tck", multiple: true, hidden: true });
  const hint = el("span", { className: "muted", role: "status" }, UPLOAD_HINT);
  const button = el("button", { className: "primary", onclick: () => picker.click() }, "Upload a package");
  const area = el("div", "drop", picker, button, hint);
  /** The first is under way. They go in turn, which leaves the browser's other connections free. @type {File[]} */
  const queue = [];
  const showQueue = () => setText(hint, queue.length ? `Uploading ${queue.map((file) => file.name).join(", ")}…` : UPLOAD_HINT);
  /** @param {FileList | null | undefined} files */
  const add = async (files) => {
    const isRunning = queue.length > 0;
    queue.push(...(files ?? []));
    picker.value = "";
    showQueue();
    if (isRunning) return;
    for (let done = 0; queue.length > 0; done++) {
      await upload(queue[0], () => done + queue.length === 1);
      queue.shift();
      showQueue();
    }
  };
  picker.onchange = () => add(picker.files);
  area.ondragover = () => area.classList.add("over");
  area.ondragleave = () => area.classList.remove("over");
  area.ondrop = (event) => {
    area.classList.remove("over");
    void add(event.dataTransfer?.files);
  };
  return area;
}

/** @param {Package} stored @param {HTMLElement | false} deleteButton */
function packageLine(stored, deleteButton) {
  const notes = dotted(moment(stored.uploaded_at), size(stored.size_bytes), stored.format === "ENCRYPTED" && "encrypted");
  return el("li", "line",
    el("div", "grow",
      el("a", { href: `#/packages/${stored.package_id}` }, packageName(stored)),
      stored.error && [" ", badge("FAILED", "CANNOT BE RUN")],
      el("div", "muted small", notes)),
    deleteButton);
}
