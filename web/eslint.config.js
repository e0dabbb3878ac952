// Paths are relative to the repository's root, where `npm run lint` runs.
import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Text from a person or a model must stay text.",
        })),
      ],
    },
  },
  { files: ["web/tools/*.js", "tests/kernel/*.mjs"], languageOptions: { globals: globals.node } },
  // These build their pages from literals, and compare markup.
  { files: ["tests/e2e/builtin_checks.js"], rules: { "no-restricted-properties": "off" } },
  {
    files: ["web/requirements.js"],
    languageOptions: { ecmaVersion: 5, sourceType: "script" },
    rules: { "no-var": "off" },
  },
];
