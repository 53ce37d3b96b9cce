import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["web/graphiql", "dist"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["web/assets/**"], languageOptions: { globals: globals.node } },
  // Browser tests hold functions that run in the page.
  { files: ["web/assets/**", "e2e/browser/**"], languageOptions: { globals: globals.browser } },
];
