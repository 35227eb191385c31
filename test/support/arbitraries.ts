/** Random runs, as untidy as real ones: reused ids, missing and late results, and two agents. */
import fc from "fast-check";
import { result, system, toolCall, user, words } from "./chat";

export const SEEDED = { seed: 20270102, numRuns: 1500 };

const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const text = (most) =>
  fc
    .tuple(fc.integer({ min: 1, max: most }), fc.constantFrom("w", "w", "w", "PLAN"))
    .map(([count, first]) => words(count, first));
const id = fc.constantFrom("a", "b", "c");
const tool = fc.constantFrom("look", "shot", "plan");

function events(names) {
  const name = fc.constantFrom(...names);
  const calls = fc.array(fc.record({ id, tool, output: fc.option(text(60), { freq: 8 }) }), {
    minLength: 1,
    maxLength: 3,
  });
  const exchange = fc.tuple(name, fc.option(text(8)), calls).map(([name, content, calls]) => [
    {
      role: "assistant",
      name,
      content,
      tool_calls: calls.map(({ id, tool }) => toolCall(id, tool, '{"to": 1}')),
    },
    ...calls.flatMap(({ id, output }) => (output ? [result(id, output)] : [])),
  ]);
  return fc.oneof(
    { weight: 8, arbitrary: exchange },
    {
      weight: 3,
      arbitrary: fc
        .tuple(name, text(15))
        .map(([name, content]) => [{ role: "assistant", name, content }]),
    },
    { weight: 3, arbitrary: text(20).map((content) => [user(content)]) },
    { weight: 1, arbitrary: fc.tuple(id, text(30)).map(([id, content]) => [result(id, content)]) },
    { weight: 1, arbitrary: text(10).map((content) => [system(content)]) },
  );
}

export const runs = fc
  .constantFrom([undefined], ["tester", "planner"])
  .chain((names) => fc.array(events(names), { minLength: 1, maxLength: 30, size: "max" }))
  .map((groups) => groups.flat());

const timing = {
  afterCycles: optional(fc.integer({ min: 1, max: 4 })),
  batch: optional(fc.integer({ min: 1, max: 4 })),
};
const protectRule = fc
  .tuple(
    fc.oneof(
      fc.constant({ role: "user" }),
      fc.constant({ matching: "PLAN" }),
      fc.record({ tool }),
      fc.record({ message: fc.integer({ min: 1, max: 20 }) }),
    ),
    optional(fc.integer({ min: 1, max: 2 })),
  )
  .map(([rule, latest]) => ({ ...rule, latest }));

export const policies = fc.record({
  window: fc.integer({ min: 30, max: 500 }),
  reserve: fc.constantFrom(0, 0.2, 10),
  strategy: fc.constantFrom("recent", "recent", "first-and-recent", "first-and-recent", "full"),
  rolling: fc.constantFrom({ high: 0.9, low: 0.75 }, { high: 1, low: 1 }, { high: 0.8, low: 0.3 }),
  trim: fc.oneof(
    fc.constant(false),
    fc.record({
      ...timing,
      above: fc.constantFrom(0, 0, 0.5),
      tools: fc.record({ shot: optional(fc.record(timing)), plan: optional(fc.constant(false)) }),
    }),
  ),
  maxResultTokens: fc.constantFrom(undefined, false, 25),
  protect: fc.array(protectRule, { maxLength: 2 }),
  others: fc.constantFrom("text", "all", "none"),
});
