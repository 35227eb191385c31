/** What a reader does not know never stops a log from opening, and is reported if it may have been sent. */
import { describe, expect, test } from "vitest";
import { readFromText } from "../../src/readers/document";
import { call, read, result, say, user } from "../support/chat";
import {
  agentChatMessages,
  atifSteps,
  chatSpan,
  copilotRequest,
  DOCUMENTS,
  langChainMessages,
  LINES,
  opencode,
  otlp,
  said,
  span,
  spans,
  trajectory,
  uiMessages,
} from "../support/logs";
import { lastView, readLines, replayed } from "../support/read";

const NOVEL = { type: "novel", data: { text: "Some words" } };
const ROBOT = { role: "robot", content: "Some words" };
const toolCall = { type: "tool-call", toolCallId: "a", toolName: "look", input: {} };
const toolResult = {
  type: "tool-result",
  toolCallId: "a",
  output: { type: "text", value: "found" },
};

test.each([
  "openai-chat",
  "anthropic-messages",
  "langchain",
  "ai-sdk",
  "multi-agent",
  "gemini-cli",
  "pi",
  "copilot-cli",
  "gateway",
])("an unknown line in a log of %s is reported, and changes no view", (format) => {
  const transcript = readLines([...LINES[format], NOVEL]);
  expect(transcript.problems).toMatchObject([{ place: { line: LINES[format].length + 1 } }]);
  expect(lastView(transcript)).toEqual(lastView(readLines(LINES[format])));
});

test.each([
  ["a message of SWE-agent", { history: [user("go"), ROBOT] }],
  ["a message of Cline", { sessionId: "s", system_prompt: "rules", messages: [user("go"), ROBOT] }],
  ["a message of LangChain", [...langChainMessages, NOVEL]],
  ["a UI message", [...uiMessages, { ...ROBOT, parts: [{ type: "text", text: "hello" }] }]],
  [
    "a part of a tool's message",
    [user("go"), say([toolCall]), { role: "tool", content: [toolResult, NOVEL] }],
  ],
  ["an entry of AgentChat", [...agentChatMessages, 7]],
  [
    "the context of a hand-off",
    [...agentChatMessages, { type: "HandoffMessage", source: "finder", context: [ROBOT] }],
  ],
  ["an entry of a group chat", { history: [...DOCUMENTS["multi-agent"].history, NOVEL] }],
  ["a step of ATIF", trajectory([...atifSteps, { source: "robot" }])],
  [
    "a message of Gemini CLI",
    { ...DOCUMENTS["gemini-cli"], messages: [...DOCUMENTS["gemini-cli"].messages, NOVEL] },
  ],
  ["a request of Copilot Chat", { requests: [copilotRequest, 7] }],
  [
    "an item of Copilot Chat",
    {
      requests: [
        { ...copilotRequest, result: {}, response: [{ kind: "novel", text: "Some words" }] },
      ],
    },
  ],
  [
    "a part of opencode",
    opencode.session([opencode.user("u", [{ type: "text", text: "go" }, NOVEL])]),
  ],
  [
    "an operation's span",
    otlp(
      ...spans,
      span("x", 9, {
        ...chatSpan([said("user", "Some words")], {}),
        "gen_ai.operation.name": "novel",
      }),
    ),
  ],
  [
    "a span's prompt that is cut short",
    otlp(span("x", 1, chatSpan('[{"role":"us', said("assistant", "one")))),
  ],
])("%s that cannot be read is reported, and the rest opens", (_, document) => {
  const { problems, cycles } = read(document);
  expect([problems.length, cycles.length > 0]).toEqual([1, true]);
});

describe("a new field", () => {
  const widened = (record) => ({ ...record, novel: { since: 2027 } });
  const cyclesOf = (transcript) => replayed(transcript).reports[1].agents;

  test.each(Object.entries(LINES))("changes nothing in a log of %s", (_, records) => {
    expect(cyclesOf(readLines(records.map(widened)))).toEqual(cyclesOf(readLines(records)));
  });
});

test("the AI SDK's system prompt may be messages, and an output of a new type is shown", () => {
  const output = { type: "novel", data: "found" };
  const messages = [
    user("go"),
    say([toolCall]),
    { role: "tool", content: [{ ...toolResult, output }] },
  ];
  expect(lastView(read({ system: [{ role: "system", content: "rules" }], messages }))).toEqual([
    "rules",
    "go",
    "{}",
    JSON.stringify(output),
  ]);
});

test("a tool's message in a span may hold plain parts", () => {
  const prompt = [user("go"), call("a"), { ...result("a", undefined), ...said("tool", "found") }];
  expect(
    lastView(read(otlp(span("x", 1, chatSpan(prompt, said("assistant", "one")))))).at(-1),
  ).toBe("found");
});

test("what a document has that cannot be read is found by its line", () => {
  const text = `{"history": [\n${JSON.stringify(user("go"))},\n${JSON.stringify(ROBOT)}]}`;
  expect(readFromText(text, "log").problems).toMatchObject([
    { place: { line: 3, path: ["history", 1] } },
  ]);
});
