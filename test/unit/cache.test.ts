/** Small cases worked by hand from the providers' published rules. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { firstChanged, missName } from "../../src/analysis/miss";
import { WRITERS } from "../../src/writers/writers";
import { policies, runs, SEEDED } from "../support/arbitraries";
import { countWords, say, system, toolLoop, user, words } from "../support/chat";
import { runInWords } from "../support/word-model";

const SONNET = "claude-sonnet-4-5";
/** 2,000 tokens of system prompt, 10 of task, then 100 for each cycle: 1 of call and 99 of result. */
const loop = (cycles) => [system(words(2000)), user(words(10)), ...toolLoop(cycles, 99)];
const at = (minutes, message) => ({ ...message, timestamp: 1_790_000_000 + minutes * 60 });
const timed = (...minutes) =>
  minutes.flatMap((minute, turn) => [at(minute, user(words(turn ? 99 : 2000))), say("ok")]);

describe("Anthropic", () => {
  const run = (messages, policy = {}, agent = 0) =>
    runInWords(messages, { model: SONNET, trim: false, ...policy }, agent);

  test("each call reads the previous prompt and writes what is new", () => {
    expect(run(loop(2))).toMatchObject({
      reads: [0, 2010, 2110],
      writes: [2010, 100, 100],
      misses: ["first", undefined, undefined],
    });
  });

  test("reads cost 0.1 and writes 1.25 of the input price, or 2 for an hour", () => {
    // $3 a million in and $15 out. The first reply is 1 token, and the second is pending.
    const costs = (ttl) =>
      run(loop(1), { cache: { ttl } }).bill.costs.map((cost) => Math.round(cost * 1e8) / 100);
    expect(costs("5m")).toEqual([2010 * 3.75 + 15, 603 + 100 * 3.75]);
    expect(costs("1h")).toEqual([2010 * 6 + 15, 603 + 100 * 6]);
  });

  test("without breakpoints nothing is cached", () => {
    expect(run(loop(1), { cache: { breakpoints: "none" } })).toMatchObject({
      reads: [0, 0],
      writes: [0, 0],
    });
  });

  test("a prefix under the model's minimum is not cached", () => {
    expect(run(loop(1), { model: "claude-haiku-4-5" })).toMatchObject({
      reads: [0, 0],
      writes: [0, 0],
      misses: ["first", "too-short"],
    });
  });

  test.each([
    [34, 1500],
    [35, 0],
  ])("with an entry at position 15, a breakpoint at %i reads %i tokens", (position, tokens) => {
    const blocks = (count) => user(Array(count).fill({ type: "text", text: words(100) }));
    const { reads, misses } = run([blocks(15), say("ok"), blocks(position - 16)], {
      cache: { breakpoints: "last" },
    });
    expect([reads[1], misses[1]]).toEqual([tokens, tokens ? undefined : "look-back"]);
  });

  test("a run of calls is one position, and so is a run of results", () => {
    const [calls, results] = [0, 1].map((side) =>
      toolLoop(30).filter((_, index) => index % 2 === side),
    );
    const parallel = { ...calls[0], tool_calls: calls.flatMap((call) => call.tool_calls) };
    expect(
      run([user(words(2000)), parallel, ...results], { cache: { breakpoints: "last" } }).reads,
    ).toEqual([0, 2000]);
  });

  test("an entry lasts five minutes from its last use, or an hour", () => {
    expect(run(timed(0, 4, 8, 14))).toMatchObject({
      reads: [0, 2000, 2100, 0],
      misses: ["first", undefined, undefined, "expired"],
    });
    expect(run(timed(0, 4, 8, 14), { cache: { ttl: "1h" } }).reads.at(-1)).toBe(2200);
  });

  test("trimming every cycle with one breakpoint at the end misses the whole prompt", () => {
    // From call 4, every entry that covers a result holds one that is now a placeholder. Only the task's is left.
    const { reads, bill } = run(loop(15), {
      trim: { afterCycles: 2 },
      cache: { breakpoints: "last" },
    });
    expect(reads.slice(0, 5)).toEqual([0, 2010, 2110, 2010, 2010]);
    expect(reads.at(-1)).toBe(0);
    expect([missName(bill.cache[3]), firstChanged(bill.cache[3])]).toEqual(["trim", 4]);
  });

  test("stable breakpoints keep all that comes before the next result to be trimmed", () => {
    // A trimmed cycle is 6 tokens, and the call before the newly trimmed result is 1.
    expect(run(loop(5), { trim: { afterCycles: 2 } }).reads.slice(3)).toEqual([2011, 2017, 2023]);
  });

  test("a burst leaves only the entries before the first message removed", () => {
    const { reads, misses } = run(loop(7), {
      window: 3000,
      strategy: "recent",
      rolling: { high: 0.9, low: 0.8 },
    });
    expect([reads.at(-1), misses.at(-1)]).toEqual([2010, "removal"]);
  });

  test("a change of model loses everything", () => {
    const reply = (model) => ({ ...say("ok"), model });
    const messages = [user(words(2000)), reply(SONNET), user("a"), reply("claude-sonnet-4-6")];
    expect(runInWords(messages)).toMatchObject({ reads: [0, 0], misses: ["first", "model"] });
  });

  test("agents that interleave do not break each other's cache", () => {
    const messages = [user(words(2000)), ...["a", "b", "a", "b"].map((name) => say("ok", name))];
    expect([0, 1].map((agent) => run(messages, {}, agent).reads)).toEqual([
      [0, 2000],
      [0, 2002],
    ]);
  });

  test(
    "a plain cache fed the exported requests reads what the simulation says",
    { timeout: 60_000 },
    () => {
      const models = { [SONNET]: { cache: { minimumTokens: 0, lookBack: 9999 } } };
      // System messages and caps are left out, to keep the plain cache plain.
      const property = fc.property(runs, policies, (all, policy) => {
        const messages = [user("go"), ...all.filter(({ role }) => role !== "system")];
        const simulated = runInWords(messages, {
          ...policy,
          model: SONNET,
          models,
          strategy: "first-and-recent",
          maxResultTokens: false,
        });
        const written = new Set();
        const reads = simulated.reads.map((_, step) => {
          const request = WRITERS.anthropic(viewOf(simulated.run, step));
          let [prefix, tokens, read] = ["", 0, 0];
          const marked = [];
          for (const { cache_control, ...block } of request.messages.flatMap(
            ({ content }) => content,
          )) {
            prefix += JSON.stringify(block);
            tokens += block.input ? 2 : countWords(block.text ?? block.content);
            if (written.has(prefix)) read = tokens;
            if (cache_control) marked.push(prefix);
          }
          for (const each of marked) written.add(each);
          return read;
        });
        // Equal text can meet by chance after a removal, which the simulation does not look for.
        for (const [step, read] of reads.entries()) {
          if (simulated.outcomes[step].removed === 0) expect(simulated.reads[step]).toBe(read);
          else expect(simulated.reads[step]).toBeLessThanOrEqual(read);
        }
      });
      fc.assert(property, { ...SEEDED, numRuns: 200 });
    },
  );

  test("an export has at most four breakpoints, where the simulation has them", () => {
    const { run: agent } = run(loop(6), {
      trim: { afterCycles: 2 },
      cache: { ttl: "1h" },
    });
    const { system, messages } = WRITERS.anthropic(viewOf(agent, 6));
    const marked = messages
      .flatMap(({ content }) => content)
      .filter((block) => block.cache_control);
    expect(system[0].cache_control).toEqual({ type: "ephemeral", ttl: "1h" });
    expect(marked.map(({ id, tool_use_id }) => id ?? `result ${tool_use_id}`)).toEqual([
      "result c4",
      "c5",
      "result c6",
    ]);
  });
});

describe("OpenAI and Gemini", () => {
  test("earlier OpenAI models match the prefix in steps of 128 tokens, and charge nothing to write", () => {
    expect(runInWords(loop(3), { model: "gpt-4o", trim: { afterCycles: 2 } })).toMatchObject({
      reads: [0, 1920, 2048, 1920],
      writes: [0, 0, 0, 0],
    });
  });

  test("GPT-5.6 writes at breakpoints, reads to the exact token, and is sent the explicit ones", () => {
    const { reads, writes, run } = runInWords(loop(4), {
      model: "gpt-5.6-sol",
      trim: { afterCycles: 2 },
    });
    expect({ reads, writes }).toEqual({
      reads: [0, 2010, 2110, 2010, 2016],
      writes: [2010, 100, 100, 206, 206],
    });
    const { messages } = WRITERS.openai(viewOf(run, 4));
    expect(
      messages.flatMap(({ content }, index) =>
        content?.at(-1).prompt_cache_breakpoint ? [index] : [],
      ),
    ).toEqual([0, 5]);
  });

  test("Gemini 4 holds back the last 2,050 tokens unless as many are added", () => {
    const messages = [user(words(8000)), say("ok"), user("a"), say("ok"), user(words(2049))];
    expect(runInWords(messages, { model: "gemini-4-argon" }).reads).toEqual([0, 5950, 8002]);
  });
});
