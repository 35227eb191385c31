import { dirname, join } from "node:path";
import { CACHE } from "../../scripts/editor/programs";
import { CLI } from "../support/cli";
import { node } from "./command";
import { run, writeRun } from "./inputs";
import { print } from "./timing";

const CYCLES = 50;

export async function benchCompare() {
  for (const count of [20, 200]) {
    const [prompt, task, ...traffic] = run(count * CYCLES);
    const files = Array.from({ length: count }, (_, at) =>
      writeRun(
        `${at}.jsonl`,
        [prompt, task, ...traffic.slice(at * 2 * CYCLES, (at + 1) * 2 * CYCLES)],
        join(CACHE, "bench", `compare-${count}`),
      ),
    );
    const all = writeRun(`compare-${count}.jsonl`, traffic);
    print(
      `compare, ${count} logs of ${CYCLES} cycles`,
      await node([CLI, "compare", dirname(files[0]), "--head", "cache-aware"]),
      "parse and plain tiktoken",
      await node(["test/bench/plain-count.mjs", all]),
    );
  }
}
