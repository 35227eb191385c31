import { symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { findLogs } from "../../src/node/find-logs";
import { scratch } from "../support/scratch";

const folderOf = (...names) =>
  dirname(scratch(Object.fromEntries(["notes.md", ...names].map((name) => [name, ""]))));

function found(folder, ...paths) {
  const { files, unread } = findLogs(paths.map((path) => join(folder, path)));
  return [
    ...files.map((file) => relative(folder, file)),
    ...unread.map(({ place, reason }) => `${relative(folder, place.file)}: ${reason}`),
  ];
}

test("a folder gives the files at any depth whose names suit a log", () => {
  const folder = folderOf(
    "b.jsonl",
    "a/deep/c.traj",
    "t.cont-1.json",
    "t.json",
    "team.context-policy.json",
    "sessions-index.json",
    "node_modules/x/package.json",
  );
  expect(found(folder, ".")).toEqual(["a/deep/c.traj", "b.jsonl", "t.json", "t.cont-1.json"]);
  expect(found(folder, "notes.md")).toEqual(["notes.md"]);
});

test("a sub-agent's file is listed only without its main log", () => {
  const agent = "s/subagents/agent-1.jsonl";
  const folder = folderOf("s.jsonl", agent, "s/subagents/agent-1.meta.json");
  expect(found(folder, ".")).toEqual(["s.jsonl"]);
  expect(found(folder, agent, "s.jsonl")).toEqual(["s.jsonl"]);
  expect(found(folder, "s")).toEqual([agent]);
});

test("a file counts once however it is reached, and what is missing is named", () => {
  const folder = folderOf("a.jsonl");
  symlinkSync(folder, join(folder, "loop"));
  symlinkSync(join(folder, "a.jsonl"), join(folder, "latest.jsonl"));
  for (const name of ["gone.jsonl", "gone.txt"]) symlinkSync("nowhere", join(folder, name));
  expect(found(folder, "a.jsonl", ".", "missing")).toEqual([
    "a.jsonl",
    "gone.jsonl: no such file",
    "missing: no such file",
  ]);
});
