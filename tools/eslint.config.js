// Lint settings for every JavaScript and TypeScript file in the repository, whose root the paths start at.
// package.json pins the tools.
import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "dist", "tools/contract/clients/generated"]),
  js.configs.recommended,
  typescript.configs.strict,
  { languageOptions: { globals: globals.node, parserOptions: { tsconfigRootDir: import.meta.dirname } } },
  // Served to browsers.
  { files: ["crates/**"], languageOptions: { globals: globals.browser } },
);
