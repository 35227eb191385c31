import { describe, expect, test } from "vitest";
import { readValue } from "../../src/readers/document";
import { read } from "../support/chat";
import { at, chatSpan, DOCUMENTS, otlp, said, span, spans } from "../support/logs";
import { asRecorded, callers, inputTokens, lastView } from "../support/read";

const [go, one, on, two] = [
  said("user", "go"),
  said("assistant", "one"),
  said("user", "on"),
  said("assistant", "two"),
];

test("nested spans of one call count once, and each prompt adds only what is new", () => {
  const transcript = read(DOCUMENTS["otel-genai"]);
  expect(inputTokens(transcript)).toEqual([50, 70]);
  expect(lastView(transcript)).toEqual(["rules", "go", '{"q":1}', "found"]);
  expect(transcript.messages.at(-1).time).toBe(Date.parse(at(4)));
});

test("a span finds its parent whatever the case of its id", () => {
  const shouted = spans.map((each) => ({ ...each, parentSpanId: each.parentSpanId.toUpperCase() }));
  expect(inputTokens(read(otlp(...shouted)))).toEqual([50, 70]);
});

test("a result that no later prompt holds comes from its tool's span", () => {
  expect(lastView(read(otlp(...spans.filter(({ spanId }) => spanId !== "last")))).at(-1)).toBe(
    "found",
  );
});

test("Jaeger's tags, with numbered messages and tools", () => {
  const tags = Object.entries({
    "gen_ai.prompt.10.role": "tool",
    "gen_ai.prompt.10.tool_call_id": "a",
    "gen_ai.prompt.10.content": "found",
    "gen_ai.prompt.0.role": "user",
    "gen_ai.prompt.0.content": "go",
    "gen_ai.prompt.2.role": "assistant",
    "gen_ai.prompt.2.tool_calls.0.id": "a",
    "gen_ai.prompt.2.tool_calls.0.name": "look",
    "gen_ai.completion.0.content": "done",
    "llm.request.functions.0.name": "look",
    "llm.request.functions.0.parameters": '{"type":"object"}',
    "gen_ai.usage.prompt_tokens": 30,
  }).map(([key, value]) => ({ key, value }));
  const transcript = read({
    data: [{ spans: [{ traceID: "t", spanID: "s", startTime: 1767225600000000, tags }] }],
  });
  expect(lastView(transcript)).toEqual(["go", "{}", "found"]);
  expect(transcript.agents[0].tools).toMatchObject([
    { name: "look", parameters: { type: "object" } },
  ]);
  expect(transcript.messages[0].time).toBe(Date.parse(at(0)));
});

test("an agent run by a tool has a thread of its own, even inside its caller's span", () => {
  const transcript = read(
    otlp(
      span("a", 1, { ...chatSpan([go], one), "gen_ai.agent.name": "lead" }),
      span("b", 2, { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "helper" }, "a"),
      span("c", 3, chatSpan([on], two), "b"),
    ),
  );
  expect(callers(transcript)).toEqual(["lead", "helper"]);
  expect(lastView(transcript, {}, "helper")).toEqual(["rules", "on"]);
});

test("a prompt that the run shortened is a compaction", () => {
  const transcript = read(
    otlp(
      span("a", 1, chatSpan([go], one)),
      span("b", 2, chatSpan([go, one, on], two)),
      span("c", 3, chatSpan([on, two, said("user", "end")], one)),
    ),
  );
  expect(asRecorded(transcript)).toEqual(["rules", "on", "two", "end"]);
  expect(lastView(transcript)).toEqual(["rules", "go", "one", "on", "two", "end"]);
});

test("traces are runs, unless they share a conversation", () => {
  const traces = (shared) =>
    otlp(
      span("a", 1, { ...chatSpan([go], one), ...shared }, "", "t1"),
      span("a", 2, { ...chatSpan([go, one, on], two), ...shared }, "", "t2"),
    );
  expect(readValue(traces({}), "t.json", { run: 2 }).runs).toMatchObject({
    chosen: 2,
    titles: { length: 2 },
  });
  expect(read(traces({ "gen_ai.conversation.id": "c" })).cycles).toHaveLength(2);
});

test("spans without content still give their usage", () => {
  const bare = (tokens) => ({
    "gen_ai.operation.name": "chat",
    "gen_ai.usage.input_tokens": tokens,
  });
  expect(inputTokens(read(otlp(span("a", 1, bare(10)), span("b", 2, bare(20)))))).toEqual([10, 20]);
});

describe("an event with the details of a call", () => {
  const name = "gen_ai.client.inference.operation.details";
  const { attributes } = span("", 1, chatSpan([go], one));
  const bare = span("a", 1, { "gen_ai.operation.name": "chat", "gen_ai.usage.input_tokens": 50 });
  const logs = (fields = {}) => ({
    resourceLogs: [
      {
        scopeLogs: [
          { logRecords: [{ eventName: name, timeUnixNano: "1", attributes, ...fields }] },
        ],
      },
    ],
  });

  test.each([
    ["on its span", otlp({ ...bare, events: [{ name, attributes }] })],
    ["as a log record", logs()],
    ["as a log record beside its span", [otlp(bare), logs({ traceId: "t1", spanId: "a" })]],
  ])("is read %s", (_, document) => {
    const transcript = read(document);
    expect([lastView(transcript), inputTokens(transcript)]).toEqual([["rules", "go"], [50]]);
  });
});
