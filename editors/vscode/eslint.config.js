"use strict";

const js = require("@eslint/js");

module.exports = [
  { ignores: ["dist"] },
  js.configs.recommended,
  {
    languageOptions: { sourceType: "commonjs" },
    // TypeScript knows which names there are.
    rules: { "no-undef": "off", eqeqeq: "error", "prefer-const": "error", strict: "error" },
  },
];
