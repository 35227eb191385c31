/** A small run in each format, written for these tests. A list in `LINES` is one record to a line. */
import { call, result, say, system, user } from "./chat";
import { answer, compaction, reply, text, typed, use } from "./claude-code";

export const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString();

export const item = {
  user: (text) => ({ type: "message", role: "user", content: [{ type: "input_text", text }] }),
  say: (text) => ({ type: "message", role: "assistant", content: [{ type: "output_text", text }] }),
  call: (call_id, name = "shell") => ({ type: "function_call", call_id, name, arguments: "{}" }),
  output: (call_id, output) => ({ type: "function_call_output", call_id, output }),
};

const envelope = (type) => (payload) => ({ timestamp: at(1), type, payload });
export const codex = {
  header: (id, fields = {}) =>
    envelope("session_meta")({ id, base_instructions: { text: "rules" }, ...fields }),
  item: envelope("response_item"),
  event: envelope("event_msg"),
  compacted: envelope("compacted"),
  model: (model) => envelope("turn_context")({ model }),
  usage: (input_tokens, total) =>
    codex.event({
      type: "token_count",
      info: {
        total_token_usage: { input_tokens: total },
        last_token_usage: { input_tokens, cached_input_tokens: 10 },
        model_context_window: 9000,
      },
    }),
};

const response = (id, output) => ({ functionResponse: { id, name: "ls", response: { output } } });
export const gemini = {
  header: { sessionId: "s", projectHash: "p" },
  user: (id, text) => ({ id, type: "user", content: [{ text }], timestamp: at(1) }),
  say: (id, content, input = 100) => ({
    id,
    type: "gemini",
    content,
    model: "gemini-2.5-pro",
    tokens: { input, output: 2 },
  }),
  called: (id, output) => ({
    ...gemini.say(id, ""),
    toolCalls: [{ id: "c1", name: "ls", args: {}, result: [response("c1", output)] }],
  }),
  answer: (id, output) => ({ id, type: "user", content: [response("c1", output)] }),
};

const leaf = (text) => ({ type: 2, text, lineBreakBefore: true });
export const copilotRequest = {
  requestId: "r1",
  modelId: "copilot/gpt-4o",
  timestamp: 1_767_225_600_000,
  message: { text: "typed" },
  response: [{ value: "shown" }],
  result: {
    metadata: {
      renderedUserMessage: [
        { type: 1, text: "rendered" },
        { type: 3, cacheType: "ephemeral" },
      ],
      toolCallRounds: [
        {
          id: "1",
          response: "",
          toolCalls: [{ id: "a__vscode-1", name: "read", arguments: "{}" }],
        },
        { id: "2", response: "done", toolCalls: [] },
      ],
      toolCallResults: {
        "a__vscode-1": {
          content: [{ value: { node: { children: [leaf("one"), { children: [leaf("two")] }] } } }],
        },
      },
      summary: { toolCallRoundId: "1", text: "summary" },
      promptTokens: 700,
    },
  },
};

export const langChainMessages = [
  { type: "human", content: "go" },
  {
    type: "ai",
    content: [
      { type: "text", text: "looking" },
      { type: "tool_use", id: "a", name: "look", input: {} },
    ],
    tool_calls: [{ id: "a", name: "look", args: {} }],
    additional_kwargs: { tool_calls: [{ id: "a", function: { name: "look", arguments: "{}" } }] },
    response_metadata: { model_name: "claude-sonnet-4-5", usage: { input_tokens: 3 } },
    usage_metadata: { input_tokens: 503, input_token_details: { cache_read: 500 } },
  },
  { type: "tool", tool_call_id: "a", content: "found" },
  { type: "ai", content: "done" },
];

export const uiMessages = [
  { id: "1", role: "user", parts: [{ type: "text", text: "go" }] },
  {
    id: "2",
    role: "assistant",
    parts: [
      { type: "step-start" },
      {
        type: "tool-look",
        toolCallId: "a",
        state: "output-available",
        input: { q: 1 },
        output: { n: 2 },
      },
      {
        type: "dynamic-tool",
        toolName: "run",
        toolCallId: "b",
        state: "output-error",
        input: {},
        errorText: "failed",
      },
      { type: "step-start" },
      { type: "text", text: "done" },
      { type: "data-weather", data: { city: "Oslo" } },
    ],
  },
  { id: "3", role: "user", parts: [{ type: "text", text: "thanks" }] },
];

export const agentChatMessages = [
  { type: "TextMessage", source: "user", content: "go", models_usage: null },
  {
    type: "ToolCallRequestEvent",
    source: "finder",
    content: [{ id: "a", name: "look", arguments: "{}" }],
    models_usage: { prompt_tokens: 60, completion_tokens: 5 },
  },
  {
    type: "ToolCallExecutionEvent",
    source: "finder",
    content: [{ call_id: "a", content: "found" }],
  },
  { type: "ToolCallSummaryMessage", source: "finder", content: "found" },
  { type: "TextMessage", source: "critic", content: "more" },
  { type: "TextMessage", source: "finder", content: "done" },
];

export const trajectory = (steps, fields = {}) => ({
  schema_version: "ATIF-v1.7",
  agent: { name: "worker", model_name: "gpt-4o" },
  steps,
  ...fields,
});
export const atifSteps = [
  { source: "system", message: "rules" },
  { source: "user", message: "go", timestamp: at(1) },
  {
    source: "agent",
    message: "",
    tool_calls: [{ tool_call_id: "a", function_name: "look", arguments: { q: 1 } }],
    observation: { results: [{ source_call_id: "a", content: "found" }] },
    metrics: { prompt_tokens: 90, cached_tokens: 40 },
  },
  { source: "agent", message: "ls", observation: { results: [{ content: "listing" }] } },
];

export const span = (spanId, second, attributes, parentSpanId = "", traceId = "t1") => ({
  traceId,
  spanId,
  parentSpanId,
  startTimeUnixNano: `${Date.parse(at(second))}000000`,
  attributes: Object.entries(attributes).map(([key, value]) => ({
    key,
    value:
      typeof value === "number"
        ? { intValue: String(value) }
        : { stringValue: typeof value === "string" ? value : JSON.stringify(value) },
  })),
});
export const otlp = (...spans) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
export const said = (role, content) => ({ role, parts: [{ type: "text", content }] });
export const chatSpan = (input, output, tokens = 50) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.request.model": "gpt-4o",
  "gen_ai.system_instructions": [{ type: "text", content: "rules" }],
  "gen_ai.input.messages": input,
  "gen_ai.output.messages": [output],
  "gen_ai.usage.input_tokens": tokens,
});
const asked = {
  role: "assistant",
  parts: [{ type: "tool_call", id: "a", name: "look", arguments: { q: 1 } }],
};
const answered = {
  role: "tool",
  parts: [{ type: "tool_call_response", id: "a", response: "found" }],
};
export const spans = [
  span("inner", 2, chatSpan([said("user", "go")], asked), "outer"),
  span(
    "outer",
    1,
    { "gen_ai.operation.name": "call_llm", "gen_ai.usage.input_tokens": 50 },
    "agent",
  ),
  span(
    "tool",
    3,
    {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.call.id": "a",
      "gen_ai.tool.call.result": "found",
    },
    "agent",
  ),
  span(
    "last",
    4,
    chatSpan([said("user", "go"), asked, answered], said("assistant", "done"), 70),
    "agent",
  ),
  span("agent", 0, { "gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "finder" }),
];

const piUsage = (input) => ({ input, cacheRead: 10, output: 5, cost: { total: 0.25 } });
export const pi = {
  header: { type: "session", version: 3, id: "s", cwd: "/home/a/shop" },
  user: (content) => ({ type: "message", message: { role: "user", content } }),
  say: (content, fields = {}) => ({
    type: "message",
    message: {
      role: "assistant",
      content: typeof content === "string" ? [text(content)] : content,
      model: "claude-sonnet-4-5",
      usage: piUsage(90),
      ...fields,
    },
  }),
  call: (id) => pi.say([{ type: "toolCall", id, name: "bash", arguments: {} }]),
  result: (toolCallId, output) => ({
    type: "message",
    message: { role: "toolResult", toolCallId, toolName: "bash", content: [text(output)] },
  }),
  usage: piUsage,
  /** Entries have the ids "1", "2" and so on, and each follows the one before unless it says. */
  session: (...entries) => [
    pi.header,
    ...entries.map((entry, index) => ({
      id: `${index + 1}`,
      parentId: index ? `${index}` : null,
      timestamp: at(index),
      ...entry,
    })),
  ],
};

const event = (type, data = {}, agentId?) => ({ type, data, agentId, timestamp: at(1) });
export const copilot = {
  event,
  start: event("session.start", { context: { cwd: "/home/a/shop" } }),
  system: (content, agentId?) => event("system.message", { role: "system", content }, agentId),
  user: (content, fields = {}, agentId?) => event("user.message", { content, ...fields }, agentId),
  say: (content, fields = {}, agentId?) =>
    event("assistant.message", { content, model: "gpt-5-mini", ...fields }, agentId),
  call: (toolCallId, name = "bash", args = {}) =>
    copilot.say("", { toolRequests: [{ toolCallId, name, arguments: args }] }),
  result: (toolCallId, content) =>
    event("tool.execution_complete", { toolCallId, success: true, result: { content } }),
};

export const opencode = {
  user: (id, parts, created = 1) => ({
    info: { id, role: "user", time: { created } },
    parts: typeof parts === "string" ? [text(parts)] : parts,
  }),
  step: (input, ...parts) => [
    { type: "step-start" },
    ...parts,
    {
      type: "step-finish",
      cost: 0.25,
      tokens: { input, output: 5, reasoning: 2, cache: { read: 10, write: 20 } },
    },
  ],
  say: (id, parts, info = {}) => ({
    info: { id, role: "assistant", modelID: "claude-sonnet-4-5", finish: "stop", ...info },
    parts: typeof parts === "string" ? opencode.step(70, text(parts)) : parts,
  }),
  tool: (callID, output, state = {}) => ({
    type: "tool",
    tool: "bash",
    callID,
    state: { status: "completed", input: {}, output, ...state },
  }),
  session: (messages, info = {}) => ({
    info: { title: "Look about", directory: "/home/a/shop", ...info },
    messages,
  }),
};

/** A gateway's line for a call to OpenAI Chat. */
export const exchange = (messages, message, fields = {}) => ({
  request: { model: "gpt-4o", messages, ...fields },
  response: { choices: [{ message }], usage: { prompt_tokens: messages.length * 10 } },
});

export const handOffItems = [
  item.user("go"),
  item.call("a", "transfer_to_billing"),
  item.output("a", '{"assistant": "Billing"}'),
  item.call("b"),
  item.output("b", "paid"),
];

const chat = [system("rules"), user("go"), call("a"), result("a", "found"), say("done")];
const blocks = [
  user("go"),
  say("hello"),
  user("look"),
  say([use("a")]),
  user([answer("a", "found")]),
];
const contents = [
  { role: "user", parts: [{ text: "go" }] },
  { role: "model", parts: [{ functionCall: { name: "ls", args: {} } }] },
  { role: "user", parts: [response(undefined, "found")] },
];

export const LINES = {
  "openai-chat": chat,
  "anthropic-messages": blocks,
  "openai-responses": handOffItems,
  "gemini-contents": contents,
  langchain: langChainMessages,
  "ai-sdk": uiMessages,
  "multi-agent": agentChatMessages,
  "otel-genai": spans.map((each) => otlp(each)),
  "claude-code": [
    { type: "file-history-snapshot" },
    typed("go"),
    reply("m1", [text("looking")], { usage: { input_tokens: 900 } }),
    reply("m1", [use("a")], { usage: { input_tokens: 900, output_tokens: 9 } }),
    typed([answer("a", "found")]),
    ...compaction("summary"),
    reply("m2", [text("done")], { usage: { input_tokens: 890 } }),
  ],
  "codex-rollout": [
    codex.header("s1"),
    codex.item(item.user("<environment_context>here</environment_context>")),
    codex.model("gpt-5"),
    codex.item(item.user("go")),
    codex.event({ type: "user_message", message: "go" }),
    codex.item({ type: "reasoning", summary: [], encrypted_content: "x" }),
    codex.item(item.call("a")),
    codex.usage(100, 100),
    codex.item(item.output("a", "found")),
    codex.usage(100, 100),
    codex.item(item.say("done")),
    codex.usage(120, 220),
    codex.compacted({
      message: "",
      replacement_history: [item.user("go"), { type: "compaction", encrypted_content: "x" }],
    }),
    codex.item(item.user("more")),
  ],
  "gemini-cli": [
    gemini.header,
    gemini.user("u1", "go"),
    gemini.say("g1", ""),
    gemini.called("g1", "found"),
    gemini.answer("u2", "found"),
    gemini.say("g2", "done", 120),
    gemini.user("u3", "wrong"),
    gemini.say("g3", "oops", 130),
    { $rewindTo: "u3" },
    gemini.user("u4", "right"),
  ],
  pi: pi.session(
    pi.user("go"),
    pi.call("a"),
    pi.result("a", "found"),
    pi.say("done"),
    pi.user("wrong"),
    pi.say("oops"),
    { ...pi.user("right"), parentId: "4" },
    pi.say("good"),
    { type: "compaction", summary: "summary", firstKeptEntryId: "7", usage: pi.usage(40) },
    pi.user("more"),
  ),
  "copilot-cli": [
    copilot.start,
    copilot.user("go", { transformedContent: "<current_datetime>now</current_datetime>\n\ngo" }),
    copilot.system("rules"),
    copilot.event("session.usage_record", { usage: { inputTokens: 100, apiCallId: "1" } }),
    copilot.call("a", "task", { prompt: "look" }),
    copilot.event("subagent.started", { toolCallId: "a", agentDisplayName: "looker" }, "sub"),
    copilot.say("found", {}, "sub"),
    copilot.result("a", "found"),
    copilot.event("session.compaction_complete", { success: true, summaryContent: "summary" }),
    copilot.say("done"),
  ],
  gateway: [
    exchange(chat.slice(0, 2), chat[2]),
    exchange([user("elsewhere")], say("yes")),
    exchange(chat.slice(0, 4), chat[4]),
    exchange([...chat.with(3, result("a", "cleared")), user("more")], say("no")),
  ],
  "copilot-chat": [
    { kind: 0, v: { responderUsername: "Copilot", requests: [] } },
    { kind: 2, k: ["requests"], v: [{ ...copilotRequest, result: undefined }] },
    { kind: 1, k: ["requests", 0, "result"], v: copilotRequest.result },
  ],
};

export const DOCUMENTS = {
  "openai-chat": { model: "gpt-4o", messages: chat },
  "anthropic-messages": { system: "rules", messages: blocks },
  "openai-responses": {
    model: "gpt-4o",
    instructions: "bill",
    input: handOffItems,
    tools: [{ type: "function", name: "shell" }],
  },
  "gemini-contents": { contents },
  "gemini-cli": {
    ...gemini.header,
    messages: [
      gemini.user("u1", "go"),
      gemini.called("g1", "found"),
      { type: "info", content: "update" },
    ],
  },
  "copilot-chat": { responderUsername: "Copilot", requests: [copilotRequest] },
  opencode: opencode.session([
    opencode.user("u1", "go"),
    opencode.say("a1", [
      ...opencode.step(70, opencode.tool("a", "found")),
      ...opencode.step(90, text("done")),
    ]),
    opencode.user("u2", "more"),
  ]),
  langchain: { values: { messages: langChainMessages } },
  "ai-sdk": uiMessages,
  atif: trajectory(atifSteps),
  "otel-genai": otlp(...spans),
  "multi-agent": {
    history: [
      { role: "human", content: "go" },
      { role: "Lead (thought)", content: "ledger" },
      { role: "Lead (-> Surfer)", content: "search" },
      { role: "Lead (thought)", content: "Next speaker Surfer" },
      { role: "Surfer", content: "page" },
      { role: "Coder", content: "code" },
      { role: "Lead (thought)", content: "satisfied" },
    ],
  },
};
