/** One reply in the form of each API: as a whole response, and as the events of a stream. */
export const OUTPUT_TOKENS = 30;

function openai({ id, model, words, calls, inputTokens }) {
  const tool_calls = calls.map(({ id, name, input }) => ({
    id: `call_${id}`,
    type: "function",
    function: { name, arguments: JSON.stringify(input) },
  }));
  const finish_reason = calls.length > 0 ? "tool_calls" : "stop";
  const head = { id: `chatcmpl-${id}`, created: 1, model };
  const usage = {
    prompt_tokens: inputTokens,
    completion_tokens: OUTPUT_TOKENS,
    total_tokens: inputTokens + OUTPUT_TOKENS,
  };
  const message = { role: "assistant", content: words, ...(calls.length > 0 && { tool_calls }) };
  const chunk = (delta, finish_reason = null) => ({
    ...head,
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });
  return {
    response: {
      ...head,
      object: "chat.completion",
      choices: [{ index: 0, finish_reason, message }],
      usage,
    },
    events: [
      chunk({ role: "assistant", content: words }),
      ...tool_calls.map((call, index) => chunk({ tool_calls: [{ index, ...call }] })),
      chunk({}, finish_reason),
      { ...chunk({}), choices: [], usage },
      "[DONE]",
    ],
  };
}

function anthropic({ id, model, words, calls, inputTokens }) {
  const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
  const head = { id: `msg_${id}`, type: "message", role: "assistant", model };
  const uses = calls.map(({ id, name, input }) => ({
    type: "tool_use",
    id: `toolu_${id}`,
    name,
    input,
  }));
  const blocks = [
    [
      { type: "text", text: "" },
      { type: "text_delta", text: words },
    ],
    ...uses.map((use) => [
      { ...use, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(use.input) },
    ]),
  ];
  const usage = { input_tokens: inputTokens, output_tokens: OUTPUT_TOKENS };
  return {
    response: { ...head, content: [{ type: "text", text: words }, ...uses], stop_reason, usage },
    events: [
      {
        type: "message_start",
        message: { ...head, content: [], usage: { ...usage, output_tokens: 1 } },
      },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: OUTPUT_TOKENS } },
      { type: "message_stop" },
    ],
  };
}

function responses({ id, model, words, calls, inputTokens }) {
  const content = [{ type: "output_text", text: words, annotations: [] }];
  const output = [
    { type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content },
    ...calls.map(({ id, name, input }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: `call_${id}`,
      name,
      arguments: JSON.stringify(input),
      status: "completed",
    })),
  ];
  const usage = {
    input_tokens: inputTokens,
    output_tokens: OUTPUT_TOKENS,
    total_tokens: inputTokens + OUTPUT_TOKENS,
  };
  const head = { id: `resp_${id}`, object: "response", created_at: 1, model };
  const response = { ...head, status: "completed", output, usage };
  return {
    response,
    events: [
      { type: "response.created", response: { ...head, output: [] } },
      ...output.flatMap((item, output_index) =>
        ["added", "done"].map((end) => ({
          type: `response.output_item.${end}`,
          output_index,
          item,
        })),
      ),
      { type: "response.completed", response },
    ],
  };
}

function gemini({ words, calls, inputTokens }) {
  const parts = [
    { text: words },
    ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
  ];
  const usageMetadata = {
    promptTokenCount: inputTokens,
    candidatesTokenCount: OUTPUT_TOKENS,
    totalTokenCount: inputTokens + OUTPUT_TOKENS,
  };
  const candidates = [{ content: { role: "model", parts }, finishReason: "STOP" }];
  return { response: { candidates, usageMetadata }, events: [{ candidates, usageMetadata }] };
}

export const ANSWERS = { openai, anthropic, responses, gemini };

const PATHS = {
  openai: "/chat/completions",
  anthropic: "/messages",
  responses: "/responses",
  gemini: "enerateContent",
};

export const formatAt = (url) => Object.keys(PATHS).find((format) => url.includes(PATHS[format]));

export const asServerEvent = (event) =>
  `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;

/** The provider's HTTP response to this request, streamed if that asks for it. */
export function respond(url, body, reply) {
  const { response, events } = ANSWERS[formatAt(url)]({ model: body.model, ...reply });
  if (!body.stream && !url.includes(":stream")) return Response.json(response);
  const headers = { "content-type": "text/event-stream" };
  return new Response(events.map(asServerEvent).join(""), { headers });
}
