import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { createContext } from "../../src";
import { call, result, say, user, words } from "../support/chat";
import { replayedRequests } from "../support/replayed";
import { newFolder, startRelay } from "../support/whole-requests";

const newFile = () => `${newFolder()}.jsonl`;
const start = (options = {}) => createContext({ format: "openai", model: "gpt-4o", ...options });

describe("usage", () => {
  const claude = (options?) =>
    start({ format: "anthropic", model: "claude-sonnet-4-5", ...options });

  /** Twelve turns, of which the tenth has this usage and reply. Gives the last three reports. */
  async function after(usage, reply = say(words(100)), context = claude()) {
    const reports = [];
    context.append(user("go"));
    for (let turn = 1; turn <= 12; turn++) {
      await context.request();
      reports.push(context.lastCall);
      const honest = { input_tokens: 120 * turn };
      context.append(turn === 10 ? reply : say(words(100)), {
        usage: turn === 10 ? usage : honest,
      });
      context.append(user("more"));
    }
    return reports.slice(-3);
  }

  test.each([
    ["beyond the window", { input_tokens: 30_000, cache_read_input_tokens: 2_200_000 }],
    ["with searches", { input_tokens: 9000, server_tool_use: { web_search_requests: 8 } }],
    ["with no sign of why", { input_tokens: 199_990 }],
    [
      "of a reply that ran the provider's tools",
      { input_tokens: 9000 },
      say([{ type: "mcp_tool_use", id: "m", name: "f", server_name: "s", input: {} }]),
    ],
  ])("that adds up inner calls, %s, is not taken for the prompt's size", async (_, ...given) => {
    for (const { tokens, removed } of await after(...given)) {
      expect(tokens).toBeLessThan(2000);
      expect(removed).toBe(0);
    }
  });

  test("that shows a small excess is believed at once, and a large one when it is repeated", async () => {
    expect((await after({ input_tokens: 9000 }))[1].tokens).toBeGreaterThan(9000);
    const context = claude();
    const sizes = [];
    for (let turn = 0; turn < 3; turn++) {
      context.append(user("more"));
      await context.request();
      sizes.push(Math.round(context.lastCall.tokens / 1000));
      context.append(say("ok"), { usage: { input_tokens: 80_000 } });
    }
    expect(sizes).toEqual([0, 0, 80]);
  });

  test("never stops a run for good, even when it resumes", async () => {
    const record = newFile();
    const context = claude({ record });
    for (let turn = 0; turn < 2; turn++) {
      context.append(user("more"));
      await context.request();
      context.append(say("ok"), { usage: { input_tokens: 199_990 } });
    }
    context.append(user(words(500)));
    await expect(context.request()).rejects.toMatchObject({ reason: "history" });
    const resumed = claude({ record });
    resumed.append(user("again"));
    expect((await resumed.request()).messages).toHaveLength(6);
  });
});

describe("the reply's limit", () => {
  async function budgetOf(options) {
    const context = start(options);
    context.append(options.format === "gemini" ? { parts: [{ text: "go" }] } : user("go"));
    await context.request();
    return context.lastCall.budgetTokens;
  }
  const fields = { max_tokens: 16_000 };

  test.each([
    [{ fields }, 112_000],
    [{ format: "responses", fields: { max_output_tokens: 8000 } }, 120_000],
    [{ format: "gemini", fields: { generationConfig: { maxOutputTokens: 8000 } } }, 120_000],
    [{ format: "anthropic" }, 128_000 - 4096],
    [{ fields, policy: "recent" }, 128_000 * 0.8],
    [{ fields, policy: { reserve: 0 } }, 128_000],
    [{ fields, policy: { window: 40_000 } }, 24_000],
    [{ fields, policy: { window: 20_000 } }, 20_000],
  ])("with %j leaves a budget of %i", async (options, budgetTokens) => {
    expect(await budgetOf(options)).toBe(budgetTokens);
  });

  test("always fits beside the prompt, live and in a replay under the same policy", async () => {
    const [record, policy, sent] = [newFile(), { window: 4000 }, []];
    const context = start({ record, policy, fields: { max_completion_tokens: 1500 } });
    for (let turn = 0; turn < 12; turn++) {
      context.append(user("more"));
      sent.push(JSON.stringify(await context.request()));
      expect(context.lastCall.tokens + 1500).toBeLessThanOrEqual(4000);
      context.append(say(words(400)));
    }
    expect(replayedRequests(record, policy)).toEqual(sent);
  });
});

test("calls that get no reply age no result, live or replayed", async () => {
  const record = newFile();
  const context = start({ record, policy: { trim: { afterCycles: 2 } } });
  context.append([user("go"), call("a"), result("a", words(50, "unanswered"))]);
  const sent = [];
  for (let seed = 0; seed < 5; seed++) {
    context.update({ fields: { seed } });
    sent.push(JSON.stringify(await context.request()));
  }
  expect(sent.at(-1)).toContain("unanswered");
  expect(replayedRequests(record)).toEqual(sent);
});

describe("a recording", () => {
  test("belongs to its last writer, and the other is refused", async () => {
    const record = newFile();
    const first = start({ record });
    first.append(user("one"));
    const second = start({ record });
    second.append(user("two"));
    const sent = JSON.stringify(await second.request());
    expect(() => first.append(user("three"))).toThrow(
      "another writer has taken the recording over",
    );
    await expect(first.request()).rejects.toThrow("another writer");
    expect(replayedRequests(record)).toEqual([sent]);
  });

  test.each([false, true])(
    "that is moved stays whole, and its name is left alone (%s)",
    (isReplaced) => {
      const record = newFile();
      const context = start({ record });
      context.append(user("one"));
      const text = readFileSync(record, "utf8");
      renameSync(record, `${record}.1`);
      if (isReplaced) writeFileSync(record, text);
      expect(() => context.append(user("two"))).toThrow("moved or deleted");
      expect(start({ record }).messageCount).toBe(Number(isReplaced));
      expect(start({ record: `${record}.1` }).messageCount).toBe(1);
    },
  );

  test("keeps a private agent private when it resumes, with its tools unless it is given others", async () => {
    const record = newFile();
    const tools = [{ type: "function", function: { name: "payroll" } }];
    start({ record }).agent("hr", { private: true, tools });
    for (const options of [undefined, { fields: {} }]) {
      const resumed = start({ record });
      const hr = resumed.agent("hr", options);
      resumed.append(user("go"));
      hr.append(user("a salary"));
      expect(JSON.stringify(await resumed.request())).not.toContain("salary");
      expect((await hr.request()).tools).toEqual(options ? undefined : tools);
    }
  });

  test("of whole requests is not resumed", async () => {
    const { agent, recordings } = startRelay();
    await agent("openai").work();
    expect(() => start({ record: recordings()[0] })).toThrow("cannot be resumed");
  });

  test("of version 1 resumes, and its earlier requests replay as they were sent", async () => {
    const record = newFile();
    writeFileSync(record, readFileSync("test/fixtures/version-1.transcript.jsonl"));
    const before = replayedRequests(record);
    const context = start({ record });
    context.append(user("And now?"));
    const sent = JSON.stringify(await context.request());
    expect(replayedRequests(record)).toEqual([...before, sent]);
  });
});
