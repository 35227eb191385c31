import { describe, expect, test } from "vitest";
import { pinpoint, readTranscript } from "../../src/node/read-transcript";
import { joinText } from "../../src/transcript/parts";
import { resultOf } from "../../src/transcript/transcript";
import { call, read, result, say, system, user } from "../support/chat";
import { answer, jsonl, text, use } from "../support/claude-code";
import { scratch } from "../support/scratch";

const chat = [system("rules"), user("naïve task"), call("a"), result("a", "page"), say("done")];
const outline = ({ messages }) => messages.map(({ role, parts }) => `${role} ${joinText(parts)}`);

describe("OpenAI Chat", () => {
  test.each([[chat], [{ messages: chat }], [{ traj: chat }], [{ history: chat }]])(
    "is found in each wrapper",
    (document) => {
      expect(read(document)).toMatchObject({
        format: "openai-chat",
        cycles: [{ number: 1 }, { number: 2 }],
        agents: [{ name: "main" }],
      });
    },
  );

  test("input after the last reply makes a pending cycle", () => {
    expect(read(chat.slice(0, 4)).cycles.map(({ reply }) => reply?.index)).toEqual([2, undefined]);
  });

  test("a stored completion's reply and usage belong to its last cycle", () => {
    const response = {
      model: "gpt-4o",
      choices: [{ message: say("done") }],
      usage: { prompt_tokens: 50, prompt_tokens_details: { cached_tokens: 20 } },
    };
    for (const document of [
      { messages: chat.slice(0, 4), ...response },
      { messages: chat.slice(0, 4), response },
    ]) {
      expect(read(document).cycles).toMatchObject([
        { model: "gpt-4o", usage: undefined },
        { usage: { inputTokens: 50, cacheReadTokens: 20 } },
      ]);
    }
  });

  test("a result pairs with the nearest earlier unanswered call of its id", () => {
    const { messages } = read([
      user("go"),
      call("a", "first"),
      call("a", "second"),
      result("a", "x"),
      result("a", "y"),
    ]);
    expect(messages.slice(3).map((message) => resultOf(message).tool)).toEqual(["second", "first"]);
  });

  test("distinct names are agents, and a single name is main", () => {
    expect(read([user("go"), say("a", "b"), say("a", "a")]).agents.map(({ name }) => name)).toEqual(
      ["b", "a"],
    );
    expect(read([system("rules", "solo"), say("a", "solo")])).toMatchObject({
      agents: [{ name: "main" }],
      messages: [{ audience: ["main"] }, { author: "main" }],
    });
  });

  test("mini-swe-agent's user messages are results, except its task", () => {
    const reply = {
      ...say("ls"),
      extra: { response: { model: "m", usage: { prompt_tokens: 7 } } },
    };
    const { messages, cycles } = read({
      trajectory_format: "mini-swe-agent-1",
      messages: [user("task"), reply, user("diff --git")],
    });
    expect(messages.map(({ typed }) => typed)).toEqual([true, false, false]);
    expect(messages[2].answers).toBe(messages[1]);
    expect(messages[1].raw).toEqual({ role: "assistant", content: "ls" });
    expect(cycles[0]).toMatchObject({ model: "m", usage: { inputTokens: 7 } });
  });

  test("SWE-agent's results name their calls in a list", () => {
    const { messages } = read({
      history: [
        { ...user("task"), message_type: "observation" },
        call("a"),
        { role: "tool", content: "x", tool_call_ids: ["a"] },
      ],
    });
    expect(messages[0].typed).toBe(true);
    expect(messages[2].answers).toBe(messages[1]);
  });
});

describe("Anthropic Messages", () => {
  test("results and typed text that share a message are told apart", () => {
    const transcript = read({
      system: "rules",
      messages: [
        user("go"),
        say([use("a"), use("b")]),
        user([answer("a", "x"), answer("b", [text("y")]), text("stop")]),
      ],
    });
    expect(transcript.format).toBe("anthropic-messages");
    expect(outline(transcript).slice(3)).toEqual(["tool x", "tool y", "user stop"]);
    expect(transcript.messages.filter(({ typed }) => typed)).toHaveLength(2);
  });

  test("Cline's input count already includes the cache", () => {
    const reply = {
      ...say([text("hi")]),
      modelInfo: { id: "m" },
      metrics: { inputTokens: 100, cacheReadTokens: 90 },
    };
    expect(
      read({ sessionId: "s", system_prompt: "rules", messages: [user([text("go")]), reply] })
        .cycles,
    ).toMatchObject([{ model: "m", usage: { inputTokens: 100, cacheReadTokens: 90 } }]);
  });
});

describe("a file", () => {
  const pretty = JSON.stringify(chat, null, 2);

  test.each([
    ["on one line", JSON.stringify(chat)],
    ["with a byte-order mark and CRLF", `\uFEFF${pretty.replaceAll("\n", "\r\n")}`],
    [
      "with one message on each line of a list",
      `[\n${chat.map((message) => JSON.stringify(message)).join(",\n")}\n]`,
    ],
    ["with roles in capitals", pretty.replace(/"(user|assistant)"/g, (role) => role.toUpperCase())],
    ["as JSON Lines with blank lines", `\uFEFF\n${jsonl(chat).replaceAll("\n", "\r\n\r\n")}`],
  ])("%s reads the same", (_, content) => {
    expect(outline(readTranscript(scratch({ "log.txt": content })))).toEqual(outline(read(chat)));
  });

  test("keeps a line that is longer than a chunk whole", () => {
    const long = "é".repeat(1_500_000);
    expect(
      joinText(
        readTranscript(scratch({ "log.jsonl": jsonl([user(long), say("ok")]) })).messages[0].parts,
      ),
    ).toBe(long);
  });

  test("knows the line of each message", () => {
    const { messages } = readTranscript(scratch({ "log.json": pretty }));
    expect(pinpoint(messages[1].place)).toMatchObject({ line: 6, column: 3 });
  });

  test.each([
    [
      '{\n "messages": [\n  {"role": "user" "content": 1}]}',
      /log\.json:3:19: invalid JSON: expected a comma/,
    ],
    [
      '{"messages": [{"role": "user", "content": "cut',
      /log\.json:1:43: invalid JSON: a string is never closed/,
    ],
    ['{"name": "x"}', /log\.json:1:1: unknown format: .*keys "name"/],
    ['{"a": 1}\n{"a": 2}\n', /log\.json:1: unknown format/],
    [
      '[{"role": "user", "content": "a"},\n{"role": "robot"}]',
      /log\.json:2:1: \[1\]: this message has the role "robot"/,
    ],
    [
      '[{"role": "user", "content": "a"},\n7]',
      /log\.json:2:1: \[1\]: expected a message to be an object/,
    ],
    ["// Mine.\n{\n}", /log\.json:1:1: invalid JSON: comments are not allowed/],
    ['[{"role": "user"},\n]', /log\.json:2:1: invalid JSON: the comma before this bracket/],
    ["```json\n[]\n```", /log\.json:1:1: invalid JSON: the Markdown fence/],
    ['{"cost": NaN}', /log\.json:1:10: invalid JSON: NaN and Infinity/],
    ["[{'role': 'user'}]", /log\.json:1:3: invalid JSON: this is how Python prints/],
    ['{"role": "user"}\r{"role": "user"}', /bare carriage return/],
    [" \n", /log\.json:1: the file is empty/],
    [Buffer.from("\uFEFF[]", "utf16le"), /log\.json: this is not UTF-8/],
  ])("%j is refused with its place and cause", (content, message) => {
    expect(() => readTranscript(scratch({ "log.json": content }))).toThrow(message);
  });
});
