/** A stand-in for a provider, and an agent that goes through a synthetic conversation with it. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { withoutMarks } from "../../src/transcript/marks";
import { CHARACTERS_PER_TOKEN } from "./coding";

/** A whole conversation, as a request to Anthropic. */
interface Conversation {
  model: string;
  messages: { role: string; content: unknown }[];
}

/** A program that asks for each reply of the conversation in turn. */
export const agentFor = (conversation: Conversation) => `
const { messages, ...fields } = ${JSON.stringify(conversation)};
for (let count = 1; count < messages.length; count++) {
  if (messages[count].role !== "assistant") continue;
  const body = JSON.stringify({ ...fields, messages: messages.slice(0, count) });
  const response = await fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", body });
  await response.json();
}`;

const tokensIn = (characters: number) => Math.round(characters / CHARACTERS_PER_TOKEN);

/** Gives those replies on the loopback address. Whatever starts as the last request did is read from its cache. */
export async function providerFor({ model, messages }: Conversation) {
  const replies = messages.filter(({ role }) => role === "assistant");
  let [calls, cached] = [0, ""];
  function answer(body: string) {
    const { messages, ...fields } = JSON.parse(body) as Conversation;
    const prompt = JSON.stringify(withoutMarks([fields, ...messages]));
    let same = 0;
    while (same < cached.length && cached[same] === prompt[same]) same++;
    cached = prompt;
    const reply = replies[calls++];
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: tokensIn(same),
      cache_creation_input_tokens: tokensIn(prompt.length - same),
      output_tokens: tokensIn(JSON.stringify(reply).length),
    };
    return JSON.stringify({ id: `msg_${calls}`, type: "message", model, ...reply, usage });
  }
  const server = createServer((request, response) => {
    response.setHeader("content-type", "application/json");
    void text(request).then((body) => response.end(answer(body)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
