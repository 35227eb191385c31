// An agent loop with the AI SDK, where `prepareStep` supplies each view. It needs OPENAI_API_KEY.
import { openai } from "@ai-sdk/openai";
import { generateText, jsonSchema, isStepCount } from "ai";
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

function append(step) {
  if (step) context.append(step.response.messages, { usage: step.usage });
}

// The SDK keeps a copy of the history in every step, so a long run is made of several short ones.
let result;
do {
  result = await generateText({
    model: openai.chat("gpt-4o"),
    tools: { [name]: { description, inputSchema: jsonSchema(parameters), execute: pageOfLog } },
    prompt: task,
    allowSystemInMessages: true,
    stopWhen: isStepCount(50),
    async prepareStep({ steps }) {
      append(steps.at(-1));
      return { messages: (await context.request()).messages };
    },
  });
  append(result.steps.at(-1));
} while (result.finishReason === "tool-calls");
console.log(result.text);
