import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { fateOf } from "../../src/analysis/fate";
import { entriesAt } from "../../src/engine/view";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { parsePolicy } from "../../src/policy/parse";
import { policySchema } from "../../src/policy/schema";
import { Session } from "../../src/replay/session";
import { joinText } from "../../src/transcript/parts";

const pages = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => join("docs", name)),
];

test.each(pages)("%s has valid policies and no broken links", (page) => {
  const text = readFileSync(page, "utf8");
  for (const [, policy] of text.matchAll(/```jsonc\n(.*?)```/gs)) parsePolicy(policy, page);
  const targets = [...text.matchAll(/\]\(([^)#]+)/g)].map(([, target]) =>
    join(dirname(page), target),
  );
  expect(targets.filter((target) => !existsSync(target))).toEqual([]);
});

test("the policy reference names every key", () => {
  const reference = readFileSync("docs/policy.md", "utf8");
  expect(
    Object.keys(policySchema.shape).filter(
      (key) => key !== "$schema" && !new RegExp(`[\`"]${key}\\b`).test(reference),
    ),
  ).toEqual([]);
});

/** The first agent's views of the example, as the page of rules lists them. */
function viewsUnder(policy) {
  const transcript = readTranscript("docs/examples/tiny.transcript.jsonl");
  const [replay] = new Session(transcript, counterFor).replay(
    parsePolicy(policy, "rules.md"),
  ).agents;
  const label = (entry, step) => {
    if (entry.repair)
      return entry.repair === "summary" ? "summary" : `"${joinText(entry.message.parts)}"`;
    const fate = fateOf(entry, step);
    return `${entry.source.index + 1}${["capped", "trimmed"].includes(fate) ? `(${fate})` : ""}`;
  };
  return replay.agent.cycles
    .map(({ number }, step) => {
      const labels = entriesAt(replay.history, step).map((entry) => label(entry, step));
      return `cycle ${number}, ${String(replay.outcomes[step].tokens).padStart(3)} tokens: ${labels.join(" ")}\n`;
    })
    .join("");
}

test.each(
  readFileSync("docs/rules.md", "utf8")
    .split("\n## ")
    .slice(1)
    .map((section) => [section.split("\n")[0], section]),
)("the example of %s shows what the engine does", (_, section) => {
  const [, policy, views] = /```jsonc\n(.*?)```.*```text\n(.*?)```/s.exec(section);
  expect(viewsUnder(policy)).toBe(views);
});
