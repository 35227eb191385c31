/** What is published. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { listFiles, PackageManager } from "@vscode/vsce";
import { expect, test } from "vitest";
import manifest from "../../package.json";
import { VSIX } from "../../scripts/editor/programs";

const read = (file) => readFileSync(file, "utf8");

test("the extension is under 5 MB, and holds every file that its manifest names", async () => {
  const files = await listFiles({ packageManager: PackageManager.None });
  const named = JSON.stringify([manifest.icon, manifest.main, manifest.contributes]).match(
    /(?:media|dist)\/[\w./-]+/g,
  );
  expect(files).toEqual(
    expect.arrayContaining([...named, "LICENSE", "CHANGELOG.md", "dist/THIRD-PARTY-NOTICES.txt"]),
  );
  expect(statSync(VSIX).size).toBeLessThan(5e6);
});

test("the notices name what is bundled, and nothing that is only used in development", () => {
  const names = read("dist/THIRD-PARTY-NOTICES.txt").match(/^\S+(?= \d\S* \()/gm);
  expect(names).toEqual(expect.arrayContaining(["tiktoken", "preact", "@vscode/codicons", "zod"]));
  expect(names).not.toContain("vitest");
});

test("the page and the extension host start without the price data", () => {
  for (const bundle of ["webview", "extension"])
    expect(read(`dist/${bundle}.js`)).not.toContain("genai-prices.js");
});

test("the worker, which holds the transcript, has no way to the network", () => {
  const packages = readdirSync("dist/packages").map((file) => `packages/${file}`);
  const worker = ["worker.js", "spending-worker.js", ...packages]
    .map((file) => read(`dist/${file}`))
    .join();
  expect(worker).not.toMatch(/require\("(?:node:)?(?:https?2?|net|tls|dns|dgram|child_process)"\)/);
  expect(worker.match(/.{0,60}\bfetch\(.{0,60}/g)).toBeNull();
});
