/** Inputs of any size, cut from the varied code and prose of the installed packages. */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CACHE } from "../../scripts/editor/programs";
import { call, result, system, user } from "../support/chat";
import { jsonl } from "../support/claude-code";

function* pieces(characters) {
  const files = readdirSync("node_modules", { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && /\.(md|ts|js)$/.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
  // A stride through the sorted files, so that neighbouring pieces come from different packages.
  for (let at = 0; ; at = (at + 7919) % files.length) {
    const text = readFileSync(files[at], "utf8");
    if (text.length / text.split("\n").length > 200) continue; // Minified.
    for (let from = 0; from + characters <= Math.min(text.length, 100_000); from += characters) {
      yield text.slice(from, from + characters).toWellFormed();
    }
  }
}

/** A tool loop, shared among the named agents. */
export function run(cycles, { resultCharacters = 5000, agents = [undefined] } = {}) {
  const text = pieces(resultCharacters);
  const messages = [system("You read files."), user("Read everything.")];
  for (let cycle = 0; cycle < cycles; cycle++) {
    const name = agents[cycle % agents.length];
    const reply = {
      ...call(
        `c${cycle}`,
        ["read", "search", "run"][(cycle % 7) % 3],
        `{"file":"src/f${cycle}.ts"}`,
        name,
      ),
      model: "claude-sonnet-4-6",
    };
    messages.push(reply, result(`c${cycle}`, text.next().value));
  }
  return messages;
}

export function writeRun(name, messages, folder = join(CACHE, "bench")) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), jsonl(messages));
  return join(folder, name);
}
