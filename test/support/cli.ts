import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

export const SAMPLE = resolve("media/samples/synthetic-shop.transcript.json");
export const SAMPLE_POLICY = resolve("media/samples/synthetic-shop.context-policy.json");
export const CLI = resolve("dist/cli.js");

/** Runs the built command. */
export function cli(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}
