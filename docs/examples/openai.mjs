// An agent loop with the official OpenAI client. It needs OPENAI_API_KEY.
import { createContext } from "context-inspector";
import OpenAI from "openai";
import { pageOfLog, policy, readLog, system, task } from "./logs.mjs";

const client = new OpenAI();
const context = createContext({
  policy,
  record: "run.transcript.jsonl",
  format: "openai",
  model: "gpt-4o",
  tools: [{ type: "function", function: readLog }],
});

if (context.messageCount === 0) {
  context.append([
    { role: "system", content: system },
    { role: "user", content: task },
  ]);
}

for (;;) {
  const { choices, usage } = await client.chat.completions.create(await context.request());
  const { message } = choices[0];
  context.append(message, { usage });
  if (!message.tool_calls?.length) {
    console.log(message.content);
    break;
  }
  for (const call of message.tool_calls) {
    const content = pageOfLog(JSON.parse(call.function.arguments));
    context.append({ role: "tool", tool_call_id: call.id, content });
  }
}
