import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import globals from "globals";
import ts from "typescript-eslint";

/** The folders of src/. Each may import only from those before it. */
const LAYERS = [
  ...["base", "models", "policy", "transcript", "readers", "tokens", "tools"],
  ...["engine", "calibration", "cache", "summary", "writers", "replay", "analysis"],
  ...["node", "library", "inspector", "cli", "extension"],
];

/** Those before this one are pure, and so run anywhere. */
const FIRST_IMPURE = LAYERS.indexOf("node");

const layerRules = LAYERS.map((folder, level) => {
  const isPure = level < FIRST_IMPURE;
  const patterns = [
    {
      regex: `^(\\.\\./)+(${LAYERS.slice(level + 1).join("|")})/`,
      message: "A folder imports only from those before it.",
    },
    folder !== "replay" && {
      regex: "/engine/(engine|history|own-edits|plan|trail)$",
      message: "Only the driver steps the engine. Read its results through engine/steps.",
    },
    folder !== "extension" && { regex: "^vscode$", message: "Only src/extension uses VS Code." },
    isPure && { regex: "^node:", message: "This layer is pure." },
  ];
  return {
    files: [`src/${folder}/**`],
    rules: {
      "no-restricted-imports": ["error", { patterns: patterns.filter(Boolean) }],
      "no-restricted-globals": [
        "error",
        ...(isPure ? ["process", "Buffer", "fetch", "setTimeout"] : []),
      ],
    },
  };
});

const SOURCE = [".ts", ".tsx"];

export default defineConfig(
  { ignores: ["dist", ".cache"] },
  js.configs.recommended,
  ts.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  {
    files: ["{src,webview,scripts}/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": SOURCE,
      "import-x/parsers": { "@typescript-eslint/parser": SOURCE },
      "import-x/resolver-next": [createNodeResolver({ extensions: SOURCE })],
    },
    rules: {
      "@typescript-eslint/no-non-null-assertion": "error",
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "import-x/no-duplicates": ["error", { "prefer-inline": true }],
    },
  },
  layerRules,
  {
    files: ["webview/**"],
    ignores: ["webview/controls.tsx"],
    rules: { "no-restricted-imports": ["error", "vscode", "@vscode/webview-ui-toolkit"] },
  },
);
