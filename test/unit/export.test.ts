import { mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { providerEditsIn } from "../../src/policy/clear";
import { exportPolicy, TARGETS } from "../../src/policy/export";
import { settingsFor } from "../../src/policy/resolve";
import { PRESET_NAMES } from "../../src/policy/schema";
import { cli } from "../support/cli";
import { replayedAsLangChain, runLangChain, scriptOf } from "../support/langchain-agent";

const clear = { trigger: 900, keep: 2, except: ["plan", 'a"b'], arguments: true };
const tweaked = { extends: "anthropic-context-editing", clear: { ...clear, atLeast: 50 } };
const summary = {
  strategy: "summary",
  rolling: { high: 120_000, low: 60_000 },
  cache: { ttl: "1h" },
};

/** Within the project, so that it finds the packages. */
function written(name, text) {
  mkdirSync(".cache/exports", { recursive: true });
  writeFileSync(`.cache/exports/${name}`, text);
  return resolve(".cache/exports", name);
}

const named = (policy, to) =>
  exportPolicy(policy, to).notes.flatMap((note) => /^(\S+) cannot/.exec(note)?.[1] ?? []);

test("Anthropic's settings read back as the policy, with nothing lost", () => {
  const { text, notes } = exportPolicy(tweaked, "anthropic");
  expect(providerEditsIn(JSON.parse(text)).clear).toEqual(settingsFor(tweaked).clear);
  expect(notes).toEqual([]);
});

test("the settings for Anthropic and LangChain have their packages' types", () => {
  const uses = { ...tweaked, clear: { unit: "uses", arguments: ["write"] } };
  const policies = [tweaked, uses, summary, ...PRESET_NAMES.map((name) => ({ extends: name }))];
  const parameters = written(
    "anthropic.mts",
    `import type { MessageCreateParams } from "@anthropic-ai/sdk/resources/beta/messages";
     export const all: Partial<MessageCreateParams>[] = [${policies.map((each) => exportPolicy(each, "anthropic").text)}];`,
  );
  const middleware = written(
    "langchain.mts",
    exportPolicy({ ...tweaked, ...summary }, "langchain").text.replace(
      "(model)",
      "(model: string)",
    ),
  );
  const program = ts.createProgram([parameters, middleware], {
    strict: true,
    skipLibCheck: true,
    module: ts.ModuleKind.NodeNext,
    types: [],
  });
  const faults = [parameters, middleware].flatMap((file) =>
    program.getSemanticDiagnostics(program.getSourceFile(file)),
  );
  expect(
    faults.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")),
  ).toEqual([]);
}, 60_000);

test("LangChain, given the exported module, sends what the policy does", async () => {
  const policy = { extends: "langchain-context-editing", clear };
  const { text, notes } = exportPolicy(policy, "langchain");
  const { middleware } = await import(written("middleware.mjs", text));
  const script = scriptOf(20, 600);
  expect(await runLangChain(script, middleware)).toEqual(replayedAsLangChain(script, policy));
  expect(notes).toEqual([]);
});

test("without a window, a mark becomes LangChain's fraction of it, less the reserve", () => {
  expect(exportPolicy({ extends: "summary" }, "langchain").text).toContain('{"fraction":0.8}');
});

test("a cap and a mark for summaries become the coding agents' limits", () => {
  const policy = { ...summary, maxResultTokens: 500 };
  const { text, notes } = exportPolicy(policy, "claude-code");
  expect(JSON.parse(text)).toEqual({
    autoCompactWindow: 153_000,
    promptCacheTtl: "1h",
    subagentPromptCacheTtl: "1h",
    bashOutputMaxChars: 4000,
    env: { MAX_MCP_OUTPUT_TOKENS: "500", CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS: "500" },
  });
  expect(notes).toContainEqual(expect.stringContaining("nearest limit for the shell is 4,000"));
  expect(exportPolicy({ ...policy, window: 200_000 }, "codex").text.split("\n")).toEqual([
    "model_context_window = 200000",
    "model_auto_compact_token_limit = 120000",
    "tool_output_token_limit = 500",
  ]);
});

test("what cannot be expressed is named, and a bound value is never printed", () => {
  const policy = {
    protect: [{ role: "user" }],
    tools: { bind: { key: { value: "hunter2" } } },
    agents: { helper: { trim: false } },
  };
  expect(named(policy, "codex")).toEqual(["trim", "rolling", "protect", "tools", "agents"]);
  for (const to of Object.keys(TARGETS)) {
    expect(JSON.stringify(exportPolicy(policy, to))).not.toContain("hunter2");
    expect(exportPolicy({ extends: "recorded" }, to).notes).toEqual([]);
  }
});

test("the command prints the settings alone, and its notes on standard error", () => {
  const { status, json, stderr } = cli("export", "--policy", "cache-aware", "--to", "anthropic");
  expect([status, json().context_management.edits.length]).toEqual([0, 1]);
  expect(stderr).toContain("keeping what is in use cannot be expressed");
});
