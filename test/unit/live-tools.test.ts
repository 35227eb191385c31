/** What the rules for tools promise of a live run. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { createContext } from "../../src";
import { call, result, say, user, words } from "../support/chat";
import { cli } from "../support/cli";
import { replayedRequests } from "../support/replayed";
import { scratch } from "../support/scratch";

const SECRET = "made-up-abcdef123456";
const policy = { tools: { bind: { key: { caller: true } } } };
const parameters = { type: "object", properties: { key: {} } };
const tools = [{ type: "function", function: { name: "get", parameters } }];

const newFile = () => join(dirname(scratch({ ".keep": "" })), "run.transcript.jsonl");
const start = (options) => createContext({ format: "openai", model: "gpt-4o", tools, ...options });

test("a secret reaches its MCP server, and neither the prompt nor the recording", async () => {
  const record = newFile();
  const server = {
    type: "mcp",
    server_label: "s",
    server_url: `https://mcp.invalid/${SECRET}`,
    authorization: SECRET,
  };
  const context = start({
    ...{ record, format: "responses", tools: [server], values: { key: SECRET } },
    policy: { ...policy, protect: [{ matching: SECRET }] },
    fields: { instructions: `Use ${SECRET}.` },
  });
  context.append(user("go"));
  expect(await context.request()).toMatchObject({ instructions: "Use [bound].", tools: [server] });
  expect(readFileSync(record, "utf8")).not.toContain(SECRET);
});

describe("a 64-bit id that a policy binds by value", () => {
  const textWith = (value) => `{"tools": {"bind": {"key": {"value": ${value}}}}}`;

  test("is refused by a live agent, which would send other digits", () => {
    const file = scratch({ "p.json": textWith("[1, 1234567890123456789]") });
    expect(() => start({ policy: file })).toThrow(
      /p\.json:1:\d+: tools\.bind\.key\.value\[1\]: a policy cannot hold so large a number/,
    );
    const inCode = { tools: { bind: { key: { value: 1234567890123456789n } } } };
    expect(() => start({ policy: inCode })).toThrow("cannot hold so large a number");
  });

  test("does not keep a recording from opening", async () => {
    const record = newFile();
    const context = start({ record, policy: JSON.parse(textWith(7777)) });
    context.append(user("go"));
    const sent = JSON.stringify(await context.request());
    const stored = readFileSync(record, "utf8").replace(":7777}", ":1234567890123456800}");
    expect(stored).toContain("1234567890123456800");
    expect(replayedRequests(scratch({ "run.jsonl": stored }))).toEqual([sent]);
  });
});

test("a recording opens whatever setting of its policy has a very large number", async () => {
  const record = newFile();
  const context = start({ record, policy: { expect: { maxCost: 1e20 } } });
  context.append(user("go"));
  const sent = JSON.stringify(await context.request());
  expect(replayedRequests(record)).toEqual([sent]);
});

test("a secret is removed from what a summariser writes or throws", async () => {
  const record = newFile();
  const answers = [() => Promise.reject(new Error(`bad key ${SECRET}`)), () => `It is ${SECRET}.`];
  const context = start({
    ...{ record, values: { key: SECRET }, policy: { ...policy, extends: "summary" } },
    summarise: async () => answers.shift()(),
  });
  const seen = [];
  for (const text of ["one", "two", "three", "four"]) {
    context.append(user(`${text} ${words(50)}`));
    seen.push(await context.request(), context.lastCall);
    context.append(say("ok"));
  }
  expect(JSON.stringify(seen)).toMatch(/bad key \[bound\].*It is \[bound\]/);
  expect(JSON.stringify(seen) + readFileSync(record, "utf8")).not.toContain(SECRET);
});

test("a run that resumes during a call takes its result only once it has the call's secret", async () => {
  const record = newFile();
  start({ record, policy }).append([user("go"), call("a", "get")]);
  const resumed = start({ record, policy });
  const echo = result("a", `ok ${SECRET}`);
  expect(() => resumed.append(echo)).toThrow("resumed during a call with the secret key");
  resumed.prepareCall({ name: "get", arguments: {} }, { key: SECRET });
  resumed.append(echo);
  expect((await resumed.request()).messages[2].content).toBe("ok [bound]");
  start({ record, policy }).append(say("Done."));
});

test("no command prints a secret that the policy binds", { timeout: 60_000 }, () => {
  const turn = (at) => [
    { ...call(`c${at}`, "get", JSON.stringify({ key: SECRET })), reasoning_content: SECRET },
    result(`c${at}`, JSON.stringify({ [SECRET]: SECRET, text: words(300) })),
  ];
  const messages = [user(`Use ${SECRET}.`), ...[1, 2, 3, 4, 5].flatMap(turn), say(SECRET)];
  const described = [
    { type: "function", function: { name: "get", description: SECRET, parameters } },
  ];
  const log = scratch({
    "log.json": { model: "gpt-4o", user: SECRET, tools: described, messages },
  });
  const file = scratch({ "p.json": { ...policy, window: 1200, strategy: "summary" } });
  for (const command of [["view"], ["tools", "--json"], ["check", "--json", "--show-text"]]) {
    const { stdout, stderr } = cli(...command, log, "--policy", file);
    expect(stdout).toContain(command[0] === "check" ? "findings" : "[bound]");
    expect(stdout + stderr).not.toContain(SECRET);
  }
});

describe("a whole MCP result", () => {
  const data = { items: [{ id: 1, noise: "x" }] };
  const text = (text) => ({ type: "text", text });
  const both = { content: [text(JSON.stringify(data))], structuredContent: data };

  async function sent(output, select) {
    const record = newFile();
    const context = start({ record, policy: { tools: select && { each: { get: { select } } } } });
    context.append([user("go"), call("a", "get"), result("a", JSON.stringify(output))]);
    const request = await context.request();
    expect(replayedRequests(record)).toEqual([JSON.stringify(request)]);
    return { messages: request.messages.slice(2), notices: context.lastCall.notices };
  }

  test.each([
    [both, undefined, JSON.stringify(data)],
    [both, ["$.items[*].id"], '{"items":[{"id":1}]}'],
    [{ content: [], structuredContent: data }, ["$..id"], '{"items":[{"id":1}]}'],
    [{ content: [text("3")], structuredContent: { result: 3 }, isError: false }, undefined, "3"],
    [both, ["$.structuredContent..id"], '{"structuredContent":{"items":[{"id":1}]}}'],
    [
      { content: [text("a")], page: 2 },
      undefined,
      '{"content":[{"type":"text","text":"a"}],"page":2}',
    ],
  ])("%j under %j is sent once, unwrapped", async (output, select, content) => {
    expect(await sent(output, select)).toMatchObject({ messages: [{ content }], notices: [] });
  });

  test("has its image sent as an image", async () => {
    const { messages } = await sent({
      content: [{ type: "image", mimeType: "image/png", data: "AAAA" }],
    });
    expect(messages[1].content).toEqual([
      { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
    ]);
  });

  test("that select cannot read is reported", async () => {
    expect(
      await sent({ content: [text("No such order.")], isError: true }, ["$.id"]),
    ).toMatchObject({
      messages: [{ content: "No such order." }],
      notices: [expect.stringContaining("A result of get was sent whole")],
    });
  });
});
