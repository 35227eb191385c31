/** The built command, in front of a provider that each test sets up on the loopback address. */
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { dirname, join, resolve } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { describeTally } from "../../src/cli/proxy/tally";
import { call, result, user, words } from "../support/chat";
import { cli } from "../support/cli";
import { runProxy, startProxy } from "../support/proxy";
import { scratch } from "../support/scratch";

vi.setConfig({ testTimeout: 30_000 });

const KEY = "made-up-key-0123456789abcdef";
const CHAT = "/v1/chat/completions";
const ASK = JSON.stringify({ model: "gpt-4o", messages: [user("go")] }, null, 1);
const REPLY = JSON.stringify({
  model: "gpt-4o",
  choices: [{ message: { role: "assistant", content: "Done." }, finish_reason: "stop" }],
  usage: { prompt_tokens: 4000, completion_tokens: 1000 },
});

const json = (response) => response.setHeader("content-type", "application/json");
const newFolder = (files = {}) => dirname(scratch({ ".keep": "", ...files }));

let provider;
beforeAll(async () => {
  const server = createServer(async (incoming, response) => {
    const { method, url, headers } = incoming;
    provider.received.push({ method, url, headers, body: await buffer(incoming) });
    provider.answer(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  provider = { server, url: `http://127.0.0.1:${server.address().port}` };
});
afterAll(() => provider.server.close().closeAllConnections());

function answerWith(answer = (response) => json(response).end(REPLY)) {
  return Object.assign(provider, { answer, received: [] }).received;
}

/** Not `fetch`, which adds headers, refuses others and decompresses. */
async function send(url, { path = CHAT, body = ASK, method = "POST", headers = {} } = {}) {
  const [response] = await once(request(url, { path, method, headers }).end(body), "response");
  return response;
}

async function proxyWith(...args) {
  const folder = newFolder();
  const proxy = await startProxy(["--upstream", provider.url, "--record", folder, ...args]);
  onTestFinished(proxy.stop);
  const recordings = () =>
    readdirSync(folder).flatMap((name) => (name.endsWith(".jsonl") ? [join(folder, name)] : []));
  return { ...proxy, recordings };
}

test("a call passes byte for byte, and is recorded and priced without its credentials", async () => {
  const received = answerWith();
  const { url, stop, recordings } = await proxyWith();
  const headers = { authorization: `Bearer ${KEY}`, "x-own": "1" };
  expect(await text(await send(url, { path: `${CHAT}?key=${KEY}`, headers }))).toBe(REPLY);
  expect(received).toMatchObject([{ url: `${CHAT}?key=${KEY}`, body: Buffer.from(ASK) }]);
  expect(received[0].headers).toEqual({
    ...headers,
    host: new URL(provider.url).host,
    connection: "keep-alive",
    "content-length": String(ASK.length),
  });

  const { status, stdout, stderr } = await stop();
  const [file] = recordings();
  expect([status, stderr]).toEqual([
    0,
    `1 call cost $0.020 at list prices.\nRecorded in ${file}\n`,
  ]);
  expect(cli("view", file, "--cycle", "1").json()).toEqual(JSON.parse(ASK));
  expect(stdout + readFileSync(file, "utf8")).not.toContain(KEY);
});

test("statuses, headers, other paths and compressed bodies pass through", async () => {
  const { url, stop } = await proxyWith();
  for (const status of [204, 307, 401, 429, 529]) {
    const headers = { "retry-after": "3", location: "/elsewhere", "set-cookie": ["a=1", "b=2"] };
    const received = answerWith((response) => response.writeHead(status, headers).end("why"));
    const response = await send(url, { method: "GET", path: "/v1/models?a=%20", body: "" });
    expect(response).toMatchObject({ statusCode: status, headers });
    expect(await text(response)).toBe(status === 204 ? "" : "why");
    expect(received).toMatchObject([{ method: "GET", url: "/v1/models?a=%20" }]);
  }

  const received = answerWith((response) =>
    json(response).setHeader("content-encoding", "gzip").end(gzipSync(REPLY)),
  );
  const headers = { "content-encoding": "gzip", "accept-encoding": "zstd, gzip" };
  const response = await send(url, { body: gzipSync(ASK), headers });
  expect([await text(response), response.headers["content-encoding"]]).toEqual([REPLY, undefined]);
  expect(received).toMatchObject([
    { body: gzipSync(ASK), headers: { "content-encoding": "gzip", "accept-encoding": "gzip" } },
  ]);
  expect((await stop()).stderr).toContain("1 call cost $0.020");
});

test("a stream is relayed as it comes, and either side can break it off", async () => {
  const { url } = await proxyWith();
  const event = 'data: {"choices":[{"delta":{"content":"a"}}]}\n\n';
  async function open() {
    let upstream;
    answerWith((response) => {
      upstream = response.writeHead(200, { "content-type": "text/event-stream" });
      upstream.write(event);
    });
    const response = await send(url);
    expect(String((await once(response, "data"))[0])).toBe(event);
    return { response, upstream };
  }
  const cancelled = await open();
  cancelled.response.destroy();
  await once(cancelled.upstream, "close");
  const broken = await open();
  broken.upstream.destroy();
  await expect(text(broken.response)).rejects.toThrow("aborted");

  // Before there is any reply.
  const waiting = request(url + CHAT, { method: "POST" }).on("error", () => {});
  await new Promise((resolve) => {
    answerWith((response) => (response.on("close", resolve), waiting.destroy()));
    waiting.end(ASK);
  });

  answerWith((response) => response.destroy());
  const failed = await send(url, { path: `${CHAT}?key=${KEY}` });
  expect([failed.statusCode, JSON.parse(await text(failed)).error.message]).toEqual([
    502,
    `context-inspector proxy: ${provider.url} could not be reached: ECONNRESET`,
  ]);
});

test("what a web page could have sent is refused, and no request chooses its upstream", async () => {
  const received = answerWith();
  const { url } = await proxyWith("--upstream", `${provider.url}/team/v1`);
  for (const [status, options] of [
    [403, { headers: { origin: "null" } }],
    [403, { headers: { "sec-fetch-site": "cross-site" } }],
    [403, { headers: { host: "rebound.invalid" } }],
    [400, { path: `${provider.url}/other` }],
    [426, { method: "GET", body: "", headers: { connection: "Upgrade", upgrade: "websocket" } }],
  ])
    expect((await send(url, options)).statusCode).toBe(status);
  expect(received).toEqual([]);

  for (const path of [CHAT, "/models", "/../%2e%2e/x", `/${provider.url.slice(6)}/x`])
    await text(await send(url, { path }));
  expect(received.map(({ url }) => url)).toEqual([
    `/team${CHAT}`,
    "/team/v1/models",
    "/team/v1/x",
    `/team/v1/${provider.url.slice(6)}/x`,
  ]);
});

test("a policy edits what is sent, and one that removes fields fails closed", async () => {
  const received = answerWith();
  const policy = scratch({ "p.json": { tools: { each: { get: { select: ["$.id"] } } } } });
  const { url, stop } = await proxyWith("--policy", policy);
  const messages = [user("go"), call("a", "get"), result("a", `{"id":1,"ssn":"${words(900)}"}`)];
  await text(await send(url, { body: JSON.stringify({ model: "gpt-4o", messages }) }));
  expect(JSON.parse(received[0].body).messages[2].content).toBe('{"id":1}');

  const withheld = await send(url, { headers: { "content-encoding": "zstd" } });
  expect([withheld.statusCode, received.length]).toEqual([400, 1]);
  expect((await stop()).stderr).toMatch(/was not sent[^]*The policy saved an estimated \$0\.00\d/);
});

describe("a command", () => {
  const node = (script) => ["--", process.execPath, "-e", script];

  test("is pointed at the proxy, which goes on to the address that it had", async () => {
    const received = answerWith();
    const cwd = newFolder({ ".env": `OPENAI_BASE_URL=${provider.url}/gateway/v1` });
    const script = `fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body: ${JSON.stringify(ASK)} })
      .then((response) => response.text()).then((reply) => (console.log(reply), process.exit(7)))`;
    const { status, stdout, stderr } = await runProxy(["--record", cwd, ...node(script)], { cwd })
      .ended;
    expect([status, stdout]).toEqual([7, `${REPLY}\n`]);
    expect(stderr).toMatch(/^1 call cost .*\nRecorded in .*\n$/);
    expect(received).toMatchObject([{ url: `/gateway${CHAT}` }]);
  });

  test.skipIf(process.platform === "win32").each([
    ["SIGTERM", 143],
    ["SIGINT", 130],
  ])("is passed %s", async (signal, status) => {
    const waiting = node('console.log("ready"), setInterval(() => {}, 1000)');
    const { child, ended } = runProxy(["--upstream", provider.url, ...waiting]);
    await Promise.race([once(child.stdout, "data"), ended]);
    child.kill(signal);
    expect(await ended).toMatchObject({
      status,
      stderr: "The proxy recorded no reply from a model.\n",
    });
  });
});

test("bad input is named", async () => {
  const upstream = ["--upstream", provider.url];
  for (const [args, message] of [
    [["--upstream", KEY], "--upstream: expected an address that starts with http:// or https://\n"],
    [[...upstream, "--port", new URL(provider.url).port], /^--port: \d+ is in use\n$/],
    [[...upstream, "--", "no-such-agent"], "no-such-agent: no such command\n"],
  ]) {
    const { status, stderr } = await runProxy(args).ended;
    expect(status).toBe(2);
    expect(stderr).toMatch(message);
  }
});

test("a recording in the working folder is named from there", () => {
  const recordings = [resolve("runs", "a.jsonl"), resolve("..", "b.jsonl")];
  expect(describeTally({ calls: 0, saving: null, recordings }).slice(1)).toEqual([
    `Recorded in ${join("runs", "a.jsonl")}`,
    `Recorded in ${recordings[1]}`,
  ]);
});
