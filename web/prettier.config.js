export default {
  printWidth: 110,
  // Old browsers must be able to parse it.
  overrides: [{ files: "requirements.js", options: { trailingComma: "none" } }],
};
