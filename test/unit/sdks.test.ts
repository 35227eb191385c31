/** Real clients, each given `fetch` and otherwise unchanged, against a stand-in on the loopback address. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { ChatAnthropic } from "@langchain/anthropic";
import { ChatOpenAI } from "@langchain/openai";
import { generateText, stepCountIs, streamText } from "ai";
import { createAgent, tool } from "langchain";
import OpenAI from "openai";
import { describe, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { contextFetch } from "../../src";
import { formatAt, respond } from "../support/answers";
import { words } from "../support/chat";
import { replayedRequests } from "../support/replayed";
import { faultsIn } from "../support/valid-request";
import { APIS, newFolder } from "../support/whole-requests";

const CALLS = 6;
const apiKey = "made-up-key-0123456789abcdef";
const look = () => words(200);

/** It refuses what a provider would, and compresses its answers as they do. */
async function startStandIn() {
  const accepted = [];
  const server = createServer(async (request, response) => {
    const { url } = request;
    const json = await text(request);
    const [fault] = faultsIn(formatAt(url), JSON.parse(json));
    if (fault) return response.writeHead(400).end(JSON.stringify({ error: { message: fault } }));
    const id = accepted.push(json);
    const calls = id < CALLS ? [{ id, name: "look", input: { page: id } }] : [];
    const reply = { id, words: `Reply ${id}.`, calls, inputTokens: Math.ceil(json.length / 4) };
    const answer = respond(url, JSON.parse(json), reply);
    response.writeHead(200, { ...Object.fromEntries(answer.headers), "content-encoding": "gzip" });
    response.end(gzipSync(await answer.text()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void (server.closeAllConnections(), server.close()));
  return { baseURL: `http://127.0.0.1:${server.address().port}`, accepted };
}

/** A plain tool loop around `ask`. Returns the last response. */
async function loop(format, ask) {
  const { list, start, next } = APIS[format];
  const body = start("Go.");
  for (let call = 1; call < CALLS; call++) body[list].push(...next(await ask(body), look()));
  return JSON.stringify(await ask(body));
}

function gemini(ask) {
  return ({ baseURL: baseUrl, fetch }) => {
    const { models } = new GoogleGenAI({ apiKey, httpOptions: { baseUrl, fetch } });
    return loop("gemini", ({ contents, ...config }) =>
      ask(models, { model: "gemini-2.5-pro", contents, config }),
    );
  };
}

const aiSdkCall = (model) => ({
  model,
  prompt: "Go.",
  tools: { look: { inputSchema: z.object({ page: z.number() }), execute: look } },
  stopWhen: stepCountIs(CALLS),
});

async function langChain(model) {
  const tools = [tool(look, { name: "look", schema: z.object({ page: z.number() }) })];
  const agent = createAgent({ model, tools, systemPrompt: "Be brief." });
  return (await agent.invoke({ messages: "Go." })).messages.at(-1).text;
}

const CLIENTS = {
  "OpenAI Chat": (options) =>
    loop("openai", (body) => new OpenAI(options).chat.completions.create(body)),
  "OpenAI Chat, streamed": (options) =>
    loop("openai", (body) =>
      new OpenAI(options).chat.completions.stream(body).finalChatCompletion(),
    ),
  "OpenAI Responses": (options) =>
    loop("responses", (body) => new OpenAI(options).responses.create(body)),
  "OpenAI Responses, streamed": (options) =>
    loop("responses", async (body) => {
      for await (const event of await new OpenAI(options).responses.create({
        ...body,
        stream: true,
      }))
        if (event.type === "response.completed") return event.response;
    }),
  Anthropic: (options) => loop("anthropic", (body) => new Anthropic(options).messages.create(body)),
  "Anthropic, streamed": (options) =>
    loop("anthropic", (body) => new Anthropic(options).messages.stream(body).finalMessage()),
  Google: gemini((models, request) => models.generateContent(request)),
  "Google, streamed": gemini(async (models, request) => {
    let last;
    for await (const chunk of await models.generateContentStream(request)) last = chunk;
    return last;
  }),
  "the AI SDK": async (options) =>
    (await generateText(aiSdkCall(createOpenAI(options)("gpt-5")))).text,
  "the AI SDK, streamed": (options) =>
    streamText(aiSdkCall(createOpenAI(options).chat("gpt-4o"))).text,
  "LangChain with OpenAI": (configuration) =>
    langChain(new ChatOpenAI({ model: "gpt-4o", apiKey, configuration })),
  "LangChain with Anthropic": ({ baseURL, fetch }) =>
    langChain(
      new ChatAnthropic({
        ...{ model: "claude-sonnet-4-6", apiKey, anthropicApiUrl: baseURL, streaming: true },
        clientOptions: { fetch },
      }),
    ),
};

describe.each(Object.entries(CLIENTS))("%s", (_, run) => {
  async function runWith(fetch) {
    const { baseURL, accepted } = await startStandIn();
    expect(await run({ baseURL, apiKey, fetch })).toContain(`Reply ${CALLS}.`);
    return accepted;
  }

  async function recorded(policy) {
    const fetch = contextFetch({ policy, record: newFolder(), onNotice: expect.unreachable });
    const accepted = await runWith(fetch);
    const { recordings, ...tally } = fetch.tally();
    expect(tally).toMatchObject({ calls: CALLS, unpricedCalls: 0 });
    expect(recordings.map((file) => replayedRequests(file))).toEqual([accepted]);
    expect(readFileSync(recordings[0], "utf8")).not.toContain(apiKey);
    return accepted;
  }

  test("with no policy, sends what it would have sent directly", async () => {
    expect(await recorded(undefined)).toEqual(await runWith(undefined));
  });

  test("with a policy, finishes its task on trimmed requests", async () => {
    const accepted = await recorded({ trim: { afterCycles: 2 } });
    expect(accepted.at(-1).match(/was trimmed/g)).toHaveLength(3);
  });
});
