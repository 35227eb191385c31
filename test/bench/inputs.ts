/** Inputs of any size, cut from the varied code and prose of the installed packages. */
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { CACHE } from "../../scripts/editor/programs";
import { seeded } from "../../src/base/random";
import { call, result, system, user } from "../support/chat";
import { answer, jsonl, reply, typed, use } from "../support/claude-code";
import { codex, gemini, item } from "../support/logs";

export function* pieces(characters) {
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

/** A tool loop, shared among the named agents. Each call names a new file, or else one of so many `files`. */
export function run(cycles, { resultCharacters = 5000, agents = [undefined], files = 0 } = {}) {
  const text = pieces(resultCharacters);
  const random = seeded(14);
  const messages = [system("You read files."), user("Read everything.")];
  for (let cycle = 0; cycle < cycles; cycle++) {
    const name = agents[cycle % agents.length];
    const asked = {
      ...call(
        `c${cycle}`,
        ["read", "search", "run"][(cycle % 7) % 3],
        `{"file":"src/f${files ? random.between(1, files) : cycle}.ts"}`,
        name,
      ),
      model: "claude-sonnet-4-6",
    };
    messages.push(asked, result(`c${cycle}`, text.next().value));
  }
  return messages;
}

const toolTraffic = (messages, write) =>
  messages
    .filter(({ role }) => role === "tool")
    .flatMap(({ tool_call_id, content }, at) => write(tool_call_id, content, at));

/** The same run as each tool logs it, with its second copy of every result. */
export const AS_LOGGED = {
  "OpenAI Chat": (messages) => messages,
  "Claude Code": (messages) => [
    typed("Read everything."),
    ...toolTraffic(messages, (id, content) => [
      reply(`m${id}`, [use(id, "Read", { file: id })]),
      typed([answer(id, content)], { toolUseResult: { file: { content } } }),
    ]),
  ],
  Codex: (messages) => [
    codex.item(item.user("Read everything.")),
    ...toolTraffic(messages, (id, content, at) => [
      codex.item(item.call(id)),
      codex.usage(1000 * (at + 1), at),
      codex.event({ type: "exec_command_end", aggregated_output: content }),
      codex.item(item.output(id, content)),
    ]),
  ],
  "Gemini CLI": (messages) => [
    gemini.header,
    gemini.user("u", "Read everything."),
    ...toolTraffic(messages, (id, content) => [
      gemini.called(id, content),
      gemini.answer(`a${id}`, content),
    ]),
  ],
  LangChain: (messages) => [
    { type: "human", content: "Read everything." },
    ...toolTraffic(messages, (id, content) => [
      { type: "ai", content: "", tool_calls: [{ id, name: "read", args: {} }] },
      { type: "tool", tool_call_id: id, content },
    ]),
  ],
};

export function writeRun(name, records, folder = join(CACHE, "bench")) {
  const file = join(folder, name);
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, "");
  for (let at = 0; at < records.length; at += 1000)
    appendFileSync(file, jsonl(records.slice(at, at + 1000)));
  return file;
}

export const megabytesOf = (file) => statSync(file).size / 1e6;
export const sizeOf = (file) => `${Number(megabytesOf(file).toPrecision(2))} MB`;
