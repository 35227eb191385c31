/** One scripted run, through LangChain's own agent and through our replay. */
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage, createAgent, tool } from "langchain";
import * as z from "zod";
import { seeded } from "../../src/base/random";
import { textOf } from "../../src/transcript/parts";
import { replayWords, result, say, system, toolCall, user } from "./chat";

const TOOLS = ["look", "search", "plan"];
const PROMPT = "Be brief. ".repeat(50);

/** For each reply, its calls. Some are parallel, and some results are shorter than a placeholder. */
export function scriptOf(replies, resultCharacters) {
  const { between, pick } = seeded(7);
  return Array.from({ length: replies }, (_, reply) =>
    Array.from({ length: between(1, 3) }, (_, at) => ({
      id: `call_${reply}_${at}`,
      name: pick(TOOLS),
      args: { size: pick([2, between(1, resultCharacters), between(1, resultCharacters)]) },
      type: "tool_call",
    })),
  );
}

const short = (text) => (text.startsWith("x") ? text.length : text);

/** The arguments and results that the model is sent at each call. */
export async function runLangChain(script, middleware) {
  const sent = [];
  class Scripted extends BaseChatModel {
    _llmType() {
      return "scripted";
    }
    bindTools = () => this;
    async _generate(messages) {
      const message = new AIMessage({ content: "On it.", tool_calls: script[sent.length] ?? [] });
      sent.push(
        messages.flatMap(({ type, content, tool_calls = [] }) =>
          type === "tool" ? short(content) : tool_calls.map(({ args }) => JSON.stringify(args)),
        ),
      );
      return { generations: [{ text: "", message }] };
    }
  }
  const schema = z.object({ size: z.number() });
  const tools = TOOLS.map((name) => tool(({ size }) => "x".repeat(size), { name, schema }));
  const agent = createAgent({ model: new Scripted({}), systemPrompt: PROMPT, tools, middleware });
  await agent.invoke({ messages: [user("go")] }, { recursionLimit: 1000 });
  return sent;
}

export function replayedAsLangChain(script, policy) {
  const messages = script.flatMap((calls) => [
    {
      ...say("On it."),
      tool_calls: calls.map(({ id, name, args }) => toolCall(id, name, JSON.stringify(args))),
    },
    ...calls.map(({ id, args }) => result(id, "x".repeat(args.size))),
  ]);
  const run = replayWords([system(PROMPT), user("go"), ...messages], policy);
  return run.outcomes.map((_, step) =>
    run
      .messagesAt(step)
      .flatMap(({ parts }) => parts.filter(({ kind }) => kind !== "text"))
      .map((part) => short(textOf(part))),
  );
}
