"use strict";

const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  {
    languageOptions: { sourceType: "commonjs", globals: { process: "readonly", __dirname: "readonly" } },
    rules: { eqeqeq: "error", "prefer-const": "error", strict: "error" },
  },
];
