import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  // The tests hand functions to the browser, so they use its globals too.
  { languageOptions: { globals: globals.browser } },
  { files: ["tests/browser/**"], languageOptions: { globals: globals.node } },
];
