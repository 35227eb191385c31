import { execFileSync } from "node:child_process";
import { CLI } from "../support/cli";
import { run, sizeOf, writeRun } from "./inputs";
import { print, time } from "./timing";

const COMMANDS = [
  ["replay"],
  ["view"],
  ["tools"],
  ["find", "--text", "export default"],
  ["check"],
  ["tune", "--trials", "20"],
];

export const node = (args, input?) =>
  time(
    () => execFileSync(process.execPath, args, { input, stdio: ["pipe", "ignore", "inherit"] }),
    { runs: 3 },
  );

/** A client that appends each reply with its result, and asks for the next request. */
const conversation = (messages) =>
  messages
    .flatMap((message) => [
      { method: "append", messages: [message] },
      ...(message.role === "tool" ? [{ method: "request" }] : []),
    ])
    .map((line, id) => `${JSON.stringify({ id, ...line })}\n`)
    .join("");

export async function benchCommand() {
  const before = new Map();
  for (const cycles of [92, 920, 9200]) {
    const messages = run(cycles);
    const file = writeRun(`${cycles}.jsonl`, messages);
    const baseline = await node(["test/bench/plain-count.mjs", file]);
    const report = (name, ours) => {
      const growth = before.has(name)
        ? ` (${(ours / before.get(name)).toPrecision(2)}x a tenth of it)`
        : "";
      print(`${name}, ${sizeOf(file)}${growth}`, ours, "parse and plain tiktoken", baseline);
      before.set(name, ours);
    };
    for (const [name, ...options] of COMMANDS)
      report(name, await node([CLI, name, file, "--policy", "bursty", ...options]));
    const policy = writeRun("small.context-policy.json", [{ window: 16_000 }]);
    report(
      "serve",
      await node([CLI, "serve", "--model", "gpt-4o", "--policy", policy], conversation(messages)),
    );
  }
}
