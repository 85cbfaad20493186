// A step in JavaScript: it checks that a registry finds a twin by each of the twin's own asset ids.

import { send } from "testlab:extension/http@1.0.0";
import { check } from "testlab:extension/trace@1.0.0";

/** @typedef {{ name: string, value: string }} AssetId */

const CONTRACT = {
  name: "lookup",
  steps: [
    {
      id: "lookup/by_each_asset_id",
      summary: "Checks that a registry finds a twin by each of its asset ids.",
      needs: ["http"],
      params: {
        type: "object",
        properties: {
          registry_url: { type: "string", description: "The registry's API." },
          twin_id: { type: "string", description: "The id that each lookup must give." },
          asset_ids: {
            type: "array",
            minItems: 1,
            description: "The twin's `specificAssetIds`.",
            items: {
              type: "object",
              properties: { name: { type: "string" }, value: { type: "string" } },
              required: ["name", "value"],
            },
          },
        },
        required: ["registry_url", "twin_id", "asset_ids"],
        additionalProperties: false,
      },
      output: {
        type: "object",
        properties: { found_by: { type: "array", items: { type: "string" } } },
        additionalProperties: false,
      },
    },
  ],
};

/**
 * The ids that the registry gives, or undefined if its answer has no list of them.
 * @param {string} registryUrl
 * @param {AssetId} assetId
 * @returns {unknown[] | undefined}
 */
function lookUp(registryUrl, { name, value }) {
  // A failure of `send` is thrown, and fails the step as it is.
  const reply = send({
    method: "POST",
    url: `${registryUrl.replace(/\/$/, "")}/lookup/shellsByAssetLink`,
    headers: [["Content-Type", "application/json"]],
    body: new TextEncoder().encode(JSON.stringify([{ name, value }])),
    followRedirects: true,
    discardBody: false,
  });
  try {
    const { result } = JSON.parse(new TextDecoder().decode(reply.body));
    return reply.status === 200 && Array.isArray(result) ? result : undefined;
  } catch {
    return undefined;
  }
}

/** @param {{ registry_url: string, twin_id: string, asset_ids: AssetId[] }} params */
function byEachAssetId(params) {
  const foundBy = [];
  for (const assetId of params.asset_ids) {
    const ids = lookUp(params.registry_url, assetId);
    const passed = ids?.includes(params.twin_id) ?? false;
    check({
      name: `found by ${assetId.name}`,
      passed,
      soft: false,
      message: ids ? "" : "The registry did not answer with a list of ids",
      expected: JSON.stringify(params.twin_id),
      actual: JSON.stringify(ids ?? null),
    });
    if (passed) {
      foundBy.push(assetId.name);
    }
  }
  return { found_by: foundBy };
}

/** @type {typeof import("testlab:extension/description@1.0.0")} */
export const description = { describe: () => JSON.stringify(CONTRACT) };

/** @type {typeof import("testlab:extension/steps@1.0.0")} */
export const steps = {
  run: (_step, params) => ({ output: { tag: "value", val: JSON.stringify(byEachAssetId(JSON.parse(params))) } }),
};
