import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Parser } from "htmlparser2";
import { expect, test } from "vitest";
import { jsonl } from "../support/claude-code";
import { CLI } from "../support/cli";
import { scratch } from "../support/scratch";
import { NOON, reading, session, times } from "../support/spending";

const DAY_MS = 86_400_000;
const SECRET = "hunter2";

/** A new home that holds these files, in which the command runs with nothing of our environment. */
function home(files) {
  const folder = dirname(scratch({ "home.txt": "", ...files }));
  const run = (args, env = {}) =>
    spawnSync(process.execPath, [CLI, ...args], {
      cwd: folder,
      env: { HOME: folder, USERPROFILE: folder, LOCALAPPDATA: folder, TZ: "UTC", ...env },
      encoding: "utf8",
    });
  return {
    run,
    path: (...names) => join(folder, ...names),
    json: (args = ["logs"], env?) => JSON.parse(run(["report", "--json", ...args], env).stdout),
    cached: () =>
      readdirSync(folder, { recursive: true })
        .filter((name) => /context-inspector.*report.+\.json$/.test(name))
        .map((name) => join(folder, name)),
  };
}

const short = (id, options?) => jsonl(session(id, [{}, {}], options));

test("with no paths, it sums up the user's own logs from a day on", () => {
  const { run, json } = home({
    ".claude/projects/shop/a.jsonl": short("a"),
    ".claude/projects/shop/b.jsonl": short("b", { start: NOON + DAY_MS }),
  });
  const { stdout, stderr, status } = run(["report"]);
  expect([status, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(/^\$0\.33 at list prices: 2 runs · 6 calls · 2026-01-05 to 2026-01-06\n/);
  expect(stdout).toContain("A subscription does not pay list prices.");
  expect(stdout).toMatch(/Prompt and tools +█{14} +\$0\.29/);
  expect(json(["--since", "2026-01-06"]).total).toMatchObject({ runs: 1, calls: 3 });
  expect(run(["report", "--since", "2026-02-30"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Expected a date"),
  });
});

test("a call that a fork or a copy repeats counts once, from the cache too", () => {
  const { json } = home({
    "logs/a.jsonl": short("a"),
    "logs/copy.jsonl": short("a"),
    "logs/fork.jsonl": jsonl(session("a", times(5, {}))),
    // Its calls have the same times and usage, and are other calls.
    "logs/twin.jsonl": short("twin"),
  });
  const report = json();
  expect(report.total).toMatchObject({ runs: 3, calls: 3 + 4 + 3 });
  expect(json()).toEqual(report);
});

test("a bad, damaged, half-written or missing file is listed, and the rest go on", () => {
  const { json, run } = home({
    "logs/bad.json": "{ nonsense",
    "logs/damaged.jsonl": `${short("d")}nonsense\n`,
    "logs/good.jsonl": short("g"),
    "logs/half.jsonl": short("h").slice(0, -20),
  });
  const { total, unread } = json(["logs", "gone"]);
  expect(total).toMatchObject({ runs: 3, calls: 8 });
  expect(Object.fromEntries(unread.map(({ file, message }) => [file, message]))).toEqual({
    gone: "no such file",
    [join("logs", "bad.json")]: expect.stringMatching(/^line 1:3: /),
    [join("logs", "damaged.jsonl")]: expect.stringMatching(/^line 7:1: .*the rest is counted$/),
    [join("logs", "half.jsonl")]: "line 6: the last line is not finished; the rest is counted",
  });
  expect(run(["report", "logs"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("bad.json"),
  });
  expect(run(["report", "gone"])).toMatchObject({ status: 2, stdout: "" });
});

test("the cache is used, and no change to a log, the time zone or the prices leaves it stale", () => {
  const { json, path, cached, run } = home({ "logs/a.jsonl": short("a") });
  const log = path("logs", "a.jsonl");
  utimesSync(log, 1000, 1000);
  const first = json();
  const [entry] = cached();
  writeFileSync(entry, readFileSync(entry, "utf8").replace('"calls":3', '"calls":99'));
  expect(json().total.calls).toBe(99);
  writeFileSync(entry, "{ damaged");
  expect(json()).toEqual(first);

  // The same size and the same time of modification.
  writeFileSync(
    log,
    readFileSync(log, "utf8").replace('"output_tokens":100', '"output_tokens":900'),
  );
  utimesSync(log, 1000, 1000);
  expect(json().total.outputTokens).toBe(1100);

  mkdirSync(path("logs", "a", "subagents"), { recursive: true });
  const helper = session("sub", []).map((record) => ({ ...record, agentId: "x" }));
  writeFileSync(path("logs", "a", "subagents", "agent-x.jsonl"), jsonl(helper));
  expect(json().total).toMatchObject({ runs: 1, calls: 4 });
  appendFileSync(log, short("more"));
  expect(json().total.calls).toBe(7);
  expect(json(["logs"], { TZ: "Pacific/Kiritimati" }).by.day[0].name).toBe("2026-01-06");

  json();
  const model = (id) => ({ id, match: { equals: id }, prices: { input_mtok: 1, output_mtok: 1 } });
  const provider = { id: "all", name: "All", api_pattern: "", model_match: { regex: "." } };
  const models = ["gpt-4o", "claude-opus-4-6"].map(model);
  writeFileSync(path("prices.json"), JSON.stringify([{ ...provider, models }]));
  expect(run(["update-prices", "--from", "prices.json"]).status).toBe(0);
  const { cost, inputTokens, outputTokens } = json().total;
  expect(cost).toBeCloseTo((inputTokens + outputTokens) / 1e6, 8);
});

test("a log is never written over by the page", () => {
  const { run, path } = home({ "a.jsonl": "kept", "b.jsonl": short("b") });
  expect(run(["report", "--html", "a.jsonl", "b.jsonl"]).status).toBe(2);
  expect(readFileSync(path("a.jsonl"), "utf8")).toBe("kept");
});

test("a cache that cannot be written is done without", () => {
  const { json, path } = home({ "logs/a.jsonl": short("a") });
  expect(json(["logs"], { XDG_CACHE_HOME: path("home.txt") }).total.calls).toBe(3);
});

test("neither the cache nor an export holds message text, and names stay text", () => {
  const name = "<img src=x onerror=alert(1)>`|[a](b)\u001b[31m";
  const secretly = {
    ...reading(`/${name}`, 4000, SECRET),
    input: { file_path: `/${name}`, note: SECRET },
  };
  const steps = [secretly, secretly, { tool: name, input: { command: `echo ${SECRET}` } }];
  const { run, path, cached } = home({
    "logs/a.jsonl": `${jsonl(session("a", steps, { task: SECRET, project: name, model: name }))}${SECRET}\n`,
    "logs/b.jsonl": jsonl(session("b", steps, { task: SECRET })),
    "logs/c.jsonl": `"${SECRET}"\n"${SECRET}"\n`,
  });
  const [text, markdown, json] = [[], ["--markdown"], ["--json"], ["--html", "out.html"]].map(
    (options) => run(["report", "logs", ...options]).stdout,
  );
  const html = readFileSync(path("out.html"), "utf8");
  const entries = cached().map((file) => readFileSync(file, "utf8"));
  expect(entries).toHaveLength(3);
  for (const output of [text, markdown, json, html, ...entries])
    expect(output).not.toContain(SECRET);
  if (process.platform !== "win32")
    for (const file of [...cached(), dirname(cached()[0])])
      expect(statSync(file).mode & 0o077).toBe(0);

  expect(text + markdown + json).not.toContain("\u001b");
  expect(markdown).toContain("<img");
  expect(markdown.replace(/(`+) .*? \1/g, "")).not.toMatch(/<img|\]\(/);
  const [tags, texts] = [new Set(), []];
  new Parser({ onopentag: (tag) => tags.add(tag), ontext: (each) => texts.push(each) }).end(html);
  expect([...tags].filter((tag) => ["img", "script", "link", "a"].includes(tag))).toEqual([]);
  expect(texts.join("")).toContain(name);
});
