import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { CLI } from "../support/cli";
import { run, writeRun } from "./inputs";
import { print, time } from "./timing";

const node = (...args) =>
  time(() => execFileSync(process.execPath, args, { stdio: "ignore" }), { runs: 3 });

export async function benchCommand() {
  for (const cycles of [40, 920, 9200]) {
    const file = writeRun(`${cycles}.jsonl`, run(cycles));
    const size = `${(statSync(file).size / 1e6).toPrecision(2)} MB`;
    const baseline = await node("test/bench/plain-count.mjs", file);
    for (const command of ["replay", "view", "tools", "check"])
      print(
        `${command}, ${size}`,
        await node(CLI, command, file),
        "parse and plain tiktoken",
        baseline,
      );
  }
}
