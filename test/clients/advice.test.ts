/** Each setting that a report advises, exactly as it is worded there, does to a real client what is claimed. */
import { dirname } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { advise } from "../../src/analysis/spending/advice";
import {
  CLAUDE_CODE,
  CODEX,
  CODEX_LEEWAY,
  COMPACTION_POINTS,
  LIMITS,
} from "../../src/analysis/spending/clients";
import { builderOf } from "../../src/analysis/spending/overview";
import { merge } from "../../src/base/merge";
import { readTranscript } from "../../src/node/read-transcript";
import { readLedger } from "../../src/node/spending-read";
import { CLI } from "../support/cli";
import { CLIENTS, KEY } from "./clients";
import { scriptedProvider, SUB_TASK } from "./provider";
import { workplace } from "./workplace";

const [POINT] = COMPACTION_POINTS;

function adviceOn(format, remedy, subject = "") {
  const effect = {
    format,
    remedy,
    subject,
    project: ".",
    saving: 1,
    harms: 0,
    chances: 0,
    cycle: 1,
  };
  return advise([effect], new Map(), 1)[0].advice;
}

/** It is about ten tokens. */
const orderLine = (number) => `order ${number} is waiting to be packed and sent`;
const orders = (lines) => Array.from({ length: lines }, (_, at) => `${orderLine(at)}\n`).join("");

const SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } },
    "tools/list": { tools: [{ name: "list_orders", description: "Lists the orders.", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: ${JSON.stringify(orders(900))} }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: result ?? {} }));
});`;

async function start(name, script, run) {
  const place = workplace(name);
  const provider = await scriptedProvider(script(place));
  onTestFinished(provider.close);
  const log = await run({ ...place, url: provider.url });
  const sent = provider.requests.map(({ body }) => JSON.stringify(body));
  return {
    log,
    sent,
    hasCompacted: readTranscript(log).messages.some(({ compaction }) => compaction),
  };
}

/** Two calls, the second of which reports a prompt of this size. */
const growingTo = (inputTokens, call) => () => ({
  steps: [{ calls: [call] }, { calls: [call], inputTokens }, {}],
});

describe("Claude Code", () => {
  const claude = (script, advice?, env = {}) =>
    start("Claude Code, advised", script, async ({ url, write, start, find, program }) => {
      const allow = ["Bash(seq:*)", "Read", "mcp__shop"];
      const isSetting = advice?.where.includes(".json");
      write(
        ".claude/settings.json",
        merge({ permissions: { allow } }, isSetting ? JSON.parse(advice.setting) : {}),
      );
      if (advice && !isSetting) write(`.claude/${advice.where}`, advice.setting);
      write(".claude.json", {
        mcpServers: { shop: { command: process.execPath, args: [write("server.cjs", SERVER)] } },
      });
      write(
        ".claude/skills/orders/SKILL.md",
        "---\nname: orders\ndescription: How to review orders\n---\nWith care.",
      );
      await start([program("@anthropic-ai/claude-code-linux-x64/claude"), "-p", "Go."], {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: KEY,
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        ...env,
      });
      return find(".claude/projects/*/*.jsonl");
    });
  const calling = (call) => (place) => ({ steps: [{ calls: [call(place)] }, {}] });
  const idle = () => ({ steps: [{}] });

  test.each([
    ["shell-limit", 250, () => ["Bash", { command: `seq -f "${orderLine("%g")}" 250` }]],
    ["read-limit", 1200, (file_path) => ["Read", { file_path }]],
    ["mcp-limit", 900, () => ["mcp__shop__list_orders", {}]],
  ])("cuts a result by the %s", async (remedy, lines, call) => {
    const script = calling(({ write }) => call(write("orders.txt", orders(lines))));
    const linesSent = async (advice?) =>
      (await claude(script, advice)).sent.at(-1).split("is waiting to be").length - 1;
    expect(await linesSent()).toBeGreaterThanOrEqual(lines);
    const mostCharacters = LIMITS[remedy] * (remedy === "shell-limit" ? 1 : 4);
    expect(orders(await linesSent(adviceOn(CLAUDE_CODE, remedy))).length).toBeLessThanOrEqual(
      mostCharacters,
    );
  });

  test("compacts at the point that is named", async () => {
    const advice = adviceOn(CLAUDE_CODE, "compaction", `${POINT}`);
    const compactsAt = async (tokens) =>
      (await claude(growingTo(tokens, ["Bash", { command: "seq 3" }]), advice)).hasCompacted;
    expect([await compactsAt(POINT - 1000), await compactsAt(POINT + 1000)]).toEqual([false, true]);
  });

  test.each([
    ["cache-lifetime", [true, false]],
    ["sub-agent-cache-lifetime", [false, true]],
  ])("changes only its own %s", async (remedy, expected) => {
    const task = ["Agent", { description: "Count", prompt: SUB_TASK, run_in_background: false }];
    const { sent } = await claude(
      calling(() => task),
      adviceOn(CLAUDE_CODE, remedy, "1h"),
    );
    expect(sent.slice(0, 2).map((request) => request.includes('"ttl":"1h"'))).toEqual(expected);
  });

  test.each([
    ["unused-server", "shop", "mcp__shop__list_orders", { ENABLE_TOOL_SEARCH: "true" }],
    ["unused-server", "shop", "Lists the orders.", { ENABLE_TOOL_SEARCH: "false" }],
    ["unused-skill", "orders", "How to review orders", {}],
    ["unused-skill", "code-review", "- code-review", {}],
  ])("logs the %s %s, and stops sending %j", async (remedy, subject, text, env) => {
    const { sent, log } = await claude(idle, undefined, env);
    expect(sent[0]).toContain(text);
    const { ledger } = readLedger(log);
    const { saving } = ledger.runs[0].sheets[0].effects.find(
      (effect) => effect.remedy === remedy && effect.subject === subject,
    );
    expect(saving / builderOf([ledger], {}).report().total.cost).toBeGreaterThan(0);
    expect((await claude(idle, adviceOn(CLAUDE_CODE, remedy, subject), env)).sent[0]).not.toContain(
      text,
    );
  });

  test("is sent the line against reading again", async () => {
    const advice = adviceOn(CLAUDE_CODE, "rereading", "notes-1.txt");
    expect((await claude(idle, advice)).sent[0]).toContain(advice.setting);
  });
});

describe("Codex", () => {
  const codex = (script, advice?) =>
    start("Codex, advised", script, async ({ url, write, start, find, program }) => {
      const isSetting = advice?.where.endsWith(".toml");
      if (advice && !isSetting) write(`.codex/${advice.where}`, advice.setting);
      write(
        ".codex/config.toml",
        `${isSetting ? advice.setting : ""}
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        model_providers.scripted = { name = "scripted", base_url = "${url}/v1", env_key = "KEY" }`,
      );
      await start([program("@openai/codex-linux-x64/vendor/*/bin/codex"), "exec", "Go."], { KEY });
      return find(".codex/sessions/*/*/*/*.jsonl");
    });

  test("cuts a result by the result-limit", async () => {
    const script = ({ write }) => ({
      steps: [
        { calls: [["exec_command", { cmd: `cat ${write("orders.txt", orders(800))}` }]] },
        {},
      ],
    });
    const linesSent = async (advice?) =>
      (await codex(script, advice)).sent.at(-1).split("is waiting to be").length - 1;
    expect(await linesSent()).toBe(800);
    expect(orders(await linesSent(adviceOn(CODEX, "result-limit"))).length).toBeLessThanOrEqual(
      LIMITS["result-limit"] * CODEX_LEEWAY * 4,
    );
  });

  test("compacts at the point that is named", async () => {
    const advice = adviceOn(CODEX, "compaction", `${POINT}`);
    const compactsAt = async (tokens) =>
      (await codex(growingTo(tokens, ["exec_command", { cmd: "true" }]), advice)).hasCompacted;
    expect([await compactsAt(POINT - 1000), await compactsAt(POINT + 1000)]).toEqual([false, true]);
  });

  test("is sent the line against reading again", async () => {
    const advice = adviceOn(CODEX, "rereading", "notes-1.txt");
    expect((await codex(() => ({ steps: [{}] }), advice)).sent[0]).toContain(advice.setting);
  });
});

test.each([
  ["Claude Code", CLAUDE_CODE],
  ["Codex", CODEX],
])("%s finishes its work by the proxy's command", async (name, format) => {
  const [, ...words] = adviceOn(format, "cache-aware").setting.split(" ");
  const client = CLIENTS[name];
  const place = workplace(`${name}, advised`);
  const provider = await scriptedProvider(client);
  onTestFinished(provider.close);
  // The command names the client as a user would, so it is found on the path.
  const start = ([program, ...args], variables) =>
    place.start([process.execPath, CLI, ...words, ...args], {
      ...variables,
      PATH: `${dirname(program)}:/usr/bin:/bin`,
    });
  await client.run({ ...place, start, url: provider.url });
  expect(provider.stepsLeft()).toBe(0);
  expect(place.errors()).toContain("Recorded in");
});
