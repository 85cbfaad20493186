const KINDS = new Map([
  ["BPNL", "legal_entity"],
  ["BPNS", "site"],
  ["BPNA", "address"],
]);

const CONTRACT = {
  name: "{{name}}",
  steps: [
    {
      id: "{{name}}/parse_bpn",
      summary: "Tells what a business partner number stands for.",
      params: {
        type: "object",
        properties: { bpn: { type: "string" } },
        required: ["bpn"],
        additionalProperties: false,
      },
      output: {
        type: "object",
        properties: { kind: { enum: [...KINDS.values()] } },
        additionalProperties: false,
      },
    },
  ],
};

/** An error with a `payload` fails the step with it; any other is a fault of the component. */
class StepFailure extends Error {
  /** @param {string} message */
  constructor(message) {
    super(message);
    /** @type {import("testlab:extension/types@1.0.0").Failure} */
    this.payload = { code: "STEP_FAILED", origin: "sut", message };
  }
}

/** @param {{ bpn: string }} params */
function parseBpn({ bpn }) {
  const kind = KINDS.get(bpn.slice(0, 4));
  if (kind === undefined || bpn.length !== 16) {
    throw new StepFailure(`'${bpn}' is not a BPN`);
  }
  return { kind };
}

/** @type {typeof import("testlab:extension/description@1.0.0")} */
export const description = { describe: () => JSON.stringify(CONTRACT) };

/** @type {typeof import("testlab:extension/steps@1.0.0")} */
export const steps = {
  // The host has already checked the step's id and parameters against the contract.
  run: (_step, params) => ({ output: { tag: "value", val: JSON.stringify(parseBpn(JSON.parse(params))) } }),
};
