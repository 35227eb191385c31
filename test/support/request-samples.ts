/** Made-up requests in the shapes that the providers' SDKs declare, with as many kinds of item as they have. */
import { words } from "./chat";

export const LONG = words(80, "long");

/** The header of a PNG of this size, and then as much data as a screenshot has. */
export function png(width, height) {
  const bytes = Buffer.alloc(30_000, "noise");
  Buffer.from("89504e470d0a1a0a0000000d49484452", "hex").copy(bytes);
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  return bytes.toString("base64");
}

const status = "completed";
const schema = { type: "object", properties: { key: { type: "string" } } };
const text = (text) => ({ type: "text", text });
const use = (id) => ({ type: "tool_use", id, name: "look.up", input: { key: id } });
const answer = (tool_use_id, content) => ({ type: "tool_result", tool_use_id, content });
const called = (id) => ({ id, type: "function", function: { name: "look.up", arguments: "{ }" } });
const asked = (id) => ({ functionCall: { id, name: "look", args: { key: id } } });
const told = (id, more?) => ({
  functionResponse: { id, name: "look", response: { rows: [LONG] }, ...more },
});
const toolPart = (type, toolCallId, more) => ({ type, toolCallId, toolName: "look", ...more });

export const REQUESTS = {
  openai: {
    messages: [
      { role: "developer", content: [text("rules")] },
      { role: "assistant", content: "Hello." },
      { content: "go", role: "user" },
      { role: "user", content: [text("now")] },
      { role: "assistant", tool_calls: [called("x".repeat(50)), called("b")] },
      { role: "tool", tool_call_id: "b", content: [text(LONG)] },
      { role: "tool", tool_call_id: "x".repeat(50), content: LONG },
      { role: "assistant", content: "" },
      { role: "user", content: "again" },
    ],
    model: "gpt-5.6-sol",
    tools: [{ type: "function", function: { name: "look.up", parameters: schema } }],
  },

  responses: {
    previous_response_id: "resp_1",
    model: "gpt-5.6-sol",
    tools: [
      { type: "web_search" },
      {
        type: "namespace",
        name: "shop",
        description: "The shop.",
        tools: [{ type: "function", name: "look", parameters: schema }],
      },
    ],
    instructions: "rules",
    input: [
      { type: "function_call_output", call_id: "stored", output: LONG },
      { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "e" },
      { type: "web_search_call", id: "ws_1", status, action: { type: "search", query: "q" } },
      { type: "shell_call", id: "sh_1", call_id: "a", action: { commands: ["ls"] }, status },
      {
        type: "shell_call_output",
        call_id: "a",
        output: [{ stdout: LONG, stderr: "oh", outcome: { type: "exit", exit_code: 1 } }],
      },
      {
        type: "computer_call",
        id: "cu_1",
        call_id: "b",
        actions: [{ type: "screenshot" }],
        pending_safety_checks: [],
        status,
      },
      {
        type: "computer_call_output",
        call_id: "b",
        output: {
          type: "computer_screenshot",
          image_url: `data:image/png;base64,${png(320, 320)}`,
        },
      },
      {
        type: "apply_patch_call",
        call_id: "c",
        status,
        operation: { type: "create_file", path: "a", diff: LONG },
      },
      { type: "apply_patch_call_output", call_id: "c", status, output: LONG },
      { type: "tool_search_call", call_id: "d", execution: "client", arguments: { for: "x" } },
      {
        type: "tool_search_output",
        call_id: "d",
        execution: "client",
        tools: [{ type: "function", name: "x", description: LONG, parameters: {}, strict: false }],
      },
      { type: "additional_tools", role: "developer", tools: [{ type: "web_search" }] },
      {
        type: "function_call",
        id: "other_1",
        call_id: "e",
        name: "look",
        arguments: '{"key":"e"}',
      },
      { type: "function_call_output", call_id: "e", output: [{ type: "input_text", text: LONG }] },
      { role: "user", content: "again" },
    ],
  },

  anthropic: {
    max_tokens: 99,
    system: [{ ...text("rules"), cache_control: { type: "ephemeral", ttl: "1h" } }],
    model: "claude-opus-4-8",
    tools: [{ name: "look.up", input_schema: schema }],
    messages: [
      { role: "user", content: "go" },
      { role: "assistant", content: [use("a")] },
      { role: "assistant", content: [use("b")] },
      { role: "user", content: [answer("a", LONG), answer("b", [text(LONG)]), text("and")] },
      { role: "user", content: "then" },
      { role: "system", content: "be terse" },
      {
        role: "assistant",
        content: [{ type: "server_tool_use", id: "s", name: "web_search", input: {} }],
      },
      {
        role: "assistant",
        content: [{ type: "web_search_tool_result", tool_use_id: "s", content: [] }, use("c")],
      },
      { role: "user", content: [answer("c", [{ type: "tool_reference", tool_name: LONG }])] },
    ],
  },

  gemini: {
    tools: [{ functionDeclarations: [{ name: "look" }], googleSearch: {} }, { urlContext: {} }],
    contents: [
      { parts: [{ text: "go" }] },
      { role: "model", parts: [{ ...asked("a"), thoughtSignature: "s" }, asked("b")] },
      {
        role: "user",
        parts: [
          told("b", { parts: [{ inlineData: { mimeType: "image/png", data: png(9, 9) } }] }),
          told("a", { willContinue: false }),
        ],
      },
      { role: "user", parts: [{ text: "again" }] },
    ],
    systemInstruction: { role: "user", parts: [{ text: "rules" }] },
  },

  "ai-sdk": {
    model: "claude-sonnet-4-5",
    instructions: "rules",
    messages: [
      { role: "user", content: "go" },
      {
        role: "assistant",
        content: [
          toolPart("tool-call", "a", { input: { key: "a" } }),
          { type: "tool-approval-request", approvalId: "p", toolCallId: "a" },
        ],
      },
      {
        role: "tool",
        content: [{ type: "tool-approval-response", approvalId: "p", approved: true }],
      },
      {
        role: "tool",
        content: [
          toolPart("tool-result", "a", { output: { type: "content", value: [text(LONG)] } }),
        ],
      },
    ],
  },
};
