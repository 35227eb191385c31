/** The worker's share of what the editor does, with no page and no wait for the file to be looked at. */
import { appendFileSync } from "node:fs";
import { threadFor, WorkerClient } from "../../src/extension/worker-client";
import { jsonl } from "../support/claude-code";
import { AS_LOGGED, run, writeRun } from "./inputs";
import { print, time } from "./timing";

const SAMPLES = { runs: 30, warmUps: 10 };

/** The values that the editor's benchmark moves the slider through. */
const afterCyclesAt = (sample) => 6 + ((sample + SAMPLES.warmUps) % 10);

async function open(records) {
  const file = writeRun("followed.jsonl", records);
  const worker = new WorkerClient(
    { reading() {} },
    console.error,
    threadFor(file, "./dist/worker.js"),
  );
  await worker.call("open", { file, run: 1 }, {});
  const query = { cycle: Infinity, columns: [], unfolded: [], firstRow: "now", rowsWanted: 60 };
  /** Previews a policy with the rows on screen, as the page has it done. */
  const show = (policy) => worker.call("preview", JSON.stringify(policy), "p.json", query);
  query.columns = (await show({})).columns.map(({ name }) => name);
  return { file, worker, show, query, columns: query.columns };
}

export async function benchWorker() {
  const baselines = new Map();
  const report = (name, cycles, ms) => {
    print(
      `Worker, ${name} at ${cycles} cycles`,
      ms,
      baselines.has(name) && "at 100",
      baselines.get(name),
    );
    baselines.set(name, ms);
  };
  for (const cycles of [100, 10_000]) {
    const { worker, show, query, columns } = await open(
      run(cycles, { agents: ["a", "b", "c"], resultCharacters: 1000 }),
    );
    for (const preset of ["bursty", "cache-aware"]) {
      const change = (at) => show({ extends: preset, trim: { afterCycles: afterCyclesAt(at) } });
      const withCosts = (at) => change(at).then(() => worker.call("books", columns));
      report(`policy change under ${preset}`, cycles, await time(change, SAMPLES));
      report(`policy change under ${preset} and its costs`, cycles, await time(withCosts, SAMPLES));
    }
    report(
      "frame",
      cycles,
      await time((at) => worker.call("frame", { ...query, cycle: cycles - 20 - at }), SAMPLES),
    );
    report(
      "search",
      cycles,
      await time((at) => worker.call("search", `src/f${at}.ts`, columns), SAMPLES),
    );
    worker.dispose();

    // Results that a later read replaces lie far back, and so wait long for a cut that pays.
    const alone = await open(run(cycles, { resultCharacters: 1000, files: 400 }));
    for (const preset of ["bursty", "cache-aware"]) {
      const change = (at) =>
        alone.show({ extends: preset, trim: { afterCycles: afterCyclesAt(at) } });
      report(`one agent that rereads files, under ${preset}`, cycles, await time(change, SAMPLES));
    }
    alone.worker.dispose();

    for (const format of ["OpenAI Chat", "Codex"]) {
      const records = AS_LOGGED[format](run(cycles + 40, { resultCharacters: 1000 }));
      const perCycle = Math.round(records.length / (cycles + 40));
      const later = records.splice(-40 * perCycle);
      const { file, worker, show } = await open(records);
      const append = async () => {
        appendFileSync(file, jsonl(later.splice(0, perCycle)));
        await worker.call("update", undefined);
        await show({ extends: "cache-aware" });
      };
      report(`a cycle appended to ${format}`, cycles, await time(append, SAMPLES));
      worker.dispose();
    }
  }
}
