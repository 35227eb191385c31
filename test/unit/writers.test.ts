import { expect, test } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { stringifyJson } from "../../src/base/json";
import { readDocument } from "../../src/readers/document";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { call, countWords, policyOf, result, say, system, user, words } from "../support/chat";
import { answer, text, thinking, use } from "../support/claude-code";
import { faultsIn } from "../support/valid-request";

function exportText(
  document,
  format,
  policy = { extends: "full", cache: { breakpoints: "none" } },
) {
  const source = typeof document === "string" ? document : JSON.stringify(document);
  const session = new Session(readDocument(source, "t.json"), () => countWords);
  const [run] = session.replay(policyOf(policy)).agents;
  return stringifyJson(WRITERS[format](viewOf(run, run.outcomes.length - 1)));
}

function exported(document, format, policy?) {
  const request = JSON.parse(exportText(document, format, policy));
  expect(faultsIn(format, request)).toEqual([]);
  return request;
}

const image = { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } };
const schema = { type: "object", properties: { at: { type: "string" } } };
const openAiRequest = {
  model: "gpt-4o",
  temperature: 0,
  tools: [{ type: "function", function: { name: "look", parameters: schema, strict: true } }],
  messages: [
    { role: "developer", content: "rules" },
    user([text("go")]),
    { ...call("a", "look", '{ "at" : "x" }'), vendor_field: 1 },
    { ...result("a", words(9)), vendor_field: 2 },
    call("a"),
    result("a", ""),
  ],
};
const anthropicRequest = {
  model: "claude-opus-4-6",
  max_tokens: 99,
  system: "rules",
  tools: [{ name: "look", input_schema: schema }],
  messages: [
    user("go"),
    say([thinking("hm"), use("a", "look", { at: "x" }), use("b", "look")]),
    user([
      { ...answer("a", [text("see"), image]), is_error: false },
      answer("b", words(9)),
      text("and then"),
    ]),
  ],
};

test("a request exported to its own provider is the same request", () => {
  expect(exported(openAiRequest, "openai")).toEqual(JSON.parse(JSON.stringify(openAiRequest)));
  expect(exported(anthropicRequest, "anthropic")).toEqual(anthropicRequest);
});

test("a Responses request survives too, and a log of one loses item ids along with its reasoning", () => {
  const input = [
    { role: "user", content: [{ type: "input_text", text: "go" }] },
    { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "x" },
    { type: "function_call", id: "fc_1", call_id: "a", name: "look", arguments: "{}" },
    { type: "function_call_output", call_id: "a", output: "seen" },
  ];
  const request = { model: "gpt-5", store: false, instructions: "rules", input };
  expect(exported(request, "responses")).toEqual(request);
  const nextTurn = exported([...input, user("more")], "responses").input;
  expect(nextTurn[1]).toEqual({
    type: "function_call",
    call_id: "a",
    name: "look",
    arguments: "{}",
  });
});

test("trimming patches the original, keeping fields that we do not know", () => {
  const { messages } = exported(openAiRequest, "openai", {
    trim: { afterCycles: 1, arguments: true },
  });
  expect(messages[2]).toMatchObject({
    vendor_field: 1,
    tool_calls: [{ function: { arguments: "{}" } }],
  });
  expect(messages[3]).toEqual({
    role: "tool",
    tool_call_id: "a",
    content: "Tool call result was trimmed",
    vendor_field: 2,
  });
});

test("for Anthropic, a repeated id is rewritten by its place in the transcript", () => {
  const ids = (policy) =>
    exported(openAiRequest, "anthropic", policy).messages.flatMap(({ content }) =>
      content.flatMap(({ id }) => id ?? []),
    );
  expect(ids({})).toEqual(["a", "call_5_1"]);
  expect(exported(openAiRequest, "anthropic")).not.toHaveProperty("temperature");
});

test("for OpenAI, reasoning is left out and a result's image follows the results", () => {
  const { messages, tools } = exported(anthropicRequest, "openai");
  expect(messages.map(({ role }) => role)).toEqual([
    "system",
    "user",
    "assistant",
    "tool",
    "tool",
    "user",
    "user",
  ]);
  expect(messages[2].content).toBeNull();
  expect(messages[5].content).toEqual([
    { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
  ]);
  expect(tools[0].function).toEqual({ name: "look", parameters: schema });
});

test("large integers survive in both directions", () => {
  const big = "12345678901234567891";
  expect(
    exportText([user("go"), call("a", "look", `{"id": ${big}}`), result("a", "x")], "anthropic"),
  ).toContain(`{"id":${big}}`);
  const source = JSON.stringify([
    user("go"),
    say([use("a", "look", { id: 0 })]),
    user([answer("a", "x")]),
  ]).replace('"id":0', `"id":${big}`);
  for (const format of Object.keys(WRITERS)) expect(exportText(source, format)).toContain(big);
});

test.each(Object.keys(WRITERS))(
  "odd names, ids, arguments and blanks export validly as %s",
  (format) => {
    const tools = ["web.get", "web_get"].map((name) => ({ type: "function", function: { name } }));
    const messages = [
      system(" "),
      user("go"),
      say(""),
      call("x".repeat(60), "web.get", "not json"),
      result("x".repeat(60), null),
      user("\n"),
    ];
    expect(JSON.stringify(exported({ tools, messages }, format))).toContain(
      format === "gemini" ? "web.get" : "web_get_2",
    );
  },
);
