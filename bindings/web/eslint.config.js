// It runs from the repository's root, to reach the board and the review that `idaten analyse` shares.

import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const project = ["tsconfig.json", "page/offline/tsconfig.json"];

export default [
  { ignores: ["**/dist/", "**/site/"] },
  js.configs.recommended,
  ...typescript.configs.strictTypeChecked,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node }, parserOptions: { project, tsconfigRootDir: import.meta.dirname } },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
  { files: ["**/tests/**", "**/eslint.config.js"], ...typescript.configs.disableTypeChecked },
];
