import {
  AIMessage,
  HumanMessage,
  mapChatMessagesToStoredMessages,
  ToolMessage,
} from "@langchain/core/messages";
import { convertToModelMessages } from "ai";
import { describe, expect, test } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { readTranscript } from "../../src/node/read-transcript";
import { Session } from "../../src/replay/session";
import { joinText } from "../../src/transcript/parts";
import { WRITERS } from "../../src/writers/writers";
import { countWords, policyOf, read, say } from "../support/chat";
import {
  agentChatMessages,
  atifSteps,
  DOCUMENTS,
  item,
  trajectory,
  uiMessages,
} from "../support/logs";
import { asRecorded, callers, inputTokens, lastView } from "../support/read";
import { scratch } from "../support/scratch";

describe("the Agents SDK", () => {
  test("a hand-off changes the agent, and the request's instructions and tools are the last one's", () => {
    const transcript = read(DOCUMENTS["openai-responses"]);
    expect(callers(transcript)).toEqual(["main", "Billing", "Billing"]);
    expect(transcript.agents.map(({ tools }) => tools.length)).toEqual([0, 1]);
    expect(lastView(transcript, {}, "main")).toEqual(["go"]);
    expect(lastView(transcript, {}, "Billing")).toEqual(["bill", "go", "{}", "paid"]);
    expect(asRecorded(transcript, "Billing")).toEqual([
      "bill",
      "go",
      "{}",
      '{"assistant":',
      "{}",
      "paid",
    ]);
  });

  test("a tool that is only named like a hand-off is a tool", () => {
    const items = [item.user("go"), item.call("a", "transfer_to_human"), item.output("a", "done")];
    expect(callers(read(items))).toEqual(["main", "main"]);
  });

  test("the JavaScript SDK's history pairs by callId", () => {
    const history = [
      item.user("go"),
      { type: "function_call", callId: "a", name: "look", arguments: "{}" },
      { type: "function_call_result", callId: "a", output: { type: "text", text: "found" } },
    ];
    expect(lastView(read({ history }))).toEqual(["go", "{}", "found"]);
  });
});

describe("LangChain", () => {
  test("a call and its usage, each stored several times, count once", () => {
    const transcript = read(DOCUMENTS.langchain);
    expect(transcript.messages[1].parts.map(({ kind }) => kind)).toEqual(["text", "call"]);
    expect(transcript.cycles[0]).toMatchObject({
      model: "claude-sonnet-4-5",
      usage: { inputTokens: 503, cacheReadTokens: 500 },
    });
  });

  const messages = [
    new HumanMessage("go"),
    new AIMessage({
      content: "",
      name: "finder",
      tool_calls: [{ id: "a", name: "look", args: {} }],
    }),
    new ToolMessage({ content: "found", tool_call_id: "a" }),
    new AIMessage({ content: "done", name: "writer" }),
  ];
  test.each([
    ["serialises", messages],
    ["stores", mapChatMessagesToStoredMessages(messages)],
  ])("what the library itself %s has its agents", (_, saved) => {
    const transcript = read(saved);
    expect(callers(transcript)).toEqual(["finder", "writer"]);
    expect(asRecorded(transcript, "writer")).toEqual(["go", "{}", "found"]);
  });
});

test("UI messages give the request that the AI SDK makes of them", async () => {
  const transcript = read(uiMessages);
  const session = new Session(transcript, () => countWords);
  const [run] = session.replay(policyOf({})).agents;
  const { messages } = WRITERS["ai-sdk"](viewOf(run, 2));
  expect(messages).toEqual(await convertToModelMessages(uiMessages));
  expect(
    transcript.messages.flatMap(({ parts }) => parts).filter(({ kind }) => kind === "opaque"),
  ).toMatchObject([{ label: "data-weather" }]);
});

describe("AutoGen", () => {
  test("Magentic-One keeps thoughts private and instructions to their addressee", () => {
    const transcript = read(DOCUMENTS["multi-agent"]);
    expect(callers(transcript)).toEqual(["Lead", "Surfer", "Coder", "Lead"]);
    expect(lastView(transcript, {}, "Surfer")).toEqual(["go", "Lead:"]);
    expect(lastView(transcript, {}, "Coder")).toEqual(["go", "Surfer:"]);
    expect(lastView(transcript, {}, "Lead")).toEqual([
      "go",
      "ledger",
      "search",
      "Surfer:",
      "Coder:",
    ]);
  });

  test("in a group chat the name is the speaker whatever the role, and code output is a result", () => {
    const as = (name, content) => ({ role: "user", name, content });
    const transcript = read({
      system_prompt: { coder: "code", lead: "lead" },
      history: [
        say("task", "lead"),
        as("coder", "print"),
        as("terminal", "exitcode: 0"),
        as("coder", "ok"),
        say("TERMINATE", "lead"),
      ],
    });
    expect(callers(transcript)).toEqual(["coder", "coder", "lead"]);
    expect(lastView(transcript, {}, "coder")).toEqual(["code", "task", "print", "exitcode:"]);
    expect(transcript.messages[4].parts).toMatchObject([{ kind: "result", tool: "terminal" }]);
  });

  test("people with names are no group chat", () => {
    const people = ["ann", "bo"].map((name) => ({ role: "user", name, content: "hi" }));
    expect(read([...people, say("hello", "bot")]).format).toBe("openai-chat");
  });

  test("AgentChat keeps tool events to their agent, and their summary from it", () => {
    const transcript = read({ messages: agentChatMessages });
    expect(inputTokens(transcript)).toEqual([60, undefined, undefined]);
    expect(lastView(transcript, {}, "finder")).toEqual(["go", "{}", "found", "critic:"]);
    expect(lastView(transcript, {}, "critic")).toEqual(["go", "finder:"]);
  });
});

describe("ATIF", () => {
  const copied = (source, message) => ({ source, message, is_copied_context: true });
  const sequel = trajectory([
    copied("user", "summary"),
    copied("agent", "questions"),
    copied("user", "answers"),
    { source: "agent", message: "done" },
  ]);
  const note = {
    source: "system",
    message: "summarised",
    extra: { context_management: { boundary: "replace" } },
  };

  test("a step holds a call and its results, with or without ids", () => {
    const transcript = read(DOCUMENTS.atif);
    expect(lastView(transcript)).toEqual(["rules", "go", '{"q":1}', "found", "ls", "listing"]);
    expect(transcript.cycles[0]).toMatchObject({
      model: "gpt-4o",
      usage: { inputTokens: 90, cacheReadTokens: 40 },
    });
  });

  test("the run goes on in the file that it names, whose copied context is a compaction", () => {
    const first = trajectory([...atifSteps, note], { continued_trajectory_ref: "b.json" });
    const transcript = readTranscript(
      scratch({ "a.json": first, "b.json": { ...sequel, continued_trajectory_ref: "a.json" } }),
    );
    expect(transcript.cycles).toHaveLength(3);
    expect(asRecorded(transcript)).toEqual(["rules", "summary", "questions", "answers"]);
    expect(lastView(transcript).at(-1)).toBe("listing");
    expect(lastView(read(sequel))).toEqual(["summary", "questions", "answers"]);
  });

  test("a trajectory can name no file outside its folder", () => {
    const first = trajectory(atifSteps, { continued_trajectory_ref: "../b.json" });
    const transcript = readTranscript(scratch({ "logs/a.json": first, "b.json": sequel }));
    expect(transcript.messages.map(({ parts }) => joinText(parts))).not.toContain("summary");
    expect([...transcript.skipped.keys()]).toEqual(["trajectory that is not in this folder"]);
  });

  test("an embedded sub-agent runs between the call and its result", () => {
    const child = trajectory(
      [
        { source: "user", message: "task" },
        { source: "agent", message: "ok" },
      ],
      { trajectory_id: "t" },
    );
    const results = [
      { source_call_id: "a", content: "ok", subagent_trajectory_ref: [{ trajectory_id: "t" }] },
    ];
    const steps = [atifSteps[1], { ...atifSteps[2], observation: { results } }];
    expect(callers(read(trajectory(steps, { subagent_trajectories: [child] })))).toEqual([
      "main",
      "worker",
      "main",
    ]);
  });
});
