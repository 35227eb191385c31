import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** The folders of src/. Each may import from its own row and those above it. */
const LAYERS = [
  ["base"],
  ["transcript", "models", "policy"],
  ["readers", "tokens", "tools"],
  ["engine"],
  ["calibration", "cache", "summary"],
  ["writers", "analysis"],
  ["session", "node"],
  ["live"],
  ["cli", "worker", "extension"],
];

/** Only these reach outside the program. The rest are pure, and so run anywhere. */
const IMPURE = ["node", "live", "cli", "worker", "extension"];

const layerRules = LAYERS.flatMap((row, level) =>
  row.map((folder) => {
    const below = [
      ...LAYERS.slice(level + 1).flat(),
      ...(level < LAYERS.length - 1 ? ["protocol", "screen"] : []),
    ];
    const patterns = [
      below.length > 0 && {
        regex: `^\\.\\./(${below.join("|")})(/|$)`,
        message: "Imports point only up the layers.",
      },
      folder !== "extension" && { regex: "^vscode$", message: "Only src/extension uses VS Code." },
      !IMPURE.includes(folder) && { regex: "^node:|^\\.\\./node/", message: "This layer is pure." },
    ];
    const impureGlobals = IMPURE.includes(folder)
      ? []
      : ["process", "Buffer", "fetch", "setTimeout"];
    return {
      files: [`src/${folder}/**`],
      rules: {
        "no-restricted-imports": ["error", { patterns: patterns.filter(Boolean) }],
        "no-restricted-globals": ["error", ...impureGlobals],
      },
    };
  }),
);

export default defineConfig(
  { ignores: ["dist", ".cache"] },
  js.configs.recommended,
  ts.configs.recommended,
  { files: ["**/*.mjs"], languageOptions: { globals: globals.node } },
  {
    files: ["{src,webview,scripts}/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "@typescript-eslint/no-non-null-assertion": "error" },
  },
  layerRules,
  {
    files: ["webview/**"],
    ignores: ["webview/controls.tsx"],
    rules: { "no-restricted-imports": ["error", "vscode", "@vscode/webview-ui-toolkit"] },
  },
);
