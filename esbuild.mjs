// Builds every bundle into dist/. --debug adds source maps; --watch also rebuilds on change.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { context } from "esbuild";
import { tsImport } from "tsx/esm/api";
import ts from "typescript";

const watch = process.argv.includes("--watch");
const debug = watch || process.argv.includes("--debug");

const { fileOf, loadOnFirstUse, pricesAsJson, SHARED_PACKAGES } = await tsImport(
  "./scripts/packages.ts",
  import.meta.url,
);

const shared = {
  bundle: true,
  outdir: "dist",
  metafile: true,
  minify: !debug,
  sourcemap: debug,
  logLevel: watch ? "info" : "warning",
};

const node = {
  ...shared,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  define: { BUNDLED: "true" },
  // The default build of jsonc-parser requires its parts at run time, which a bundle cannot.
  alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
  plugins: [loadOnFirstUse],
};

const bundles = [
  {
    ...node,
    entryPoints: SHARED_PACKAGES.map((name) => ({ in: name, out: fileOf(name) })),
    plugins: [pricesAsJson],
  },
  {
    ...node,
    entryPoints: { extension: "src/extension/main.ts", worker: "src/inspector/worker.ts" },
  },
  { ...node, entryPoints: { index: "src/index.ts" } },
  { ...node, entryPoints: { "spending-worker": "src/node/spending-worker.ts" } },
  { ...node, entryPoints: { commands: "src/cli/start.ts" } },
  { ...node, entryPoints: { cli: "src/cli/launch.ts" }, banner: { js: "#!/usr/bin/env node" } },
  {
    ...shared,
    entryPoints: { webview: "webview/main.tsx", overview: "webview/overview/main.tsx" },
    target: "chrome128",
    loader: { ".ttf": "file" },
  },
];

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
const { indexVocabulary } = await tsImport("./src/tokens/vocabulary.ts", import.meta.url);
const inputs = [];
for (const encoding of ["o200k_base", "cl100k_base"]) {
  const file = `node_modules/tiktoken/encoders/${encoding}.json`;
  const { bpe_ranks, pat_str } = JSON.parse(readFileSync(file, "utf8"));
  // A marker and the first rank, then each token in base64.
  const [, , ...tokens] = bpe_ranks.trim().split(" ");
  const { slots } = indexVocabulary(tokens.map((token) => Buffer.from(token, "base64")));
  writeFileSync(`dist/${encoding}.bin`, slots);
  writeFileSync(`dist/${encoding}.txt`, pat_str);
  inputs.push(file);
}
const { policyJsonSchema } = await tsImport("./src/policy/schema.ts", import.meta.url);
writeFileSync("dist/policy.schema.json", JSON.stringify(policyJsonSchema(), null, 2));
const { recordingJsonSchema } = await tsImport(
  "./src/readers/recording/schema.ts",
  import.meta.url,
);
writeFileSync("dist/recording.schema.json", JSON.stringify(recordingJsonSchema(), null, 2));

// The library's types are these three modules, which refer to no other.
for (const name of ["index", "library/api", "base/error"]) {
  const { outputText } = ts.transpileDeclaration(readFileSync(`src/${name}.ts`, "utf8"), {});
  mkdirSync(dirname(`dist/${name}`), { recursive: true });
  writeFileSync(`dist/${name}.d.ts`, outputText);
}

for (const build of await Promise.all(bundles.map((options) => context(options)))) {
  inputs.push(...Object.keys((await build.rebuild()).metafile.inputs));
  await (watch ? build.watch() : build.dispose());
}
chmodSync("dist/cli.js", 0o755);
writeFileSync("dist/commands.bytecode", "");
// V8 knows its source only by length, so there is none for a bundle that may be rebuilt.
if (!watch) {
  const sample = "media/samples/coding/synthetic-coding.transcript.jsonl";
  const command = ["replay", sample, "--policy", "cache-aware"];
  execFileSync(process.execPath, ["scripts/bytecode.mjs", ...command]);
}
const { thirdPartyNotices } = await tsImport("./scripts/notices.ts", import.meta.url);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", thirdPartyNotices(inputs));
