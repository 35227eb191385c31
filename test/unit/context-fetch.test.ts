import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { applyPolicy, RequestWithheldError } from "../../src";
import { readTranscript } from "../../src/node/read-transcript";
import { ANSWERS, asServerEvent, OUTPUT_TOKENS } from "../support/answers";
import { say, user, words } from "../support/chat";
import { replayedRequests } from "../support/replayed";
import { faultsIn } from "../support/valid-request";
import { APIS, newFolder, startRelay } from "../support/whole-requests";

const FORMATS = Object.keys(APIS);
const TRIMMED = "Tool call result was trimmed";
const trims = { trim: { afterCycles: 2 } };
const viewsIn = (recordings) => recordings.flatMap((file) => replayedRequests(file));
const refusal = (status = 400) => Response.json({ error: { message: "No." } }, { status });

afterEach(() => vi.useRealTimers());

describe.each(FORMATS)("in %s", (format) => {
  test("with no policy the bytes pass untouched, and the recording has each body and its usage", async () => {
    const { agent, sent, recordings, relay, notices } = startRelay();
    const { body, post } = await agent(format).work(4);
    const spaced = JSON.stringify(body, null, 3);
    await (await post({ body: spaced })).json();
    expect(sent.at(-1)).toBe(spaced);
    expect(viewsIn(recordings())).toEqual(sent.map((text) => JSON.stringify(JSON.parse(text))));
    const { cycles, problems } = readTranscript(recordings()[0]);
    expect(cycles.map(({ usage }) => usage.inputTokens)).toEqual(
      sent.map((text) => Math.ceil(text.length / 4)),
    );
    expect([...problems, ...notices]).toEqual([]);
    expect(relay.tally()).toMatchObject({ calls: 5, unpricedCalls: 0, saving: null });
  });

  test("a policy trims and rolls, and the recording gives what was sent", async () => {
    const policy = { ...trims, window: 1500 };
    const { agent, sent, recordings } = startRelay({ policy });
    await agent(format).work(60);
    expect(sent.flatMap((text) => faultsIn(format, JSON.parse(text)))).toEqual([]);
    expect(sent.at(-1)).toMatch(new RegExp(`Go\\..*${TRIMMED}.*result59`));
    expect(sent.at(-1)).not.toContain("Reply 1.");
    expect(viewsIn(recordings())).toEqual(sent);
    expect(replayedRequests(recordings()[0], policy)).toEqual(sent);
  });

  test("a stream is relayed as it arrives, however it is cut, and its reply is recorded", async () => {
    const reply = { id: 1, words: "Naïve reply.", calls: [], inputTokens: 77 };
    const bytes = Buffer.from(ANSWERS[format](reply).events.map(asServerEvent).join(""));
    const { readable, writable } = new TransformStream();
    const { agent, recordings } = startRelay({ answer: () => new Response(readable) });
    const [writer, reader] = [writable.getWriter(), (await agent(format).post()).body.getReader()];
    for (const byte of bytes) {
      void writer.write(Uint8Array.of(byte));
      expect((await reader.read()).value[0]).toBe(byte);
    }
    void writer.close();
    expect((await reader.read()).done).toBe(true);
    expect(readTranscript(recordings()[0]).cycles).toMatchObject([
      { usage: { inputTokens: 77 }, reply: { parts: [{ text: "Naïve reply." }] } },
    ]);
  });
});

describe.each([undefined, trims])("under the policy %j", (policy) => {
  test("fifty conversations at once are told apart, even those that start alike", async () => {
    const { agent, sent, recordings } = startRelay({ policy });
    const agents = Array.from({ length: 50 }, (_, at) =>
      agent(FORMATS[at % 4], at < 25 ? "The same task." : `Task ${at}.`),
    );
    await Promise.all(agents.map((each) => each.work(5)));
    expect(recordings().map((file) => readTranscript(file).cycles.length)).toEqual(
      agents.map(() => 5),
    );
    expect(viewsIn(recordings()).sort()).toEqual(sent.toSorted());
  });

  test("a retry is the same call, and is sent the same", async () => {
    let failures = 0;
    const answer = () => failures-- > 0 && refusal(529);
    const { agent, sent, recordings } = startRelay({ policy, answer });
    const client = await agent("anthropic").work(3);
    failures = 3;
    for (let tries = 0; tries < 3; tries++) expect((await client.post()).status).toBe(529);
    await client.work(2);
    expect(new Set(sent.slice(3, 7)).size).toBe(1);
    expect(viewsIn(recordings())).toEqual([...new Set(sent)]);
  });

  test("after a rewind, the results that are newest again are sent whole", async () => {
    const { agent, sent, recordings } = startRelay({ policy });
    const client = await agent("openai").work(8);
    client.body.messages.length = 6;
    await client.work(1);
    expect(JSON.parse(sent.at(-1)).messages).toEqual(client.body.messages.slice(0, 6));
    expect(replayedRequests(recordings()[0])).toEqual(sent);
  });

  test("the client's own compaction stays in force", async () => {
    const { agent, sent, recordings } = startRelay({ policy });
    const client = await agent("anthropic").work(8);
    client.body.messages.splice(0, 13, user("A summary of the work so far."));
    await client.work(4);
    expect(sent.at(-1)).not.toMatch(/Go\.|Reply 6\./);
    expect(sent.at(-1).includes(TRIMMED)).toBe(policy !== undefined);
    expect(replayedRequests(recordings()[0])).toEqual(sent);
  });

  test("a side question that is still unanswered does not split its conversation", async () => {
    const { promise, resolve } = withResolvers();
    const answer = (text) => (text.includes("By the way") ? promise : undefined);
    const { agent, post, sent, recordings, relay } = startRelay({ policy, answer });
    const client = await agent("openai").work(3);
    const messages = [...client.body.messages.slice(0, -1), user("By the way?")];
    const aside = post(APIS.openai.path, { ...client.body, messages });
    await vi.waitFor(() => expect(sent).toHaveLength(4));
    await client.work(2);
    resolve();
    await (await aside).json();
    await client.work(1);
    expect(replayedRequests(recordings()[0])).toEqual(sent);
    expect(relay.tally().calls).toBe(7);
  });

  test("sub-agents that start from their parent's history each get a recording", async () => {
    const { agent, sent, recordings } = startRelay({ policy });
    const parent = await agent("anthropic").work(3);
    const forks = ["left", "right"].map((task) => {
      const fork = agent("anthropic");
      fork.body.messages = [...parent.body.messages, say("Forked."), user(task)];
      return fork;
    });
    for (let round = 0; round < 6; round++)
      for (const each of [...forks, parent]) await each.work();
    expect(recordings()).toHaveLength(3);
    expect(viewsIn(recordings()).sort()).toEqual(sent.toSorted());
  });

  test("a history on the server is left alone, and recorded as one conversation", async () => {
    const { post, sent, recordings } = startRelay({ policy: policy && { maxResultTokens: 20 } });
    let body = APIS.responses.start("Go.");
    for (let step = 0; step < 4; step++) {
      const response = await (await post("/v1/responses", body)).json();
      expect(sent.at(-1)).toBe(JSON.stringify(body));
      const input = APIS.responses.next(response, words(99)).slice(-1);
      body = { ...body, input, previous_response_id: response.id };
    }
    expect(replayedRequests(recordings()[0])).toEqual(sent);
  });

  test("credentials reach the provider, but no recording or notice", async () => {
    const key = "made-up-key-0123456789abcdef";
    const [token, query] = ["made-up-token", "made-up-query-0123456789abcdef"];
    const seen = [];
    const answer = (_, { url, headers }) => void seen.push(url, headers.get("x-api-key"));
    const { agent, post, sent, recordings, notices } = startRelay({ policy, answer });
    const { body } = await agent("anthropic").work(4);
    const mcp_servers = [
      { type: "url", name: "x", url: "https://x.test", authorization_token: token },
    ];
    body.messages.push(say("Done."), user(`The environment has KEY=${key}`));
    await post(
      `/v1/messages?key=${query}`,
      { ...body, mcp_servers },
      { headers: { "x-api-key": key } },
    );
    expect(JSON.parse(sent.at(-1)).mcp_servers).toEqual(mcp_servers);
    expect(seen.slice(-2)).toEqual([expect.stringContaining(query), key]);
    expect(readFileSync(recordings()[0], "utf8") + notices).not.toContain("made-up");
    if (process.platform !== "win32")
      for (const path of [recordings()[0], dirname(recordings()[0])])
        expect(statSync(path).mode & 0o077).toBe(0);
  });
});

function withResolvers() {
  let resolve;
  return { promise: new Promise((given) => (resolve = given)), resolve };
}

test("a reminder that comes and goes makes no result age faster", async () => {
  const { agent, post, sent } = startRelay({ policy: { trim: { afterCycles: 4 } } });
  const { body } = agent("openai");
  for (let step = 1; step <= 8; step++) {
    const messages = [...body.messages, user(`It is step ${step}.`)];
    const response = await (await post(APIS.openai.path, { ...body, messages })).json();
    body.messages.push(...APIS.openai.next(response, words(60, `result${step}`)));
  }
  expect(sent.at(-1).match(/result\d/g)).toEqual(["result4", "result5", "result6", "result7"]);
});

test("cache-aware trims once the cache has expired, and a replay knows when that was", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { agent, sent, recordings } = startRelay({ policy: "cache-aware" });
  const client = await agent("anthropic").work(7, (id) => words(400, `result${id}`));
  vi.advanceTimersByTime(600_000);
  await client.work();
  expect(sent.map((text) => text.includes("[Trimmed")).indexOf(true)).toBe(7);
  expect(viewsIn(recordings())).toEqual(sent);
});

test("the tally prices reported usage, and says when a policy loses money by breaking the cache", async () => {
  const builderOf = async (policy) => {
    const { agent, relay, sent } = startRelay({ policy });
    await agent("openai").work(12, () => words(3000));
    const inputTokens = sent.reduce((sum, text) => sum + Math.ceil(text.length / 4), 0);
    expect(relay.tally().cost).toBeCloseTo((inputTokens * 2.5 + 12 * OUTPUT_TOKENS * 10) / 1e6, 9);
    return relay.tally();
  };
  expect((await builderOf({ maxResultTokens: 100, trim: false })).saving).toBeGreaterThan(0);
  expect((await builderOf({ trim: { afterCycles: 9 } })).saving).toBeLessThan(0);
});

test("a conversation that is met midway is sent what applyPolicy gives, and counts as one call", async () => {
  const { body } = await startRelay().agent("anthropic").work(9);
  const { post, sent, recordings } = startRelay({ policy: trims });
  await post("/v1/messages", body);
  expect(JSON.parse(sent[0])).toEqual(
    await applyPolicy(body, { policy: trims, format: "anthropic" }),
  );
  expect(viewsIn(recordings())).toEqual(sent);
});

test("a recording grows with the conversation, not with the requests that repeat it", async () => {
  const { agent, sent, recordings } = startRelay({ policy: trims });
  const { body } = await agent("anthropic").work(60, () => words(2000));
  expect(sent).toHaveLength(60);
  expect(statSync(recordings()[0]).size).toBeLessThan(JSON.stringify(body).length * 1.5);
});

describe("what passes through", () => {
  test("other paths and methods, with the very arguments and response", async () => {
    const response = new Response("ok");
    const fetch = vi.fn(async () => response);
    const { relay, recordings } = startRelay({ policy: trims, fetch });
    for (const [path, method] of [
      ["/v1/models", "GET"],
      ["/v1/chat/completions", "GET"],
      ["/v1/embeddings", "POST"],
      ["/v1/messages/count_tokens", "POST"],
      ["/v1/threads/t/messages", "POST"],
    ]) {
      const init = { method };
      expect(await relay(`http://127.0.0.1${path}`, init)).toBe(response);
      expect(fetch.mock.lastCall[1]).toBe(init);
    }
    expect(recordings()).toEqual([]);
  });

  test("a failure to connect, and a cancelled stream, whose input is still paid for", async () => {
    const [failure, cancel] = [new TypeError("fetch failed"), vi.fn()];
    const [first] = ANSWERS.anthropic({ id: 1, calls: [], inputTokens: 50 }).events;
    const start = (stream) => stream.enqueue(Buffer.from(asServerEvent(first)));
    const answers = [
      () => Promise.reject(failure),
      () => new Response(new ReadableStream({ start, cancel })),
    ];
    const { agent, recordings } = startRelay({ answer: () => answers.shift()?.() });
    const client = agent("anthropic");
    await expect(client.post()).rejects.toBe(failure);
    const reader = (await client.post()).body.getReader();
    await reader.read();
    await reader.cancel("enough");
    expect(cancel).toHaveBeenCalledWith("enough");
    await client.work();
    expect(readTranscript(recordings()[0]).cycles).toMatchObject([
      { usage: { inputTokens: 50 }, reply: undefined },
      { reply: { role: "assistant" } },
    ]);
  });

  test("an abort that the client never reads, after which its retry is the same call", async () => {
    let upstream;
    const start = (stream) => (upstream = stream).enqueue(Buffer.from(": waiting\n\n"));
    const answer = () => !upstream && new Response(new ReadableStream({ start }));
    const { agent, recordings } = startRelay({ answer });
    const client = agent("openai");
    const { body } = await client.post();
    upstream.error(new Error("aborted"));
    await client.work();
    expect(recordings()).toHaveLength(1);
    await expect(new Response(body).text()).rejects.toThrow("aborted");
  });

  test("a Request, and a compressed body, which are read as well", async () => {
    const bodies = [];
    const fetch = async (input, init) => {
      const request = new Request(input, init);
      bodies.push(Buffer.from(await request.arrayBuffer()));
      return refusal(500);
    };
    const { relay, recordings, notices } = startRelay({ fetch });
    const text = JSON.stringify(APIS.openai.start("Go."));
    for (const encoding of ["gzip", "unheard-of"]) {
      const init = {
        method: "POST",
        body: gzipSync(text),
        headers: { "content-encoding": encoding },
      };
      await relay(new Request("http://127.0.0.1/v1/chat/completions", init));
    }
    expect(bodies).toEqual([gzipSync(text), gzipSync(text)]);
    expect(viewsIn(recordings())).toEqual([text]);
    expect(notices).toEqual([expect.stringContaining("compressed with unheard-of")]);
  });

  test("the wrapping that Gemini CLI uses with a Google login", async () => {
    const { body: request } = await startRelay().agent("gemini").work(5);
    const { response } = ANSWERS.gemini({ words: "Done.", calls: [], inputTokens: 9 });
    const answer = () => new Response(asServerEvent({ response }));
    const { post, sent, relay } = startRelay({ policy: trims, answer });
    const wrapper = { model: "gemini-2.5-pro", project: "p" };
    await (await post("/v1internal:streamGenerateContent?alt=sse", { ...wrapper, request })).text();
    expect(JSON.parse(sent[0])).toEqual({
      ...wrapper,
      request: await applyPolicy(request, {
        policy: trims,
        format: "gemini",
        model: wrapper.model,
      }),
    });
    expect(relay.tally()).toMatchObject({ calls: 1, unpricedCalls: 0 });
  });
});

describe("when something goes wrong", () => {
  test("a refused edit is followed by the original, and the conversation is edited no more", async () => {
    const answer = (text) => text.includes(TRIMMED) && refusal();
    const { agent, sent, notices, recordings } = startRelay({ policy: trims, answer });
    await agent("openai").work(7);
    expect(sent.map((text) => text.includes(TRIMMED))).toEqual(
      [0, 0, 0, 1, 0, 0, 0, 0].map(Boolean),
    );
    expect(notices).toEqual([expect.stringContaining("status 400, so the original was sent")]);
    expect(viewsIn(recordings())).toEqual(sent);
  });

  test("if the original is refused too, the client is told that, and the policy stays", async () => {
    const answer = (text) => text.includes("bad_field") && refusal(422);
    const { agent, post, sent } = startRelay({ policy: trims, answer });
    const client = await agent("openai").work(4);
    expect((await post(APIS.openai.path, { ...client.body, bad_field: 1 })).status).toBe(422);
    await client.work();
    expect(sent.at(-1)).toContain(TRIMMED);
  });

  test("with nowhere to record, the original is sent and the user is told once", async () => {
    const record = newFolder();
    const { agent, sent, notices } = startRelay({ policy: trims, record });
    const client = await agent("openai").work(4);
    rmSync(record, { recursive: true });
    writeFileSync(record, "");
    await client.work(3);
    expect(sent.slice(4).join()).not.toContain(TRIMMED);
    expect(notices).toHaveLength(2);
    expect(notices.at(-1)).toContain(`sent untouched, and was not recorded: ${record}`);
    rmSync(record);
    await client.work();
    expect(sent.at(-1)).toContain(TRIMMED);
  });

  describe("a policy that removes secrets", () => {
    const secret = "made-up-0123456789";
    const options = {
      policy: { tools: { bind: { key: { caller: true } } } },
      values: { key: secret },
    };

    test("keeps them from every path that takes a history, and from the recording", async () => {
      const { agent, post, sent, recordings } = startRelay(options);
      const { body } = await agent("anthropic").work(3, () => `The key is ${secret}.`);
      await post("/v1/messages/count_tokens", body);
      expect(sent.at(-1)).toContain("The key is [bound].");
      expect(sent + readFileSync(recordings()[0], "utf8")).not.toContain(secret);
    });

    test("fails closed", async () => {
      const record = newFolder();
      const { post, sent, notices } = startRelay({ ...options, record, answer: () => refusal() });
      const body = APIS.responses.start(secret);
      expect((await post("/v1/responses", body)).status).toBe(400);
      const withheld = (...call) =>
        expect(post("/v1/responses", ...call)).rejects.toThrow(RequestWithheldError);
      await withheld({ ...body, previous_response_id: "resp_1" });
      await withheld(body, { body: `{${secret}` });
      rmSync(record, { recursive: true });
      writeFileSync(record, "");
      await withheld(APIS.responses.start(`Another ${secret}`));
      expect(sent).toHaveLength(1);
      expect(`${sent} ${notices}`).not.toContain(secret);
    });
  });
});

test("idle conversations are let go, and one that returns goes on with the same view", async () => {
  const { agent, sent, recordings } = startRelay({ policy: trims });
  const first = await agent("openai").work(5);
  const text = "word ".repeat(4e6);
  for (let task = 0; task < 5; task++) {
    // With a history on the server they are only recorded, which is quick.
    const { body, post } = agent("responses", `${task} ${text}`);
    await post({ body: JSON.stringify({ ...body, conversation: `c${task}` }) });
    sent.pop();
  }
  const options = { policy: trims, format: "openai" };
  const expected = await applyPolicy(structuredClone(first.body), options);
  await first.work();
  expect(replayedRequests(recordings()[6])).toEqual([JSON.stringify(expected)]);
});
