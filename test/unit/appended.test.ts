/** What a live agent appends is sent as it came, and counted as its provider would. */
import { GoogleGenAI } from "@google/genai";
import { describe, expect, test, vi } from "vitest";
import { createContext } from "../../src/index";
import { call, result, say, system, toolCall, user, words } from "../support/chat";
import { answer, text, thinking, use } from "../support/claude-code";
import { png, REQUESTS } from "../support/request-samples";
import { LISTS } from "../support/requests";

const start = (format, model, options = {}) =>
  createContext({ policy: "bursty", format, model, ...options });

/** Appends each batch and makes a request after it. Returns the last request. */
async function run(context, ...batches) {
  let request;
  for (const batch of batches) {
    context.append(batch);
    request = await context.request();
  }
  return request;
}

async function tokensOf(format, model, ...batches) {
  const context = start(format, model);
  await run(context, ...batches);
  return context.lastCall.tokens;
}

const UNMARKED = { policy: { trim: false, cache: { breakpoints: "none" } } };
const blocksIn = ({ messages }, type) =>
  messages.flatMap(({ content }) => content).filter((block) => block.type === type);

test.each(Object.keys(REQUESTS))("the items of %s stay as they are", async (format) => {
  const { model = "gemini-3.5-flash", [LISTS[format]]: all } = REQUESTS[format];
  // An empty reply is left out, since most providers would refuse it.
  const items = all.filter(({ content }) => content !== "");
  for (const batches of [[items], [items.slice(0, 2), ...items.slice(2)]]) {
    const request = await run(start(format, model, UNMARKED), ...batches);
    expect(request[LISTS[format]]).toEqual(items);
  }
});

describe("what only a reply holds is not sent back", () => {
  test("from OpenAI's parsers", async () => {
    const said = { type: "output_text", text: "{}", annotations: [] };
    const message = { type: "message", id: "msg_1", role: "assistant", content: [said] };
    const called = { type: "function_call", call_id: "a", name: "look", arguments: "{}" };
    const output = [
      { ...message, content: [{ ...said, parsed: {} }] },
      { ...called, parsed_arguments: {}, created_by: "x" },
    ];
    const { input } = await run(start("responses", "gpt-5.4"), user("go"), {
      object: "response",
      output,
    });
    expect(input).toEqual([user("go"), message, called]);
  });

  test("from Anthropic, whose paused turn goes on without a word from us", async () => {
    const search = { type: "server_tool_use", id: "s", name: "web_search", input: {} };
    const reply = { ...say([text(""), search]), id: "m", stop_reason: "pause_turn", usage: {} };
    const { messages } = await run(
      start("anthropic", "claude-sonnet-4-6", UNMARKED),
      user("go"),
      reply,
    );
    expect(messages).toEqual([user("go"), { role: "assistant", content: [search] }]);
  });
});

describe("what we have broken is repaired", () => {
  test("a view that ends on a reply, since another agent's was withheld", async () => {
    const context = start("openai", "gpt-4o", { policy: { others: "none" } });
    await run(context, user("go"));
    context.append(say("mine"));
    context.agent("other").append(say("theirs"));
    expect((await context.request()).messages.at(-1)).toEqual(user("Continue."));
  });

  test("a result that another agent's words have parted from its call", async () => {
    const context = start("openai", "gpt-4o");
    await run(context, user("go"));
    context.append(call("a"));
    context.agent("other").append(say("hurry"));
    const { messages } = await run(context, result("a", "done"));
    expect(messages.map(({ role }) => role)).toEqual(["user", "assistant", "tool", "user"]);
  });

  test("Gemini's responses, appended as they finish, make one turn in the order of the calls", async () => {
    const part = (key, id) => ({ [key]: { id, name: "look" } });
    const { contents } = await run(start("gemini", "gemini-3.5-flash"), [
      { role: "user", parts: [{ text: "go" }] },
      { role: "model", parts: ["a", "b"].map((id) => part("functionCall", id)) },
      ...["b", "a"].map((id) => ({ role: "user", parts: [part("functionResponse", id)] })),
    ]);
    expect(contents[2].parts).toEqual(["a", "b"].map((id) => part("functionResponse", id)));
  });
});

describe("thinking", () => {
  const step = (id, ...first) => [say([...first, use(id)]), user([answer(id, words(2800))])];
  const tool = (name, more?) => ({ name, input_schema: { type: "object" }, ...more });

  test("that is bound goes when the tools change, but not for a deferred one", async () => {
    const context = start("anthropic", "claude-opus-5-5", { tools: [tool("a")] });
    await run(context, user("go"), step("a", thinking("hm")));
    context.update({ tools: [tool("a"), tool("b", { defer_loading: true })] });
    expect(blocksIn(await context.request(), "thinking")).toHaveLength(1);
    context.update({ tools: [tool("a"), tool("b")] });
    expect(blocksIn(await run(context, step("b")), "thinking")).toEqual([]);
    expect(blocksIn(await run(context, step("c", thinking("so"))), "thinking")).toEqual([
      thinking("so"),
    ]);
  });

  test("that is bound goes with the retrieved text that it followed", async () => {
    const context = start("anthropic", "claude-opus-5-5", { policy: { reserve: 0.2 } });
    await run(context, user("go"));
    context.append(step("a", thinking("kept")));
    await context.request({ retrieved: "notes" });
    expect(blocksIn(await run(context, step("b", thinking("lost"))), "thinking")).toEqual([
      thinking("kept"),
    ]);
  });

  test.each([
    ["gpt-6.1-sol", 4],
    ["gpt-6.2-sol", 2],
  ])("is all sent to %s after an edit, and %i of it is counted", async (model, counted) => {
    const context = start("responses", model, { policy: { trim: { afterCycles: 1, batch: 2 } } });
    const steps = ["a", "b", "c", "d"].map((id) => [
      { type: "reasoning", id: `rs_${id}`, summary: [{ text: words(1000) }] },
      { type: "function_call", call_id: id, name: "look", arguments: "{}" },
      { type: "function_call_output", call_id: id, output: words(20) },
    ]);
    const { input } = await run(context, user("go"), ...steps);
    expect(input.filter(({ type }) => type === "reasoning")).toHaveLength(4);
    expect(Math.floor(context.lastCall.tokens / 1000)).toBe(counted);
  });

  test("that opened a turn stays until the turn is over", async () => {
    const context = start("anthropic", "claude-sonnet-4-5", {
      policy: { window: 12_000, reserve: 2000, maxResultTokens: false },
    });
    const steps = [step("a", thinking("hm")), step("b"), step("c"), step("d")];
    const open = await run(context, user("go"), ...steps);
    expect(context.lastCall.removed).toBeGreaterThan(0);
    expect(open.messages[1].content[0]).toEqual(thinking("hm"));
    const next = await run(context, [say("done"), user("more")], step("e"), step("f"));
    expect(blocksIn(next, "thinking")).toEqual([]);
  });

  test.each([
    ["deepseek-v4-pro", true],
    ["gpt-4o", false],
  ])("of an earlier turn is sent to %s, and counted if it is kept", async (model, isKept) => {
    const reply = { ...say("done"), reasoning_content: words(500) };
    const context = start("openai", model);
    expect((await run(context, user("go"), [reply, user("more")])).messages[1]).toEqual(reply);
    expect(context.lastCall.tokens > 500).toBe(isKept);
  });
});

test.each([
  ["claude-opus-5-5", "base", ["user", "assistant", "user", "system"]],
  ["claude-sonnet-4-5", [text("base"), text("later")], ["user", "assistant", "user"]],
])("a later system message stays in place if %s allows", async (model, prompt, roles) => {
  const batches = [
    [system("base"), user("go")],
    [say("hi"), system("later"), user("more")],
  ];
  const request = await run(start("anthropic", model, UNMARKED), ...batches);
  expect([request.system, request.messages.map(({ role }) => role)]).toEqual([prompt, roles]);
});

test("marks keep the caller's lifetime, stay within four, and avoid a deferred tool", async () => {
  const cache_control = { type: "ephemeral", ttl: "1h" };
  const tools = [{ name: "a" }, { name: "b", defer_loading: true }];
  const context = start("anthropic", "claude-sonnet-4-5", { tools });
  const turn = [user([{ ...text("go"), cache_control }]), say("done")];
  expect((await run(context, turn[0])).tools).toEqual([{ name: "a", cache_control }, tools[1]]);
  const request = await run(context, [turn[1], ...Array(6).fill(turn).flat(), user("last")]);
  expect(JSON.stringify(request).match(/"cache_control":.*?\}/g)).toEqual(
    Array(4).fill(`"cache_control":${JSON.stringify(cache_control)}`),
  );
  expect(request.messages.at(-1).content).toEqual([{ ...text("last"), cache_control }]);
});

test.each([
  ["anthropic", "claude-sonnet-4-6", say([{ type: "compaction", content: "so far" }])],
  ["responses", "gpt-5.4", { type: "compaction", encrypted_content: "e" }],
])(
  "the count starts at a compaction by %s, which never rolls off",
  async (format, model, summary) => {
    const context = start(format, model, {
      policy: { window: 6000, cache: { breakpoints: "none" } },
    });
    const request = await run(context, user(words(4000)), [summary, user("more")]);
    expect(request[LISTS[format]]).toEqual([user(words(4000)), summary, user("more")]);
    expect(context.lastCall.tokens).toBeLessThan(100);
    const later = await run(context, ...Array(9).fill([say(words(1000)), user("on")]));
    expect(context.lastCall.removed).toBeGreaterThan(5);
    expect(JSON.stringify(later)).toContain('"compaction"');
  },
);

describe("is counted by what it holds", () => {
  const pdf = btoa(`%PDF-1.4 /Type /Pages ${"<< /Type /Page >> ".repeat(3)}`);
  const [data, mimeType] = [png(1280, 800), "image/png"];
  const document = {
    type: "document",
    source: { type: "base64", media_type: "application/pdf", data: pdf },
  };
  const screenshot = { type: "computer_screenshot", image_url: `data:${mimeType};base64,${data}` };
  const parts = (...parts) => ({ role: "user", parts });

  test.each([
    [
      "a screenshot",
      "responses",
      "gpt-5.4",
      { type: "computer_call_output", call_id: "a", output: screenshot },
      1200,
    ],
    [
      "a patch",
      "responses",
      "gpt-5.4",
      { type: "apply_patch_call", call_id: "a", operation: { diff: words(900) } },
      900,
    ],
    [
      "more tools",
      "responses",
      "gpt-5.4",
      { type: "additional_tools", role: "developer", tools: [{ description: words(900) }] },
      900,
    ],
    [
      "a picture in a response",
      "gemini",
      "gemini-3.5-flash",
      parts({
        functionResponse: { name: "a", response: {}, parts: [{ inlineData: { mimeType, data } }] },
      }),
      1120,
    ],
    [
      "a linked picture",
      "gemini",
      "gemini-3.5-flash",
      parts({ fileData: { mimeType, fileUri: "files/a" } }),
      1120,
    ],
    ["a PDF", "anthropic", "claude-sonnet-4-6", user([document]), 6000],
    [
      "a PDF",
      "gemini",
      "gemini-3.5-flash",
      parts({ inlineData: { mimeType: "application/pdf", data: pdf } }),
      1680,
    ],
    [
      "a PDF",
      "openai",
      "gpt-4o",
      user([{ type: "file", file: { file_data: `data:application/pdf;base64,${pdf}` } }]),
      3000,
    ],
  ])("%s for %s", async (_, format, model, item, tokens) => {
    const framing = (await tokensOf(format, model, item)) - tokens;
    expect(framing).toBeGreaterThanOrEqual(0);
    expect(framing).toBeLessThan(50);
  });
});

test("Gemini's prompt, tools and settings arrive, whether its SDK or plain JSON carries them", async () => {
  const { tools } = REQUESTS.gemini;
  const context = start("gemini", "gemini-3.5-flash", {
    tools,
    fields: { generationConfig: { seed: 7 } },
  });
  const request = await run(context, [system("rules"), { role: "user", parts: [{ text: "go" }] }]);
  const expected = {
    systemInstruction: { parts: [{ text: "rules" }] },
    tools,
    generationConfig: { seed: 7 },
  };
  expect(JSON.parse(JSON.stringify(request))).toEqual({ ...expected, contents: request.contents });

  const fetch = vi.spyOn(globalThis, "fetch").mockResolvedValue(Response.json({}));
  const { models } = new GoogleGenAI({
    apiKey: "made-up",
    httpOptions: { baseUrl: "http://127.0.0.1:9" },
  });
  await models.generateContent({ model: "gemini-3.5-flash", ...request });
  expect(JSON.parse(fetch.mock.calls[0][1].body)).toMatchObject(expected);
  fetch.mockRestore();
});

describe("fits the window", () => {
  const policy = { window: 4000 };

  test("with five large results at once, of which a small one stays whole", async () => {
    const ids = ["a", "b", "c", "d", "e", "f"];
    const context = start("openai", "gpt-4o", { policy });
    const { messages } = await run(context, user("go"), [
      { ...say(null), tool_calls: ids.map((id) => toolCall(id)) },
      ...ids.map((id) => result(id, words(id === "a" ? 300 : 2000))),
    ]);
    expect(messages.slice(2).map(({ content }) => content.includes("cut from"))).toEqual(
      ids.map((id) => id !== "a"),
    );
    expect(context.lastCall.tokens).toBeGreaterThan(2900);
    expect(context.lastCall.tokens).toBeLessThanOrEqual(3000);
  });

  test.each(["bursty", "summary"])(
    "for an agent that joins a long thread, under %s",
    async (preset) => {
      const context = start("openai", "gpt-4o", { policy: { ...policy, extends: preset } });
      await run(context, user("go"), ...Array(12).fill([say(words(500)), user("on")]));
      const reviewer = context.agent("reviewer");
      const { messages } = await run(reviewer, user("review this"));
      expect(messages.at(-1)).toEqual(user("review this"));
      expect(reviewer.lastCall.tokens).toBeLessThanOrEqual(reviewer.lastCall.budgetTokens);
    },
  );
});
