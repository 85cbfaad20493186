// The call that ends a wait, and how to make it.

import { copyableBlock } from "./actions.js";
import { Refusal } from "./api.js";
import { readJson } from "./connection.js";
import { el, fill } from "./dom.js";
import { json, messageOf } from "./format.js";
import { badge, block, fact, heading, selectable, withCode } from "./parts.js";

/** @import { Call, Job, Listener, Visit } from "./types.js" */

/** @param {Visit} visit @param {Job} job @param {string} path The job's. @param {string} stepId @param {Listener} listener */
export function expectedCall({ user, signal }, job, path, stepId, listener) {
  const howTo = el("div");
  /** @param {string} text */
  const say = (text) => fill(howTo, el("p", "muted", withCode(text)));
  if (job.participant && job.participant !== user.name) {
    say(`Only ${job.participant} is shown the command for this call, since it may hold the job's key.`);
  } else {
    readJson(`${path}/call?${new URLSearchParams({ step_id: stepId })}`, signal).then((call) => fill(howTo, command(call)), (error) => {
      // The wait has ended, and this card is about to go.
      if (!(error instanceof Refusal && error.status === 409)) say(`The command for this call cannot be shown: ${messageOf(error)}`);
    });
  }
  return [destination(listener), howTo];
}

/** @param {Listener} listener */
function destination({ method, url, path, offer }) {
  if (!offer) return el("dl", "", fact("Expected call", el("code", "", el("b", "", method)), " ", selectable(url)));
  return [
    el("p", "", "Negotiate this offer, then call ", selectable(`${method} ${path}`), " through the data plane."),
    el("dl", "",
      fact("Connector", selectable(offer.dsp_url)),
      fact("Participant id", selectable(offer.participant_id)),
      fact("Asset", selectable(offer.asset_id))),
    block("Catalog filters", json(offer.catalog_filters)),
  ];
}

/** @param {Call} call */
function command({ via, command: text, checks }) {
  return [
    copyableBlock("The call as a command", text),
    via === "dataplane" && el("p", "muted small", "First set its shell variables from the data address that your connector gets for the transfer."),
    checks.length > 0 && [
      heading("What the step will check"),
      el("ul", "checks", checks.map(({ text, met }) =>
        el("li", "line", met ? badge("SKIPPED", "COVERED") : badge("WARNING", "ADAPT"), el("span", "grow", withCode(text))))),
    ],
    checks.some(({ met }) => !met) && el("p", "banner WARNING", "Before you run the command, change it to satisfy what is marked ADAPT."),
  ];
}
