// An agent loop with the AI SDK, where `prepareStep` supplies each view. It needs OPENAI_API_KEY.
import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, stepCountIs } from "ai";
import { createContext } from "context-inspector";
import { pageOfLog, policy, readLog, system, task } from "./logs.mjs";

const { name, description, parameters } = readLog;
const context = createContext({
  policy,
  record: "run.transcript.jsonl",
  format: "ai-sdk",
  model: "gpt-4o",
  tools: { [name]: { description, inputSchema: parameters } },
});

if (context.messageCount === 0) {
  context.append([
    { role: "system", content: system },
    { role: "user", content: task },
  ]);
}

/** Each step lists all messages so far, of which only the last step's own are new. */
function appendLast(steps) {
  const [last, before] = [steps.at(-1), steps.at(-2)];
  if (last)
    context.append(last.response.messages.slice(before?.response.messages.length), {
      usage: last.usage,
    });
}

// The SDK keeps a copy of the history in every step, so a long run is made of several short ones.
let result;
do {
  result = await generateText({
    model: openai.chat("gpt-4o"),
    tools: { [name]: { description, inputSchema: jsonSchema(parameters), execute: pageOfLog } },
    prompt: task,
    stopWhen: stepCountIs(50),
    async prepareStep({ steps }) {
      appendLast(steps);
      return { messages: (await context.request()).messages };
    },
  });
  appendLast(result.steps);
} while (result.finishReason === "tool-calls");
console.log(result.text);
