import { utimesSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { LogList, PAGE_ROWS } from "../../src/extension/log-list";
import { localPlaces } from "../../src/node/log-places";
import { describeFile } from "../../src/inspector/describe";
import { jsonl, reply, text, typed } from "../support/claude-code";
import { LINES, pi } from "../support/logs";
import { scratch } from "../support/scratch";

const NOW = Date.UTC(2026, 0, 2);
const homeWith = (files) => dirname(scratch({ ".profile": "", ...files }));
const asked = (words) => jsonl(pi.session(pi.user(words)));

async function filesBy(env, names) {
  const home = homeWith(Object.fromEntries(names.map((name) => [name, ""])));
  const found = localPlaces(env, home).map(async (place) =>
    (await place.files()).map((file) => [place.label, relative(home, file).replaceAll("\\", "/")]),
  );
  return (await Promise.all(found)).flat();
}

/** A list of these logs, each an hour older than the one before. */
function listOf(logs, place = {}) {
  const files = logs.map((_, at) => `${at}.jsonl`);
  const folder = homeWith(Object.fromEntries(files.map((name, at) => [name, logs[at]])));
  const paths = files.map((name) => join(folder, name));
  paths.forEach((path, at) => utimesSync(path, 0, NOW / 1000 - 3600 * (at + 1)));
  const described = [];
  const look = async (files) => (described.push(...files), files.map(describeFile));
  const list = new LogList({ label: "Logs", files: async () => paths, ...place }, look, () => NOW);
  return { list, paths, described };
}

test("each tool's logs are found, and nothing that it keeps beside them", async () => {
  const logs = [
    ["Claude Code", ".claude/projects/shop/a.jsonl"],
    ["Codex", ".codex/sessions/2026/01/01/rollout-a.jsonl"],
    ["Codex", ".codex/archived_sessions/rollout-b.jsonl"],
    ["Gemini CLI", ".gemini/tmp/shop/chats/session-a.json"],
    ["pi", ".pi/agent/sessions/--shop--/a.jsonl"],
    ["Copilot CLI", ".copilot/session-state/a/events.jsonl"],
  ];
  const others = [
    ".claude/projects/shop/a/subagents/agent-a.jsonl",
    ".gemini/tmp/shop/logs/a.json",
    ".copilot/session-state/a/files/data.jsonl",
  ];
  expect(await filesBy({}, [...logs.map(([, file]) => file), ...others])).toEqual(logs);
});

test("a tool's variable moves its folder", async () => {
  const files = ["mine/sessions/shop/a.jsonl", "mine/session-state/a/events.jsonl", "flat/a.jsonl"];
  expect(await filesBy({ PI_CODING_AGENT_DIR: "~/mine", COPILOT_HOME: "~/mine" }, files)).toEqual([
    ["pi", files[0]],
    ["Copilot CLI", files[1]],
  ]);
  expect(await filesBy({ PI_CODING_AGENT_SESSION_DIR: "~/flat" }, files)).toEqual([
    ["pi", files[2]],
  ]);
});

test("a tool's logs go by what was asked, the workspace's by name, and other files are left out", async () => {
  const logs = [asked("Fix it"), "{}", jsonl(LINES["copilot-cli"])];
  const rowsOf = async (place?) =>
    (await listOf(logs, place).list.newest()).rows.map(
      ({ label, detail }) => `${label}: ${detail}`,
    );
  expect(await rowsOf()).toEqual(["Fix it: shop · 1 h", "go: shop · 3 h"]);
  expect(await rowsOf({ hasOwnNames: true })).toEqual([
    "0.jsonl: 1 h · pi",
    "2.jsonl: 3 h · Copilot CLI",
  ]);
});

test("only the newest page is looked into, and after that only what is new or changed", async () => {
  const { list, paths, described } = listOf(
    Array.from({ length: PAGE_ROWS + 5 }, (_, at) => asked(`Task ${at}`)),
  );
  const { older } = await list.newest();
  expect(described.splice(0)).toEqual(paths.slice(0, PAGE_ROWS));
  expect((await older()).rows).toHaveLength(5);

  described.length = 0;
  paths.push(`${paths[0]}.new`);
  writeFileSync(paths.at(-1), asked("New"));
  expect((await list.newest()).rows[0].label).toBe("New");
  expect(described).toEqual([paths.at(-1)]);
});

describe("a large log of Claude Code", () => {
  const filler = (megabytes) =>
    Array.from({ length: megabytes * 10 }, (_, at) =>
      reply(`m${at}`, [text("word ".repeat(20_000))]),
    );
  const opening = [typed("<system-reminder>Hurry.", { cwd: "/home/a/shop" }), typed("Fix it")];
  const named = { type: "ai-title", aiTitle: "Checkout" };
  const last = reply("last", [text("done")]);

  test.each([
    ["no title", filler(1), "Fix it"],
    ["a title soon after its start", [...filler(1), named, ...filler(9)], "Checkout"],
    ["a title near its end", [...filler(9), named, ...filler(1)], "Checkout"],
    [
      "a summary of one of its messages",
      [...filler(1), last, ...filler(1), { type: "summary", summary: "Done", leafUuid: last.uuid }],
      "Done",
    ],
  ])("is named rightly with %s", (_, records, title) => {
    const file = scratch({ "s.jsonl": jsonl([...opening, ...records]) });
    expect(describeFile(file)).toEqual({ format: "Claude Code", title, project: "/home/a/shop" });
  });
});
