// An agent loop with the official Anthropic client. It needs ANTHROPIC_API_KEY.
import Anthropic from "@anthropic-ai/sdk";
import { createContext } from "context-inspector";
import { pageOfLog, policy, readLog, system, task } from "./logs.mjs";

const client = new Anthropic();
const { name, description, parameters } = readLog;
const context = createContext({
  policy,
  record: "run.transcript.jsonl",
  format: "anthropic",
  model: "claude-sonnet-4-6",
  tools: [{ name, description, input_schema: parameters }],
  fields: { max_tokens: 1000 },
});

if (context.messageCount === 0) {
  context.append([
    { role: "system", content: system },
    { role: "user", content: task },
  ]);
}

for (;;) {
  const { role, content, usage } = await client.messages.create(await context.request());
  context.append({ role, content }, { usage });
  const calls = content.filter((block) => block.type === "tool_use");
  if (calls.length === 0) {
    console.log(content.at(-1).text);
    break;
  }
  const results = calls.map(({ id, input }) => ({
    type: "tool_result",
    tool_use_id: id,
    content: pageOfLog(input),
  }));
  context.append({ role: "user", content: results });
}
