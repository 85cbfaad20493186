// Which fields the start form offers.

import { el } from "./dom.js";
import { field } from "./field.js";
import { MASK } from "./format.js";

/** @import { Field } from "./field.js" */
/** @import { Binding, Tck, User } from "./types.js" */
/** @typedef {{element: HTMLElement, fields: Field[]}} Group */

/**
 * @param {Tck} tck
 * @param {User} user
 * @param {Map<string, unknown>} earlier The variables of the job that is run again.
 * @returns {Group[]}
 */
export function fieldGroups(tck, user, earlier) {
  const inputs = tck.inputs.map((input) => {
    const placeholder = input.secret && !input.required ? "The TCK's is used if empty" : input.placeholder;
    return field({ ...input, placeholder }, earlier.get(input.id));
  });
  const groups = [
    ...inputs.map((each) => ({ element: each.element, fields: [each] })),
    ...tck.infrastructure.flatMap((binding) => bindingGroup(binding, user, earlier) ?? []),
  ];
  const offered = new Set(groups.flatMap((each) => each.fields).map((each) => each.name));
  const others = [...earlier].filter(([name]) => !offered.has(name)).map(([name, value]) => otherField(name, value));
  return others.length ? [...groups, group("Other variables", "The earlier job also set these.", others)] : groups;
}

/** @param {Binding} binding @param {User} user @param {Map<string, unknown>} earlier @returns {Group | undefined} */
function bindingGroup({ binding, required, fields }, user, earlier) {
  const isLacking = required && fields.some(({ needed, set }) => needed && !set);
  const title = el("code", "", binding);
  /** @param {Binding["fields"][number]} offered */
  const toField = ({ name, needed, set, secret }) => {
    const id = `infrastructure.${binding}.${name}`;
    const placeholder = set ? "The server's is used if empty" : null;
    return field({ id, type: "string", required: required && needed && !set, secret, placeholder }, earlier.get(id), name);
  };
  if (!user.admin && binding.startsWith("sut.")) {
    return group(title, `Your own system. The TCK ${required ? "needs" : "can do without"} this binding.`, fields.map(toField));
  }
  if (!isLacking) return;
  if (!user.admin) return group(title, "The TCK needs this binding, and the server lacks it. Ask the administrator to set it.", []);
  const given = fields.filter(({ set }) => set).map(({ name }) => name).join(", ");
  const note = `The TCK needs this binding, and the server's settings ${given ? `give only its ${given}` : "have none"}.`;
  return group(title, note, fields.filter(({ set }) => !set).map(toField));
}

/** No declaration gives its type, so its earlier value does. @param {string} id @param {unknown} value */
function otherField(id, value) {
  const type = typeof value === "string" ? "string" : "JSON";
  return field({ id, type, required: false, secret: value === MASK, description: value === MASK ? "It is sent as text." : null }, value);
}

/** @param {Node | string} title @param {string} note @param {Field[]} fields */
function group(title, note, fields) {
  const element = el("fieldset", "stack", el("legend", "", title), el("p", "muted small", note), fields.map((each) => each.element));
  return { element, fields };
}
