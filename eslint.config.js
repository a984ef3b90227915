// Lint settings for every JavaScript and TypeScript file here. package.json pins the tools.
import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["target", "dist", "contract/clients/generated"]),
  js.configs.recommended,
  typescript.configs.strict,
  { languageOptions: { globals: globals.node, parserOptions: { tsconfigRootDir: import.meta.dirname } } },
  // Served to browsers.
  { files: ["crates/**"], languageOptions: { globals: globals.browser } },
);
