/** A provider on the loopback address. It refuses what a real one would, and counts in its own way. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { faultsIn } from "./valid-request";

export async function listen(answer) {
  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(await text(request), request);
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => (server.closeAllConnections(), server.close()),
  };
}

function openAiReply(cycle, isLast, tokens) {
  const call = {
    id: `call_${cycle}`,
    type: "function",
    function: { name: "read_log", arguments: `{"page":${cycle}}` },
  };
  const message = isLast
    ? { content: "Done." }
    : { content: `Page ${cycle} is next.`, tool_calls: [call] };
  const choices = [
    {
      index: 0,
      finish_reason: isLast ? "stop" : "tool_calls",
      message: { role: "assistant", ...message },
    },
  ];
  return {
    id: `r${cycle}`,
    created: 0,
    model: "gpt-4o",
    choices,
    usage: { prompt_tokens: tokens, completion_tokens: 20 },
  };
}

function anthropicReply(cycle, isLast, tokens) {
  const call = { type: "tool_use", id: `toolu_${cycle}`, name: "read_log", input: { page: cycle } };
  const content = isLast
    ? [{ type: "text", text: "Done." }]
    : [{ type: "thinking", thinking: `Page ${cycle} is next.`, signature: "s" }, call];
  return {
    type: "message",
    role: "assistant",
    content,
    usage: { input_tokens: tokens, output_tokens: 20 },
  };
}

/** Asks for a tool until its last cycle. `accepted` holds the body of each request that it answered. */
export async function startProvider({ cycles, windowTokens }) {
  const accepted = [];
  const server = await listen((body, { url }) => {
    const format = url.endsWith("/messages") ? "anthropic" : "openai";
    const tokens = Math.ceil(body.length / 2.5);
    const [fault] =
      tokens > windowTokens
        ? [`context overflow: ${tokens} tokens`]
        : faultsIn(format, JSON.parse(body));
    if (fault) return [400, { error: { type: "invalid_request_error", message: fault } }];
    const cycle = accepted.push(body);
    return [
      200,
      (format === "openai" ? openAiReply : anthropicReply)(cycle, cycle === cycles, tokens),
    ];
  });
  return { ...server, accepted };
}
