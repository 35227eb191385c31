/** The documented examples, run as they are against a provider on the loopback address. */
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cli, CLI } from "../support/cli";
import { startProvider } from "../support/provider";
import { replayedRequests } from "../support/replayed";
import { scratch } from "../support/scratch";

vi.setConfig({ testTimeout: 300_000 });

const example = (name) => resolve("docs/examples", name);
const POLICY = example("agent.context-policy.json");

async function runAgainstProvider(program, script, cycles) {
  const provider = await startProvider({ cycles, windowTokens: 8000 });
  onTestFinished(provider.close);
  const cwd = dirname(scratch({ ".keep": "" }));
  const command = join(cwd, "bin", "context-inspector");
  mkdirSync(dirname(command));
  if (process.platform === "win32") writeFileSync(`${command}.cmd`, `@node "${CLI}" %*`);
  else symlinkSync(CLI, command);
  const env = {
    SystemRoot: process.env.SystemRoot,
    PATH: [join(cwd, "bin"), process.env.PATH].join(delimiter),
    OPENAI_BASE_URL: `${provider.url}/v1`,
    OPENAI_API_KEY: "test",
    ANTHROPIC_BASE_URL: provider.url,
    ANTHROPIC_API_KEY: "test",
  };
  const output = await promisify(execFile)(program, [script], {
    cwd,
    env,
    maxBuffer: 1 << 26,
  }).catch((error) => error);
  return { ...output, accepted: provider.accepted, recording: join(cwd, "run.transcript.jsonl") };
}

describe.each(["openai", "anthropic", "ai-sdk"])("the %s example", (name) => {
  test("dies of overflow when its history is not managed", async () => {
    const outfile = resolve(".cache", "unmanaged", `${name}.mjs`);
    const alias = { "context-inspector": resolve("test/package/unmanaged.ts") };
    buildSync({
      entryPoints: [example(`${name}.mjs`)],
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      alias,
      packages: "external",
    });
    const { stderr, accepted } = await runAgainstProvider(process.execPath, outfile, 2000);
    expect(stderr).toContain("context overflow");
    expect(accepted.length).toBeGreaterThan(10);
    expect(accepted.length).toBeLessThan(100);
  });

  test("runs 2,000 cycles with the library, and its recording replays to the same requests", async () => {
    const { stdout, stderr, accepted, recording } = await runAgainstProvider(
      process.execPath,
      example(`${name}.mjs`),
      2000,
    );
    expect(stdout, stderr.slice(0, 2000)).toBe("Done.\n");
    expect(accepted).toHaveLength(2000);
    const [agent] = cli("replay", recording, "--json").json().agents;
    expect(agent.cycles.filter(({ burst }) => burst).length).toBeGreaterThan(10);
    expect(agent.cycles.filter(({ recordedTokens }) => recordedTokens)).toHaveLength(2000);

    // The AI SDK turns its messages into a provider's before they are sent.
    if (name === "ai-sdk") return;
    for (const policy of ["recorded", POLICY]) {
      const replayed = replayedRequests(recording, policy);
      expect(accepted.findIndex((body, at) => body !== replayed[at])).toBe(-1);
    }
    expect(JSON.stringify(cli("view", recording, "--cycle", "1234").json())).toBe(accepted[1233]);
  });
});

test("the Python example runs through serve", async () => {
  const { stdout, stderr, accepted, recording } = await runAgainstProvider(
    process.platform === "win32" ? "python" : "python3",
    example("agent.py"),
    300,
  );
  expect(stdout, stderr).toBe("Done.\n");
  expect(accepted.map((body) => JSON.stringify(JSON.parse(body)))).toEqual(
    replayedRequests(recording),
  );
});

test("the manual's snippet of createContext runs as it stands", async () => {
  const [, snippet] = /```js\n(import \{ createContext.*?)```/s.exec(
    readFileSync("docs/library.md", "utf8"),
  );
  const script = resolve(".cache", "snippet.mjs");
  const client = 'import OpenAI from "openai";\nconst client = new OpenAI();\n';
  const report = "console.log(context.messageCount);";
  writeFileSync(
    script,
    client + snippet.replace('"agent.context-policy.json"', JSON.stringify(POLICY)) + report,
  );
  const { stdout, stderr } = await runAgainstProvider(process.execPath, script, 1);
  expect(stdout, stderr).toBe("2\n");
});
