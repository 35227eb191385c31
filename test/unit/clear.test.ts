import { ClearToolUsesEdit, contextEditingMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { applyPolicy } from "../../src";
import { counterFor } from "../../src/node/tokenizer";
import { viewOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { call, policyOf, read, replayWords, result, toolLoop, user, words } from "../support/chat";
import { answer, text, thinking, use } from "../support/claude-code";
import { replayedAsLangChain, runLangChain, scriptOf } from "../support/langchain-agent";

const under = (clear, more = {}) => ({
  extends: "anthropic-context-editing",
  clear: { placeholder: "-", ...clear },
  ...more,
});
const resultsOf = (run, nth?) => run.view(nth).filter((word) => /^(r\d|-)/.test(word));
const loop = (count, toolOf?) => [user("go"), ...toolLoop(count, 20, toolOf)];

describe("clear", () => {
  test("past the trigger all but the newest results go, and nothing more until it is passed again", () => {
    const run = replayWords(loop(9), under({ trigger: 110, keep: 2 }));
    expect(run.when("trimmedNow")).toEqual([7, 10]);
    expect(resultsOf(run, 9)).toEqual(["-", "-", "-", "-", "r5", "r6", "r7", "r8"]);
  });

  test("a trigger in uses counts the cleared ones too, since their calls stay", () => {
    const run = replayWords(loop(5), under({ trigger: 3, unit: "uses", keep: 1 }));
    expect(run.when("trimmedNow")).toEqual([5, 6]);
  });

  test("nothing goes unless atLeast can", () => {
    const run = replayWords(loop(9), under({ trigger: 10, keep: 1, atLeast: 70 }));
    expect(run.when("trimmedNow")).toEqual([6, 10]);
  });

  test("excepted and protected results stay, and only the named tools lose their arguments", () => {
    const tools = ["plan", "write", "look", "look"];
    const messages = tools.flatMap((tool, at) => [
      call(`c${at}`, tool, '{"a": 1}'),
      result(`c${at}`, words(20, `r${at}`)),
    ]);
    const clear = { trigger: 0, keep: 0, except: ["plan"], arguments: ["write"] };
    const run = replayWords(
      [user("go"), ...messages],
      under(clear, { protect: [{ matching: "r3" }] }),
    );
    expect(run.view()).toEqual(["go", '{"a":', "r0", "{}", "-", '{"a":', "-", '{"a":', "r3"]);
  });

  test("with a cap and trimming in the same step, no token is saved twice", () => {
    const more = { maxResultTokens: 16, trim: { afterCycles: 1, placeholder: "-" } };
    for (const keep of [0, 1]) {
      const run = replayWords(loop(4), under({ trigger: 0, keep }, more));
      const { tokens, trimmed } = run.outcomes.at(-1);
      const sent = run.messagesAt(4).reduce((sum, each) => sum + run.sizes.message(each), 0);
      expect([tokens, trimmed]).toEqual([sent, 4 - keep]);
    }
  });
});

describe("langchain-context-editing sends what the package does", () => {
  test.each([
    ["at its defaults", 30_000, undefined, {}],
    ...[1, 2, 3].map((seed) => [
      `with a trigger of ${500 * seed}`,
      600,
      {
        trigger: { tokens: 500 * seed },
        keep: { messages: seed - 1 },
        excludeTools: ["plan"],
        clearToolInputs: seed === 2,
      },
      { trigger: 500 * seed, keep: seed - 1, except: ["plan"], arguments: seed === 2 },
    ]),
  ])("%s", async (_, resultCharacters, options, clear) => {
    const script = scriptOf(40, resultCharacters);
    const edits = options && [new ClearToolUsesEdit(options)];
    const sent = await runLangChain(script, [contextEditingMiddleware({ edits })]);
    expect(sent.at(-1)).toContain("[cleared]");
    expect(replayedAsLangChain(script, { extends: "langchain-context-editing", clear })).toEqual(
      sent,
    );
  });
});

describe("a request's own context_management", () => {
  const clearing = {
    type: "clear_tool_uses_20250919",
    trigger: { type: "input_tokens", value: 2000 },
    keep: { type: "tool_uses", value: 1 },
  };
  const turn = (at) => [
    { role: "user", content: `question ${at}` },
    { role: "assistant", content: [thinking(`thought${at}`), use(`t${at}`)] },
    { role: "user", content: [answer(`t${at}`, words(800, `result${at}`))] },
    { role: "assistant", content: [text("done")] },
  ];
  function replayed(edits, policy = {}, model = "claude-opus-4-6") {
    const messages = [1, 2, 3].flatMap(turn).slice(0, -1);
    const request = { model, max_tokens: 9, context_management: { edits }, messages };
    const session = new Session(read(request), counterFor);
    const [run] = session.replay(policyOf({ extends: "recorded", ...policy })).agents;
    const written = (step = run.outcomes.length - 1) => WRITERS.anthropic(viewOf(run, step));
    return { written, seen: JSON.stringify(written()).match(/(thought|result)\d/g) };
  }

  test("is applied under recorded, and is written only where it has not been", () => {
    const { seen, written } = replayed([clearing]);
    expect(seen).toEqual(["thought1", "thought2", "thought3", "result3"]);
    expect(written()).not.toHaveProperty("context_management");
    expect(written(1).context_management).toEqual({ edits: [clearing] });
    expect(replayed([clearing], { extends: "full" }).seen).toHaveLength(6);
  });

  test("keeps the reasoning that it asks for, whatever the model would keep", () => {
    const thoughts = (keep) =>
      replayed([{ type: "clear_thinking_20251015", keep }], {}, "claude-sonnet-4-5").seen.filter(
        (word) => word.startsWith("thought"),
      );
    expect(thoughts({ type: "thinking_turns", value: 2 })).toEqual(["thought2", "thought3"]);
    expect(thoughts("all")).toHaveLength(3);
  });
});

test("context editing leaves a screenshot in the shape that it must have", async () => {
  const action = { type: "click", button: "left", x: 1, y: 2 };
  const output = { type: "computer_screenshot", image_url: "https://shop.test/shot.png" };
  const input = [
    { role: "user", content: "go" },
    { type: "computer_call", id: "cu_1", call_id: "a", action, pending_safety_checks: [] },
    { type: "computer_call_output", call_id: "a", output },
    { type: "function_call", call_id: "b", name: "look", arguments: '{"to":1}' },
    { type: "function_call_output", call_id: "b", output: "text" },
  ];
  const clear = { trigger: 0, keep: 0, arguments: true, placeholder: "gone" };
  const policy = { extends: "anthropic-context-editing", clear };
  const sent = await applyPolicy({ model: "gpt-4o", input }, { format: "responses", policy });
  expect(sent.input.slice(0, 3)).toEqual(input.slice(0, 3));
  expect([sent.input[3].arguments, sent.input[4].output]).toEqual(["{}", "gone"]);
});
