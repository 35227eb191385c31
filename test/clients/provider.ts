/**
 * A provider that follows a script, and keeps each request. Every reply says which request it
 * answers, so that a cycle in a client's log can be matched with what was really sent.
 */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const SUB_TASK = "Sub-task: count the orders.";
const OUTPUT_TOKENS = 30;

export const requestNumberIn = (text) => Number(/Reply (\d+)\./.exec(text)?.[1]);

/**
 * A step is `{ calls, inputTokens }`, or `{}` to end the turn. Reporting many input tokens makes a
 * client compact, and the request for a summary that follows takes no step.
 */
export async function scriptedProvider({ steps, subSteps = [] }) {
  const requests = [];
  const [own, sub] = [[...steps], [...subSteps]];
  let fullAt = Infinity;

  function nextStep(body) {
    const turns = body.messages ?? body.input ?? body.contents;
    if (turns.length >= fullAt) return { isSummary: true };
    const hasTools = body.tools?.length > 0 || turns[0].tools;
    const queue = JSON.stringify(turns[0]).includes(SUB_TASK) ? sub : own;
    const step = (hasTools && queue.shift()) || {};
    fullAt = step.inputTokens ? turns.length : Infinity;
    return step;
  }

  const server = createServer(async (request, response) => {
    const json = await text(request);
    const send = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    const estimate = Math.round(json.length / 4);
    if (request.url.includes("count_tokens")) return send(200, { input_tokens: estimate });
    const [, api] = APIS.find(([path]) => request.url.includes(path)) ?? [];
    if (!api || request.method !== "POST") return send(404, {});

    const body = JSON.parse(json);
    const { calls = [], inputTokens = estimate, isSummary } = nextStep(body);
    const number = requests.push({ body, isSummary });
    const events = api({
      id: number,
      model: body.model,
      words: isSummary ? `<summary>Reply ${number}.</summary>` : `Reply ${number}.`,
      calls: calls.map(([name, input], at) => ({ id: `${number}_${at}`, name, input })),
      inputTokens,
    });
    if (request.url.includes(":generateContent")) return send(200, events[0]);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events)
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    stepsLeft: () => own.length + sub.length,
    close: () => (server.closeAllConnections(), server.close()),
  };
}

function anthropic({ id, model, words, calls, inputTokens }) {
  const usage = { input_tokens: inputTokens, output_tokens: 1 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model,
    content: [],
    usage,
  };
  const blocks = [
    [
      { type: "text", text: "" },
      { type: "text_delta", text: words },
    ],
    ...calls.map(({ id, name, input }) => [
      { type: "tool_use", id: `toolu_${id}`, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]),
  ];
  return [
    { type: "message_start", message },
    ...blocks.flatMap(([content_block, delta], index) => [
      { type: "content_block_start", index, content_block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    {
      type: "message_delta",
      delta: { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" },
      usage: { output_tokens: OUTPUT_TOKENS },
    },
    { type: "message_stop" },
  ];
}

function responses({ id, words, calls, inputTokens }) {
  const content = [{ type: "output_text", text: words }];
  const output = [
    { type: "message", id: `msg_${id}`, role: "assistant", content },
    ...calls.map(({ id, name, input }) => ({
      type: "function_call",
      id: `fc_${id}`,
      call_id: `call_${id}`,
      name,
      arguments: JSON.stringify(input),
    })),
  ];
  const usage = {
    input_tokens: inputTokens,
    output_tokens: OUTPUT_TOKENS,
    total_tokens: inputTokens + OUTPUT_TOKENS,
  };
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    ...output.map((item, output_index) => ({
      type: "response.output_item.done",
      output_index,
      item,
    })),
    { type: "response.completed", response: { id: `resp_${id}`, output, usage } },
  ];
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
  return [
    { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata },
  ];
}

const APIS = [
  ["/messages", anthropic],
  ["/responses", responses],
  ["enerateContent", gemini],
];
