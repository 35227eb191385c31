/** A client that keeps its own history in each API's form, and a provider that needs no socket. */
import { dirname, join } from "node:path";
import { contextFetch } from "../../src";
import { respond } from "./answers";
import { result, user, words } from "./chat";
import { scratch } from "./scratch";

const schema = { type: "object", properties: { page: { type: "number" } } };

export const APIS = {
  openai: {
    path: "/v1/chat/completions",
    list: "messages",
    start: (task) => ({
      model: "gpt-4o",
      messages: [{ role: "system", content: "Be brief." }, user(task)],
      tools: [{ type: "function", function: { name: "look", parameters: schema } }],
    }),
    next: ({ choices: [{ message }] }, output) => [
      message,
      result(message.tool_calls[0].id, output),
    ],
  },
  anthropic: {
    path: "/v1/messages",
    list: "messages",
    start: (task) => ({
      model: "claude-sonnet-4-5",
      max_tokens: 100,
      system: "Be brief.",
      messages: [user(task)],
      tools: [{ name: "look", input_schema: schema }],
    }),
    next: ({ role, content }, output) => [
      { role, content },
      user([{ type: "tool_result", tool_use_id: content[1].id, content: output }]),
    ],
  },
  responses: {
    path: "/v1/responses",
    list: "input",
    start: (task) => ({
      model: "gpt-5",
      instructions: "Be brief.",
      input: [user(task)],
      tools: [{ type: "function", name: "look", parameters: schema }],
    }),
    next: (response, output) => [
      ...response.output,
      { type: "function_call_output", call_id: response.output[1].call_id, output },
    ],
  },
  gemini: {
    path: "/v1beta/models/gemini-2.5-pro:generateContent",
    list: "contents",
    start: (task) => ({
      systemInstruction: { parts: [{ text: "Be brief." }] },
      contents: [{ role: "user", parts: [{ text: task }] }],
      tools: [{ functionDeclarations: [{ name: "look", parameters: schema }] }],
    }),
    next: ({ candidates: [{ content }] }, output) => [
      content,
      { role: "user", parts: [{ functionResponse: { name: "look", response: { output } } }] },
    ],
  },
};

export const newFolder = () => join(dirname(scratch({ ".keep": "" })), "runs");

/** `answer` may return a response of its own. Otherwise each reply asks for the next page. */
export function startRelay({ answer = undefined, ...options } = {}) {
  const [sent, notices] = [[], []];
  const relay = contextFetch({
    record: newFolder(),
    onNotice: (notice) => notices.push(notice),
    async fetch(input, init) {
      const request = new Request(input, init);
      const text = await request.text();
      const id = sent.push(text);
      const own = await answer?.(text, request);
      if (own) return own;
      const calls = [{ id, name: "look", input: { page: id } }];
      const reply = { id, words: `Reply ${id}.`, calls, inputTokens: Math.ceil(text.length / 4) };
      return respond(request.url, JSON.parse(text), reply);
    },
    ...options,
  });
  const post = (path, body, init = {}) =>
    relay(`http://127.0.0.1${path}`, { method: "POST", body: JSON.stringify(body), ...init });

  /** An agent whose `body` is the request that it would make next. */
  function agent(format, task = "Go.") {
    const { path, list, start, next } = APIS[format];
    const self = {
      body: start(task),
      post: (init?) => post(path, self.body, init),
      async work(steps = 1, output = (id) => words(60, `result${id}`)) {
        for (let step = 0; step < steps; step++) {
          const response = await (await self.post()).json();
          self.body[list].push(...next(response, output(sent.length)));
        }
        return self;
      },
    };
    return self;
  }
  return { relay, post, agent, sent, notices, recordings: () => relay.tally().recordings };
}
