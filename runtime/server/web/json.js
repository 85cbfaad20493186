const LONG_INTEGER = /^-?\d{16,}$/;
const MAY_HOLD_LONG_INTEGER = /(?:^|[:,[])-?\d{16}/;

const { rawJSON } = /** @type {{rawJSON?: (text: string) => unknown}} */ (JSON);

/**
 * Parses JSON, keeping the digits of integers that a double would round: a failed check on such a number must not
 * show the same value as expected and as actual. A reviver is slow, so only text that may need it gets one.
 * @param {string} text
 */
export function parseJson(text) {
  return JSON.parse(text, MAY_HOLD_LONG_INTEGER.test(text) ? keepDigits : undefined);
}

/** @param {string} key @param {unknown} value @param {{source?: string}} [context] */
function keepDigits(key, value, context) {
  // The only number of a TCK's that the page computes with.
  if (key === "timeout_s") return value;
  return rawJSON && context?.source && LONG_INTEGER.test(context.source) ? rawJSON(context.source) : value;
}
