import { spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { ContextOverflowError, createContext, InputError } from "../../src";
import { readTranscript } from "../../src/node/read-transcript";
import { policies, runs, SEEDED } from "../support/arbitraries";
import { call, result, say, system, user, words } from "../support/chat";
import { CLI } from "../support/cli";
import { replayedRequests } from "../support/replayed";
import { scratch } from "../support/scratch";
import { faultsIn } from "../support/valid-request";

vi.setConfig({ testTimeout: 120_000 });

const newFile = () => join(dirname(scratch({ ".keep": "" })), "run.transcript.jsonl");
const start = (options = {}) => createContext({ format: "openai", model: "gpt-4o", ...options });
const contents = async (agent, options?) =>
  (await agent.request(options)).messages.map(({ content }) => content);

/** One exchange in each provider's own format, with a field that the engine knows nothing of. */
const EXCHANGES = {
  openai: (id, output) => [{ ...call(id), extra_field: id }, result(id, output)],
  responses: (id, output) => [
    { type: "reasoning", id: `rs_${id}`, summary: [], encrypted_content: "x" },
    {
      type: "function_call",
      id: `fc_${id}`,
      call_id: id,
      name: "look",
      arguments: "{}",
      extra_field: id,
    },
    { type: "function_call_output", call_id: id, output },
  ],
  anthropic: (id, output) => [
    say([
      { type: "thinking", thinking: `about ${id}`, signature: "s" },
      { type: "tool_use", id, name: "look", input: {}, extra_field: id },
    ]),
    user([{ type: "tool_result", tool_use_id: id, content: output }]),
  ],
  gemini: (id, output) => [
    {
      role: "model",
      parts: [{ functionCall: { name: "look", args: {} }, thoughtSignature: "s", extra_field: id }],
    },
    { role: "user", parts: [{ functionResponse: { name: "look", response: { output } } }] },
  ],
  "ai-sdk": (id, output) => [
    say([
      {
        type: "tool-call",
        toolCallId: id,
        toolName: "look",
        input: {},
        providerOptions: { any: { extra_field: id } },
      },
    ]),
    {
      role: "tool",
      content: [
        {
          type: "tool-result",
          toolCallId: id,
          toolName: "look",
          output: { type: "text", value: output },
        },
      ],
    },
  ],
};

test.each(Object.keys(EXCHANGES))(
  "in %s, requests are valid, pass unknown fields through, and replay byte for byte",
  async (format) => {
    const record = newFile();
    const model =
      { anthropic: "claude-opus-5-5", gemini: "gemini-3-pro-preview" }[format] ?? "gpt-5.6-sol";
    const context = start({
      format,
      model,
      record,
      fields: { seed: 7 },
      policy: { window: 900, trim: { afterCycles: 2, batch: 3, arguments: true } },
    });
    context.append(format === "gemini" ? { role: "user", parts: [{ text: "go" }] } : user("go"));
    const sent = [];
    for (let cycle = 1; cycle <= 60; cycle++) {
      const request = await context.request();
      sent.push(JSON.stringify(request));
      expect(faultsIn(format, request)).toEqual([]);
      for (const message of EXCHANGES[format](`c${cycle}`, words(cycle % 9 ? 40 : 400)))
        context.append(message);
    }
    expect(sent.at(-1)).toMatch(/"seed":7.*Tool call result was trimmed.*"extra_field":"c59"/);
    expect(context.lastCall.removed).toBeGreaterThan(0);
    expect(replayedRequests(record)).toEqual(sent);
  },
);

test("with random agents, usage, summaries and changes of policy, each request equals its replay", async () => {
  const managed = fc.tuple(policies, fc.boolean()).map(([policy, summarises]) => ({
    ...policy,
    window: policy.window * 3,
    strategy: summarises || policy.strategy === "full" ? "summary" : policy.strategy,
  }));
  const property = fc.asyncProperty(
    runs,
    managed,
    managed,
    fc.nat(40),
    fc.nat(40),
    async (messages, policy, nextPolicy, editAt, restartAt) => {
      const record = newFile();
      let summaries = 0;
      const summarise = async () => (++summaries % 3 ? `Summary ${summaries}.` : "");
      const open = () => {
        const context = start({ record, policy, summarise });
        for (const name of ["tester", "planner"]) context.agent(name, { summarise });
        return context;
      };
      let context = open();
      const sent = [];
      for (const [at, { name = "main", ...message }] of messages.entries()) {
        if (at === editAt) context.setPolicy((policy = nextPolicy));
        if (at === restartAt) context = open();
        const agent = context.agent(name);
        if (message.role === "assistant") {
          const request = await agent
            .request()
            .catch((error) => void expect(error).toBeInstanceOf(ContextOverflowError));
          if (request) sent[agent.lastCall.cycle - 1] = JSON.stringify(request);
        }
        agent.append(
          message,
          message.role === "assistant"
            ? { usage: { prompt_tokens: agent.lastCall.tokens + (at % 7) } }
            : {},
        );
      }
      const replayed = sent.length > 0 ? replayedRequests(record) : [];
      sent.forEach((request, at) => expect(replayed[at]).toBe(request));
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 200 });
});

describe("a recording", () => {
  async function work(context, from, to) {
    const sent = [];
    for (let cycle = from; cycle <= to; cycle++) {
      sent.push(await context.request());
      context.append(EXCHANGES.openai(`c${cycle}`, words(50)), {
        usage: { prompt_tokens: 300 + cycle },
      });
    }
    return sent;
  }
  const policy = { window: 700, strategy: "summary", summary: { maxTokens: 80 } };

  test("cut anywhere in its last line, resumes to the same views without asking for a summary again", async () => {
    const record = newFile();
    const first = start({ record, policy, summarise: async () => `At ${Math.random()}.` });
    first.append(user("go"));
    await work(first, 1, 30);
    const [whole, expected] = [readFileSync(record, "utf8"), await first.request()];
    first.append(say("naïve ending"));
    const last = readFileSync(record).subarray(Buffer.byteLength(whole));
    const lineStart = last.indexOf("\n") + 1;

    for (const cut of [lineStart, lineStart + 9, last.indexOf("ï") + 1]) {
      writeFileSync(record, Buffer.concat([Buffer.from(whole), last.subarray(0, cut)]));
      const resumed = start({ record, policy, summarise: () => expect.unreachable() });
      expect(await resumed.request()).toEqual(expected);
      resumed.append(say("after"));
      expect(readTranscript(record).problems).toEqual([]);
    }
    expect(JSON.stringify(expected)).toContain("At 0.");
  });

  test("goes on after a restart as it would have without one", async () => {
    const [straight, record] = [start({ policy }), newFile()];
    const interrupted = start({ policy, record });
    for (const context of [straight, interrupted]) context.append(user("go"));
    const resumed = [
      ...(await work(interrupted, 1, 17)),
      ...(await work(start({ policy, record }), 18, 40)),
    ];
    expect(resumed).toEqual(await work(straight, 1, 40));
  });

  test("is private, and is never written over another file or a newer version", () => {
    const record = newFile();
    start({ record });
    if (process.platform !== "win32") expect(statSync(record).mode & 0o077).toBe(0);
    for (const [content, cause] of [
      ['{"role":"user"}\n', "not a recording"],
      ["notes", "not a recording"],
      ['{"type":"header","format":"context-inspector","version":2}\n', "version 2"],
    ]) {
      writeFileSync(record, content);
      expect(() => start({ record })).toThrow(cause);
      expect(readFileSync(record, "utf8")).toBe(content);
    }
  });

  test("of version 1 replays to the requests that were sent when it was made", () => {
    const expected = JSON.parse(readFileSync("test/fixtures/version-1.requests.json", "utf8"));
    expect(
      replayedRequests("test/fixtures/version-1.transcript.jsonl").map((text) => JSON.parse(text)),
    ).toEqual(expected);
  });
});

test("reasoning that an edit invalidated stays out, while later reasoning is sent", async () => {
  const context = start({
    format: "anthropic",
    model: "claude-opus-5-5",
    policy: { trim: { afterCycles: 1, batch: 3 } },
  });
  context.append(user("go"));
  for (const id of "abcde") {
    await context.request();
    context.append(EXCHANGES.anthropic(id, words(30)));
  }
  expect(JSON.stringify(await context.request()).match(/about \w/g)).toEqual([
    "about a",
    "about e",
  ]);
});

test("a recording replays as it was sent under its own policy, in whatever order that lists its tools", async () => {
  const record = newFile();
  const policyWith = (tools) => ({ trim: { afterCycles: 1, batch: 3, tools } });
  const context = start({
    format: "anthropic",
    model: "claude-opus-5-5",
    record,
    policy: policyWith({ ask: false, plan: false }),
  });
  context.append(user("go"));
  const sent = [];
  for (const id of "abcdef") {
    sent.push(JSON.stringify(await context.request()));
    context.append(EXCHANGES.anthropic(id, words(30)));
  }
  expect(replayedRequests(record, policyWith({ ask: false, plan: false }))).toEqual(sent);
  expect(replayedRequests(record, policyWith({ plan: false, ask: false }))).toEqual(sent);
});

test.each(["full", "recorded", { strategy: "full" }, { agents: { a: { extends: "recorded" } } }])(
  "%j is refused, at the start and later",
  (policy) => {
    expect(() => start({ policy })).toThrow("has to be managed");
    expect(() => start().setPolicy(policy)).toThrow(InputError);
  },
);

test("an overflow is a typed error that names the cause, and the run can go on", async () => {
  const context = start({ policy: { window: 200, strategy: "recent" } });
  context.append(user(words(500)));
  await expect(context.request()).rejects.toMatchObject({
    name: "ContextOverflowError",
    reason: "history",
    limitTokens: 200,
    message: expect.stringContaining("message 1 (504 tokens)"),
  });
  context.append(user("something shorter"));
  expect(await contents(context)).toEqual(["something shorter"]);
});

test("retrieved text is charged to the reserve and does not enter the history", async () => {
  const record = newFile();
  const context = start({ record, policy: { window: 1000, reserve: 100 } });
  context.append(user("go"));
  await expect(context.request({ retrieved: words(200) })).rejects.toMatchObject({
    reason: "retrieved",
    tokens: 204,
    limitTokens: 100,
  });
  expect(await contents(context, { retrieved: "a fact" })).toEqual(["go", "a fact"]);
  context.append([say("ok"), user("more")]);
  expect(await contents(context)).toEqual(["go", "ok", "more"]);
  expect(replayedRequests(record)[0]).toContain("a fact");
});

test("user text marked as a tool's output is trimmed", async () => {
  const context = start({ policy: { trim: { tools: { shell: { afterCycles: 1 } } } } });
  context.append(user("go"));
  for (const command of ["ls", "pwd"]) {
    await context.request();
    context.append(say(command));
    context.append(user(words(20, command)), { toolOutput: "shell" });
  }
  expect(await contents(context)).toEqual([
    "go",
    "ls",
    "Tool call result was trimmed",
    "pwd",
    words(20, "pwd"),
  ]);
});

test("agents share a thread unless they are private, and each has its own system prompt", async () => {
  const context = start();
  const [critic, scout] = [context.agent("critic"), context.agent("scout", { private: true })];
  context.append([system("be bold"), user("go"), say("an idea")]);
  critic.append(system("be harsh"));
  scout.append([user("look around"), say("a secret")]);
  expect(await contents(critic)).toEqual(["go", "main: an idea", "be harsh"]);
});

test("a summariser that never answers is given up on, and the failure is reported", async () => {
  const context = start({
    policy: "summary",
    summarise: () => new Promise(() => {}),
    summariser: { timeoutMs: 1 },
  });
  for (const text of ["one", "two", "three"]) {
    context.append(user(text));
    await context.request();
    context.append(say("ok"));
  }
  expect(context.lastCall.notices).toEqual([expect.stringContaining("it took longer than 1 ms")]);
});

test("a bad message is refused whole, and neither the caller's objects nor a request can alter the transcript", async () => {
  const context = start();
  expect(() => context.append([user("kept out"), { role: "robot" }])).toThrow(
    'append: messages[1]: this message has the role "robot"',
  );
  const message = user("go");
  context.append(message);
  message.content = "changed";
  (await context.request()).messages[0].content = "changed";
  expect(await contents(context)).toEqual(["go"]);
});

test("serve answers each line, asks its client for summaries, and survives bad input", () => {
  const turn = (text) => [
    { method: "append", messages: [say("ok"), user(text)] },
    { method: "request" },
  ];
  const lines = [
    { id: 7, method: "append", messages: user("one\u2028") },
    { method: "request" },
    ...turn("two"),
    "{oops",
    { method: "fly" },
    ...turn("three"),
    { summary: "Counting." },
  ];
  const input = lines
    .map((line) => (typeof line === "string" ? line : JSON.stringify(line)))
    .join("\r\n");
  const { stdout, status } = spawnSync(
    process.execPath,
    [CLI, "serve", "--policy", "summary", "--model", "gpt-4o", "--summarise"],
    { input, encoding: "utf8" },
  );
  const answers = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(status).toBe(0);
  expect(answers[0]).toEqual({ id: 7, messageCount: 1 });
  expect(answers.slice(4, 6)).toMatchObject([
    { error: { type: "input", message: "standard input:5: invalid JSON" } },
    { error: { type: "input" } },
  ]);
  expect(answers[7].summarise.prompt).toContain("user: one");
  expect(answers[8]).toMatchObject({
    request: { messages: [{ content: expect.stringContaining("Counting.") }, {}, {}, {}] },
    call: { cycle: 3 },
  });
});
