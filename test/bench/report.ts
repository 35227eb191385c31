/** `report` beside ccusage, on the same logs in a new home. Neither is let near the network or the user's own logs. */
import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { CACHE } from "../../scripts/editor/programs";
import { seeded } from "../../src/base/random";
import { findLogs } from "../../src/node/find-logs";
import { text, thinking } from "../support/claude-code";
import { CLI } from "../support/cli";
import { NOON, session, times } from "../support/spending";
import { megabytesOf, pieces, writeRun } from "./inputs";
import { print, time, timeInTurn } from "./timing";

const CCUSAGE = "20.0.24";
const MEGABYTES = 300;
const { CONTEXT_INSPECTOR_CORPUS: CORPUS } = process.env;
const REAL_LOGS = CORPUS && join(CORPUS, "../logs/team-month");

/** Its own native program, without the script that starts it, so that it is as fast as it can be. */
function installCcusage() {
  const prefix = join(CACHE, "ccusage");
  const quietly = ["--silent", "--ignore-scripts", "--no-audit", "--save-exact"];
  execFileSync("npm", ["install", ...quietly, "--prefix", prefix, `ccusage@${CCUSAGE}`]);
  const program = join(
    prefix,
    `node_modules/@ccusage/ccusage-${process.platform}-${process.arch}/bin/ccusage`,
  );
  chmodSync(program, 0o755);
  return program;
}

const random = seeded(17);
const source = pieces(500);
const textOf = (count) => times(count, () => source.next().value).join("");

/** Reads, commands and edits of what was read, with pauses, and a compaction whenever the window fills. */
function stepsOf(calls) {
  let [size, read] = [0, { file_path: "", text: "" }];
  return times(calls, () => {
    const tool = read.text ? random.pick(["Read", "Bash", "Bash", "Edit"]) : "Read";
    const file_path = `/work/src/f${random.between(1, 400)}.ts`;
    const result = tool === "Edit" ? "Updated." : textOf(random.pick([1, 1, 2, 4, 12, 40]));
    if (tool === "Read") read = { file_path, text: result };
    const edit = {
      file_path: read.file_path,
      old_string: read.text.slice(0, 300),
      new_string: textOf(1),
    };
    const input = { Read: { file_path }, Bash: { command: `make test-${size}` }, Edit: edit }[tool];
    const tokens = Math.round((result.length + JSON.stringify(input).length) / 3.3) + 150;
    const compacts = (size += tokens) > 140_000;
    if (compacts) size = 0;
    return { tool, input, result, tokens, compacts, pause: random.between(1, 30) > 1 ? 10 : 900 };
  });
}

/**
 * What Claude Code writes beside the conversation: a line for each block of a reply, each with the
 * usage, and lines of progress. With the copies of results, that is four fifths of a real log.
 */
function asLogged(records) {
  const facts = { parentUuid: null, userType: "external", version: "2.1.30", gitBranch: "main" };
  let parentUuid = null;
  return records
    .flatMap((record) => {
      if (record.type === "user") return { ...record, sourceToolAssistantUUID: record.uuid };
      if (record.type !== "assistant") return record;
      const lineOf = (block) => ({ ...record, message: { ...record.message, content: [block] } });
      const { timestamp } = record;
      const output = textOf(random.between(1, 12));
      return [
        lineOf({ ...thinking(textOf(1)), signature: btoa("signed".repeat(100)) }),
        lineOf(text("Now the next step.")),
        record,
        {
          type: "progress",
          timestamp,
          data: { type: "bash_progress", output, fullOutput: output },
        },
      ];
    })
    .map((record) => ({ ...facts, parentUuid, ...record, uuid: (parentUuid = randomUUID()) }));
}

/** Adds a log to a home, and returns its megabytes. */
function addLog(home, number, calls) {
  const project = `/work/project-${number % 7}`;
  const records = session(`s${number}`, stepsOf(calls), {
    project,
    start: NOON + (number % 30) * 86_400_000,
  });
  return megabytesOf(
    writeRun(
      `s${number}.jsonl`,
      asLogged(records),
      join(home, ".claude/projects", project.replaceAll("/", "-")),
    ),
  );
}

/** Adds a copy of the real logs with ids of its own, so that its calls count too, and returns its megabytes. */
function addRealLogs(home, number) {
  const folder = join(home, ".claude/projects", `copy-${number}`);
  cpSync(REAL_LOGS, folder, { recursive: true });
  let megabytes = 0;
  for (const file of findLogs([folder]).files) {
    const text = readFileSync(file, "utf8");
    rmSync(file);
    writeFileSync(file, text.replace(/"(?:msg|req|toolu)_/g, `$&${number}`));
    megabytes += megabytesOf(file);
  }
  return megabytes;
}

const PEAK_MEMORY = `data:text/javascript,import{isMainThread}from"node:worker_threads";isMainThread&&process.on("exit",()=>console.error(process.resourceUsage().maxRSS))`;

async function inNewHome(work) {
  const home = mkdtempSync(join(tmpdir(), "context-inspector-"));
  const cache = join(home, "cache");
  function run(program, ...args) {
    const env = { HOME: home, XDG_CACHE_HOME: cache };
    const ended = spawnSync(program, args, { env, encoding: "utf8", maxBuffer: 1 << 28 });
    if (ended.status !== 0) throw new Error(`${program} failed: ${ended.stderr}`);
    return ended;
  }
  const report = (...flags) => run(process.execPath, ...flags, CLI, "report", "--json");
  function firstReport(...flags) {
    rmSync(cache, { recursive: true, force: true });
    return report(...flags);
  }
  const peak = () => `${Math.round(firstReport("--import", PEAK_MEMORY).stderr / 1000)} MB at most`;
  try {
    await work({ home, run, report, firstReport, peak });
  } finally {
    rmSync(home, { recursive: true });
  }
}

export async function benchReport() {
  if (process.platform !== "linux") return console.log("The report is measured only on Linux.");
  const ccusage = installCcusage();

  const besideCcusage = (kind, addMore) =>
    inNewHome(async ({ home, run, report, firstReport, peak }) => {
      let megabytes = 0;
      for (let number = 0; megabytes < MEGABYTES; number++) megabytes += addMore(home, number);
      const theirs = () => run(ccusage, "claude", "daily", "--offline", "--json");
      const work = `report, ${Math.round(megabytes)} MB of ${kind} on ${availableParallelism()} cores`;
      theirs();
      const [baseline, first] = await timeInTurn([theirs, () => firstReport()]);
      print(`${work}, first run`, first, "ccusage", baseline);
      print(`${work}, second run`, await time(() => report()), "ccusage", baseline);

      const [{ total }, { totals }] = [report(), theirs()].map(({ stdout }) => JSON.parse(stdout));
      const input = totals.inputTokens + totals.cacheReadTokens + totals.cacheCreationTokens;
      console.log(`Input tokens: ${total.inputTokens} | ccusage: ${input} | memory: ${peak()}`);
      if (Math.abs(total.inputTokens / input - 1) > 0.001)
        throw new Error("The input tokens differ.");
    });
  await besideCcusage("seeded logs", (home, number) =>
    addLog(home, number, random.between(5, 200)),
  );
  if (REAL_LOGS) await besideCcusage("real logs", addRealLogs);

  await inNewHome(async ({ home, report, firstReport, peak }) => {
    let logs = 0;
    for (const count of [500, 5000]) {
      while (logs < count) addLog(home, logs++, 8);
      const work = `report, ${count} short logs (${peak()})`;
      print(`${work}, first run`, await time(() => firstReport(), { runs: 1 }));
      print(`${work}, second run`, await time(() => report(), { runs: 3 }));
    }
  });
}
