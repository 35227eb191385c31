import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { exactly, spellingsOf } from "../../src/analysis/finder";
import { harmOf } from "../../src/analysis/findings/harm";
import { searchFor } from "../../src/analysis/findings/line-search";
import { review } from "../../src/analysis/findings/review";
import { seeded } from "../../src/base/random";
import { counterFor } from "../../src/node/tokenizer";
import { Session } from "../../src/replay/session";
import { SEEDED } from "../support/arbitraries";
import { call, policyOf, read, replayWords, result, toolLoop, user, words } from "../support/chat";

const lossesOf = (replay) => harmOf(replay).losses;

describe("lost values", () => {
  /** Every result holds a new value, and some later calls use one, while it is visible or after. */
  function plantedRun() {
    const { between, pick } = seeded(7);
    const kinds = [
      (n) => `ORD-${n}`,
      (n) => `src/file${n}.ts`,
      (n) => `https://shop.test/p${n}x`,
      (n) => `${n}7`,
    ];
    const [messages, values, planted] = [[user("go")], [], []];
    for (let cycle = 1; cycle <= 300; cycle++) {
      const age = between(1, 12);
      const [value] =
        between(0, 2) === 0 && values[cycle - age] ? values.splice(cycle - age, 1, undefined) : [];
      if (value && age > 5)
        planted.push({ cycle, lostFrom: 2 * (cycle - age) + 1, neededIn: 2 * cycle });
      values[cycle] = pick(kinds)(3000 + cycle);
      messages.push(
        call("c", "look", JSON.stringify({ step: cycle, value })),
        result("c", `${words(9)} ${values[cycle]}`),
      );
    }
    return { messages, planted };
  }

  test("finds every planted loss with both its ends, nothing else, and nothing under full", () => {
    const { messages, planted } = plantedRun();
    expect(planted.length).toBeGreaterThan(30);
    expect(lossesOf(replayWords(messages))).toMatchObject(planted);
    expect(lossesOf(replayWords(messages, { extends: "full" }))).toEqual([]);
  });

  const afterTrim = (first, last) => [user("go"), ...first, ...toolLoop(5), last];

  test("a repeated call is no loss, and nor is a name that most projects have", () => {
    const first = [call("a"), result("a", `README.md checkout.ts ${words(9)}`)];
    const losses = (args) => lossesOf(replayWords(afterTrim(first, call("b", "look", args))));
    expect(losses("{}")).toEqual([]);
    expect(losses('{"path":"README.md"}')).toEqual([]);
    expect(losses('{"path":"checkout.ts"}')).toMatchObject([{ what: "checkout.ts" }]);
  });

  test("a value is not lost while the view holds it in reasoning", () => {
    const thought = { ...call("t"), reasoning_content: "The order is ORD-4417." };
    const first = [call("a"), result("a", `ORD-4417 ${words(9)}`), thought, result("t", "ok")];
    const messages = afterTrim(first, call("b", "refund", '{"id":"ORD-4417"}'));
    expect(lossesOf(replayWords(messages))).toEqual([]);
  });
});

const [LINE, NEXT] = ['const label = "Pay now";', "return render(label);"];
const FILE = `${words(30)}\n    12→  ${LINE}\n    13→  ${NEXT}\n${words(30)}`;
const EDIT = { path: "a.ts", old_string: `  ${LINE}\n  ${NEXT}`, new_string: "return null;" };

/** Reads a file, does something else for a while, and then makes this call. */
const editing = (args, gap = 5, file = FILE) => [
  user("go"),
  call("a", "read"),
  result("a", file),
  ...toolLoop(gap),
  call("e", "change", typeof args === "string" ? args : JSON.stringify(args)),
];

describe("blind edits", () => {
  const patch = `*** Begin Patch\n*** Update File: a.ts\n@@\n ${LINE}\n-${NEXT}\n+x\n*** End Patch`;

  test.each([
    ["old_string", EDIT],
    ["a list of edits", { edits: [{ oldText: LINE, newText: "" }] }],
    ["find and replace", { find: NEXT, replace: "x" }],
    ["any passage beside its replacement", { passage: NEXT, with: "x" }],
    ["a patch as free text", patch],
    ["a patch in a shell command", { command: ["sh", "-c", `apply_patch <<END\n${patch}\nEND`] }],
    ["a unified diff", { diff: `--- a/a.ts\n+++ b/a.ts\n@@ -1,2 +1 @@\n-${LINE}\n+x` }],
    ["a search block", { diff: `<<<<<<< SEARCH\n${LINE}\n=======\nx\n>>>>>>> REPLACE` }],
  ])("%s is blind once what it quotes is trimmed", (_, args) => {
    expect(harmOf(replayWords(editing(args, 4)))).toEqual({ edits: 1, blindEdits: 0, losses: [] });
    expect(harmOf(replayWords(editing(args)))).toMatchObject({
      edits: 1,
      blindEdits: 1,
      losses: [{ kind: "edit", cycle: 7, lostFrom: 3, neededIn: 14 }],
    });
  });

  test.each([
    ["a search", { pattern: LINE }],
    ["a new file", { path: "b.ts", content: `- ${LINE}\n- ${NEXT}` }],
    ["text that no view held", { old_string: "never shown to the agent", new_string: LINE }],
  ])("%s is no edit", (_, args) => {
    expect(harmOf(replayWords(editing(args)))).toMatchObject({ edits: 0, blindEdits: 0 });
  });

  test.each([
    ["capping", { trim: false, maxResultTokens: 16 }],
    ["rolling", { trim: false, window: 120, maxResultTokens: false }],
    ["a summary", { extends: "summary" }],
  ])("%s blinds an edit too", (_, policy) => {
    expect(harmOf(replayWords(editing(EDIT), policy)).blindEdits).toBe(1);
  });

  test("text is found in a result that is JSON, and in a later copy", () => {
    const escaped = editing({ old_str: LINE }, 5, JSON.stringify({ output: FILE }));
    expect(harmOf(replayWords(escaped)).blindEdits).toBe(1);
    const reread = editing(EDIT).toSpliced(-1, 0, call("b", "read"), result("b", FILE));
    expect(harmOf(replayWords(reread))).toMatchObject({ edits: 1, blindEdits: 0 });
  });

  test("one line out of sight is enough", () => {
    const partly = editing(EDIT).toSpliced(-1, 0, call("b", "grep"), result("b", LINE));
    expect(lossesOf(replayWords(partly))).toMatchObject([{ what: NEXT }]);
  });
});

describe("limits", () => {
  function errors(policy) {
    const file = policyOf({ model: "gpt-4o", ...policy });
    const session = new Session(read({ model: "gpt-4o", messages: editing(EDIT) }), counterFor);
    return review(session.replay(file).agents, file.policy).filter(
      ({ severity }) => severity === "error",
    );
  }

  test.each([
    [{}, ["blind-edits"]],
    [{ trim: false }, []],
    [{ expect: { maxBlindShare: 1 } }, []],
    [{ expect: { maxBlindShare: 1, maxLosses: 0 } }, ["expect.maxLosses"]],
    [
      { expect: { maxBlindShare: 1 }, agents: { main: { expect: { maxLosses: 0 } } } },
      ["expect.maxLosses"],
    ],
    [{ trim: false, expect: { maxCostRatio: 1 } }, []],
    [{ trim: false, expect: { maxCostRatio: 0.9 } }, ["expect.maxCostRatio"]],
    [{ trim: false, model: "home-made", expect: { maxCostRatio: 9 } }, ["expect.maxCostRatio"]],
  ])("%j breaks %j", (policy, rules) => {
    expect(errors(policy).map(({ rule }) => rule)).toEqual(rules);
  });

  test("a finding holds none of the transcript's text", () => {
    expect(JSON.stringify(errors({ expect: { maxLosses: 0 } }))).not.toContain("label");
  });
});

test("a search for many lines at once finds just those that a text holds, in either spelling", () => {
  const piece = fc.string({ unit: fc.constantFrom(...'ab "é注'), minLength: 8, maxLength: 14 });
  const property = fc.property(
    fc.uniqueArray(piece, { minLength: 1 }),
    fc.array(fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.boolean()))),
    (lines, texts) => {
      const search = searchFor(lines);
      for (const picks of texts) {
        const text = picks
          .map(([at, cut, isJson]) =>
            spellingsOf(lines[at % lines.length])
              .at(-isJson)
              .slice(cut),
          )
          .join("");
        const found = new Set();
        search(text, (line) => found.add(line));
        expect(found).toEqual(new Set(lines.filter((line) => exactly(line).inText(text))));
      }
    },
  );
  fc.assert(property, SEEDED);
});
