/** What holds for every format: however a file is saved, damaged or cut short. */
import { truncateSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { InputError } from "../../src/base/error";
import { readTranscript } from "../../src/node/read-transcript";
import { readFromText } from "../../src/readers/document";
import { WRITERS } from "../../src/writers/writers";
import { policyOf, say, user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { cli } from "../support/cli";
import { DOCUMENTS, LINES } from "../support/logs";
import { lastView, replayed } from "../support/read";
import { scratch } from "../support/scratch";

const pretty = (value) => JSON.stringify(value, null, 2);
const SAMPLES = [
  ...Object.entries(LINES).map(([format, value]) => ({
    format,
    form: "lines",
    value,
    write: jsonl,
  })),
  ...Object.entries(DOCUMENTS).map(([format, value]) => ({
    format,
    form: "a document",
    value,
    write: pretty,
  })),
];

const open = (text) => readTranscript(scratch({ "log.txt": text }));
const figuresOf = (transcript) =>
  replayed(transcript).reports.map(({ format, problems, agents }) => ({
    format,
    problems,
    agents,
  }));

function pathsIn(value, path = []) {
  if (typeof value !== "object" || value === null) return [path];
  return [
    path,
    ...Object.entries(value).flatMap(([key, member]) => pathsIn(member, [...path, key])),
  ];
}

/** Reads, replays and exports. Only an error that names its place may come of it. */
function exercise(text) {
  try {
    const { session, reports } = replayed(readFromText(text, "log"));
    for (const { tokens } of reports.flatMap(({ agents }) =>
      agents.flatMap(({ cycles }) => cycles),
    ))
      expect(tokens).toSatisfy(Number.isInteger);
    for (const run of session.replay(policyOf({})).agents)
      for (const write of Object.values(WRITERS)) write(viewOf(run, run.outcomes.length - 1));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).toMatch(/^log\b.*: \w/);
  }
}

describe.each(SAMPLES)("$format as $form", ({ format, value, write }) => {
  const clean = write(value);

  test("reads the same however it is saved", () => {
    const expected = figuresOf(open(clean));
    expect(expected[0]).toMatchObject({ format, problems: [] });
    const forms = [
      `\uFEFF${clean}`,
      clean.replaceAll("\n", "\r\n"),
      `\n${clean.replaceAll("\n", "\n\n")}`,
      clean.trimEnd(),
      clean.replace(
        /("role": ?")(user|assistant|system|tool|model)"/g,
        (_, key, role) => `${key}${role.toUpperCase()}"`,
      ),
      ...(write === jsonl
        ? [pretty(value), value.map(pretty).join("\n")]
        : [JSON.stringify(value)]),
    ];
    for (const form of forms) expect(figuresOf(open(form))).toEqual(expected);
    expect(figuresOf(readFromText(clean, "log"))).toEqual(expected);
  });

  test("cut or overwritten anywhere, gives a result or a clear error", () => {
    const place = fc.nat(clean.length);
    const damage = fc.tuple(place, fc.option(place), fc.string({ maxLength: 3 }));
    fc.assert(
      fc.property(damage, ([from, to, inserted]) =>
        exercise(clean.slice(0, from) + inserted + (to === null ? "" : clean.slice(to))),
      ),
      { seed: 7, numRuns: Number(process.env.RUNS ?? 100) },
    );
  });

  test("with any values in place of its own, gives a result or a clear error", () => {
    const paths = pathsIn(JSON.parse(JSON.stringify(value))).slice(1);
    const odd = fc.constantFrom(
      undefined,
      null,
      -1,
      1e300,
      0.5,
      "",
      "__proto__",
      "user",
      [],
      [null],
      {},
      true,
    );
    const change = fc.tuple(
      fc.constantFrom(...paths),
      fc.oneof(odd, odd, fc.jsonValue({ maxDepth: 2 })),
    );
    fc.assert(
      fc.property(fc.array(change, { minLength: 1, maxLength: 3 }), (changes) => {
        const altered = JSON.parse(JSON.stringify(value));
        for (const [path, replacement] of changes) {
          const parent = path.slice(0, -1).reduce((member, key) => member?.[key], altered);
          if (typeof parent === "object" && parent)
            parent[path.at(-1)] = structuredClone(replacement);
        }
        exercise(write(altered));
      }),
      { seed: 7, numRuns: Number(process.env.RUNS ?? 300) },
    );
  });
});

describe("a file of many runs", () => {
  const runs = ["one", "two"].map((word) => ({
    traj: [user(word), say("ok"), user(word.repeat(40))],
  }));

  test.each([
    ["a list", pretty],
    ["lines", jsonl],
  ])("as %s gives the run that is asked for", (_, write) => {
    const file = scratch({ "runs.json": write(runs) });
    expect(readTranscript(file).runs).toEqual({
      chosen: 1,
      titles: ["2 cycles: one", "2 cycles: two"],
    });
    expect(lastView(readTranscript(file, { run: 2 }))[0]).toBe("two");
    expect(() => readTranscript(file, { run: 3 })).toThrow(
      "there is no run 3: the file holds 2 runs",
    );
  });

  test("takes --run, says so without it, and is checked whole", () => {
    const file = scratch({ "runs.json": runs });
    const policy = scratch({ "p.context-policy.json": { expect: { neverVisible: ["two"] } } });
    expect(cli("view", file, "--run", "2").json().messages[0].content).toBe("two");
    expect(cli("replay", file).stderr).toContain("holds 2 runs, and this is the first");
    expect(cli("check", file, "--policy", policy, "--run", "1").status).toBe(0);
    const { status, json } = cli("check", file, "--policy", policy, "--json");
    expect([status, json().findings.filter(({ severity }) => severity === "error")]).toMatchObject([
      1,
      [{ run: 2 }],
    ]);
  });
});

describe("limits", () => {
  const nested = (levels) => `{"role":"user","content":${"[".repeat(levels)}${"]".repeat(levels)}}`;

  test("nesting is refused past 500 levels, and in a log costs only its line", () => {
    expect(replayed(open(`[${nested(490)}]`)).reports[0].agents).toHaveLength(1);
    expect(() => open(`[${nested(100_000)}]`)).toThrow("nested more than 500 levels deep");
    expect(open(`${jsonl([user("go")])}${nested(100_000)}\n`).problems).toMatchObject([
      { place: { line: 2 } },
    ]);
  });

  test.each([
    [jsonl([user("go"), say("ok")]), 2.1e9, "a log may be at most 2 GB"],
    ["[\n1,\n", 6e8, "one JSON document or line may be at most 512 MB"],
  ])("a file past its limit is refused unread", (start, size, message) => {
    const file = scratch({ "huge.json": start });
    truncateSync(file, size);
    expect(() => readTranscript(file)).toThrow(message);
  });

  test("a line of 20 MB opens", () => {
    const { reports } = replayed(
      open(jsonl([user("go"), say("ok"), user("some words ".repeat(2e6))])),
    );
    expect(reports[1].agents[0].cycles[1].tokens).toBeGreaterThan(4e6);
  });
});
