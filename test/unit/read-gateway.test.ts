import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readFromText } from "../../src/readers/document";
import { joinText } from "../../src/transcript/parts";
import { call, result, say, system, toolCall, user } from "../support/chat";
import { answer, jsonl, text, thinking, use } from "../support/claude-code";
import { exchange, item, LINES } from "../support/logs";
import { inputKinds, inputTokens, lastView, viewsAsRecorded } from "../support/read";

function runsIn(lines) {
  const runs = [];
  readFromText(jsonl(lines), "log", { onRun: (run) => runs.push(run) });
  return runs;
}
const viewsIn = (lines) => runsIn(lines).map((run) => viewsAsRecorded(run));
const [go, one, on, two, end] = [user("go"), say("one"), user("on"), say("two"), user("end")];
const [first, second] = [exchange([go], one), exchange([go, one, on], two)];

test("requests that extend each other are one run, whatever comes between, and results may be rewritten", () => {
  expect(viewsIn(LINES.gateway)).toEqual([
    ["rules go", "rules go {} found", "rules go {} cleared done more"],
    ["elsewhere"],
  ]);
  const [run] = runsIn(LINES.gateway);
  expect(inputTokens(run)).toEqual([20, 40, 60]);
  expect(lastView(run)).toContain("found");
});

test.each([
  ["under `body`", (body) => ({ body })],
  ["as JSON text", JSON.stringify],
  ["as JSON text under `body`", (body) => ({ body: JSON.stringify(body) })],
])("bodies may be %s", (_, wrap) => {
  const lines = [first, second].map(({ request, response }) => ({
    request: wrap(request),
    response: wrap(response),
  }));
  expect(viewsIn(lines)).toEqual([["go", "go one on"]]);
});

test("without responses, each reply is taken from the next request", () => {
  const [run] = runsIn(
    [first, second].map(({ request }) => ({ url: "/v1/chat/completions", body: request })),
  );
  expect(run.cycles.map(({ reply }) => joinText(reply.parts))).toEqual(["one", ""]);
});

describe("requests that have nothing to do with each other stay apart", () => {
  const shots = [user("example"), say("answer")];
  test.each([
    ["the same question", [first, exchange([go], two)]],
    ["the same examples", [exchange([...shots, go], one), exchange([...shots, on], two)]],
    ["the same short reply", [first, exchange([on, one, end], two)]],
    [
      "the same call",
      [exchange([go], call("a")), exchange([on, call("b"), result("b", "found")], two)],
    ],
    ["a file of requests", [first, second].map(({ request }) => ({ source: "s", request }))],
    [
      "a batch",
      [first, second].map(({ request }) => ({
        custom_id: "c",
        url: "/",
        body: request,
        ...request,
      })),
    ],
    ["a file for fine-tuning", [{ messages: [go, one] }, { messages: [go, one, on, two] }]],
  ])("%s", (_, lines) => expect(runsIn(lines)).toHaveLength(2));
});

test("conversations that start alike are told apart by their calls and results", () => {
  const ids = ["a", "b"];
  const lines = [
    ...ids.map((id) => exchange([go], call(id))),
    ...ids.map((id) => exchange([go, call(id), result(id, `r${id}`)], one)),
  ];
  expect(viewsIn(lines)).toEqual([
    ["go", "go {} ra"],
    ["go", "go {} rb"],
  ]);
});

test("a call that failed is no cycle, and one that is made again abandons its first reply", () => {
  const failed = { request: second.request, response: { status_code: 429, body: "Slow down" } };
  const [run, ...others] = runsIn([
    first,
    failed,
    exchange([go, one, on], say("bad")),
    second,
    exchange([go, one, on, two, end], one),
  ]);
  expect(viewsAsRecorded(run)).toEqual(["go", "go one on", "go one on", "go one on two end"]);
  expect([others, [...run.skipped]]).toEqual([[], [["failed call", 1]]]);
});

test("a response of an unknown form is noted, and a log with no request that can be read says why", () => {
  const [run] = runsIn([{ ...first, response: { answer: "one" } }, second]);
  expect([viewsAsRecorded(run), [...run.skipped]]).toEqual([
    ["go", "go one on"],
    [["response of an unknown form", 1]],
  ]);
  const bad = exchange([{ role: "robot" }], one);
  expect(() => runsIn([bad, bad])).toThrow(
    'log:1: request.messages[0]: this message has the role "robot"',
  );
});

test("the system prompt and the tools may change", () => {
  const tools = (...names) => ({
    tools: names.map((name) => ({ type: "function", function: { name } })),
  });
  const [run] = runsIn([
    exchange([system("older"), go], one, tools("a")),
    exchange([system("newer"), go, one, on], two, tools("a", "b")),
  ]);
  expect(viewsAsRecorded(run)).toEqual(["older go", "newer go one on"]);
  expect(run.cycles.map(({ tools }) => tools.length)).toEqual([1, 2]);
});

describe("a client's compaction", () => {
  test("is known by the messages that it kept", () => {
    const [run] = runsIn([first, second, exchange([user("summary"), on, two, end], one)]);
    expect(viewsAsRecorded(run).at(-1)).toBe("summary on two end");
    expect(lastView(run)).toEqual(["go", "one", "on", "two", "end"]);
  });

  test("or by the summary that it asked for", () => {
    const summary = "The person said go, and the answer to that was one.";
    const lines = [
      first,
      exchange([go, one, user("summarise")], say(`Notes\n${summary}`)),
      exchange([user(`Earlier:\n${summary}`), end], two),
    ];
    expect(viewsIn(lines)).toEqual([["go", "go one summarise", "Earlier: end"]]);
  });
});

test("whatever a client does to its history, each call's view is its request", () => {
  const edit = fc.record({
    kind: fc.constantFrom("call", "ask", "mask", "drop", "undo", "reword"),
    at: fc.nat(),
    who: fc.nat(1),
  });
  fc.assert(
    fc.property(fc.array(edit, { minLength: 2, maxLength: 25 }), (edits) => {
      const histories = [[[user("left")]], [[user("right")]]];
      const lines = edits.map(({ kind, at, who }, step) => {
        // A history is a list of groups, each of which stays or goes whole.
        const groups = histories[who];
        const index = at % groups.length;
        if (kind === "drop") groups.splice(0, index, [user(`summary${step}`)]);
        if (kind === "undo") groups.length = index + 1;
        if (kind === "mask" || kind === "reword")
          groups[index] = groups[index].map((message) =>
            message.role === (kind === "mask" ? "tool" : "user")
              ? { ...message, content: `edit${step}` }
              : message,
          );
        const prompt = groups.flat();
        const reply = kind === "ask" ? say(`say${step}`) : call(`c${step}`, "look", `${step}`);
        groups.push([reply, kind === "ask" ? user(`ask${step}`) : result(`c${step}`, `r${step}`)]);
        return exchange(prompt, reply);
      });
      const sent = lines.map(({ request }) =>
        request.messages
          .map(({ content, tool_calls }) => content ?? tool_calls[0].function.arguments)
          .join(" "),
      );
      expect(viewsIn(lines).flat().sort()).toEqual(sent.sort());
    }),
    { seed: 7, numRuns: 300 },
  );
});

describe("Anthropic", () => {
  const marked = (block) => ({ ...block, cache_control: { type: "ephemeral" } });
  const line = (messages, content) => ({
    request: { model: "claude-sonnet-4-5", system: "rules", messages },
    response: { type: "message", role: "assistant", content, usage: { input_tokens: 9 } },
  });

  test("cache marks move, and a reminder is not what a person typed", () => {
    const opening = [
      text("<system-reminder>Hurry."),
      text("go"),
      { type: "document", source: { data: "x" } },
    ];
    const [run, ...others] = runsIn([
      line([user(opening.map(marked))], [thinking("hm"), use("a")]),
      line(
        [user(opening), say([thinking("hm"), use("a")]), user([marked(answer("a", "found"))])],
        [text("done")],
      ),
    ]);
    expect([others, run.messages.length, inputKinds(run)]).toEqual([[], 6, ["reminder", "typed"]]);
  });

  test("a count of tokens is no call", () => {
    const { request } = line([go], []);
    const [run] = runsIn([
      { url: "/v1/messages/count_tokens", request, response: {} },
      line([go], [text("one")]),
    ]);
    expect([inputTokens(run), [...run.skipped]]).toEqual([[9], [["other request", 1]]]);
  });
});

test("Gemini's model is in the address, and a call may gain an id in later requests", () => {
  const content = (role, part) => ({ role, parts: [part] });
  const called = (id?) => content("model", { functionCall: { id, name: "ls", args: {} } });
  const line = (contents, reply) => ({
    request: { url: "/v1beta/models/gemini-2.5-pro:generateContent", body: { contents } },
    response: { candidates: [{ content: reply }] },
  });
  const asked = content("user", { text: "go" });
  const answered = content("user", {
    functionResponse: { id: "a", name: "ls", response: { output: "found" } },
  });
  const [run] = runsIn([
    line([asked], called()),
    line([asked, called("a"), answered], content("model", { text: "done" })),
  ]);
  expect([viewsAsRecorded(run), run.cycles[1].model]).toEqual([
    ["go", "go {} found"],
    "gemini-2.5-pro",
  ]);
});

describe("stored responses", () => {
  const line = (id, fields, input, ...output) => ({
    request: { model: "gpt-5", instructions: "rules", input, ...fields },
    response: { id, output },
  });
  const after = (previous_response_id) => ({ previous_response_id });

  test("each call follows the one that it names", () => {
    const lines = [
      line("r1", {}, "go", item.call("a")),
      line("r2", after("r1"), [item.output("a", "found")], item.say("one")),
      line("r3", after("r2"), "wrong", item.say("oops")),
      line("r4", after("r2"), "right", item.say("two")),
      line("r5", after("r3"), "back", item.say("three")),
    ];
    expect(viewsIn(lines)[0].slice(2)).toEqual([
      "rules go {} found one wrong",
      "rules go {} found one right",
      "rules go {} found one wrong oops back",
    ]);
  });

  test("or the last of its conversation", () => {
    const lines = ["go", "on"].map((input) =>
      line(input, { conversation: "c" }, input, item.say("one")),
    );
    expect([viewsIn(lines), runsIn(lines)[0].problems]).toEqual([
      [["rules go", "rules go one on"]],
      [],
    ]);
  });

  test("tools may be an item of the input, and the class of service is the response's", () => {
    const tools = {
      type: "additional_tools",
      role: "developer",
      tools: [{ type: "function", name: "shell" }],
    };
    const { request } = line("r1", {}, [tools, item.user("go")]);
    const response = { output: [], service_tier: "priority", usage: { input_tokens: 9 } };
    expect(runsIn([first, { request, response }])[1].cycles).toMatchObject([
      { tools: [{ name: "shell" }], usage: { tier: "priority" } },
    ]);
  });

  test("one that the log lacks is reported", () => {
    const [, run] = runsIn([first, line("r2", after("r1"), "on", item.say("two"))]);
    expect(run.problems).toMatchObject([
      { place: { line: 2 }, message: expect.stringContaining("r1") },
    ]);
  });
});

describe("a response that is logged as its stream", () => {
  const chunk = (delta) => ({ choices: [{ index: 0, delta }] });
  const piece = (index, delta) => ({ type: "content_block_delta", index, delta });
  const candidate = (part) => ({ candidates: [{ content: { parts: [part] } }] });
  const STREAMS = [
    [
      "OpenAI Chat",
      { messages: [go] },
      [
        ...["o", "ne"].map((content) => chunk({ content })),
        chunk({ tool_calls: [{ index: 0, ...toolCall("a", "look", '{"q"') }] }),
        chunk({ tool_calls: [{ index: 0, function: { arguments: ":1}" } }] }),
        { choices: [], usage: { prompt_tokens: 9, completion_tokens: 4 } },
      ],
    ],
    [
      "Anthropic",
      { messages: [go] },
      [
        {
          type: "message_start",
          message: { role: "assistant", usage: { input_tokens: 9, output_tokens: 1 } },
        },
        { type: "content_block_start", index: 0, content_block: text("") },
        ...["o", "ne"].map((text) => piece(0, { text })),
        { type: "content_block_start", index: 1, content_block: use("a") },
        ...['{"q"', ":1}"].map((partial_json) => piece(1, { partial_json })),
        { type: "message_delta", usage: { input_tokens: null, output_tokens: 4 } },
      ],
    ],
    [
      "Responses",
      { model: "gpt-5", input: "go" },
      [
        ...[item.say("one"), { ...item.call("a"), arguments: '{"q":1}' }].map((item) => ({
          type: "response.output_item.done",
          item,
        })),
        {
          type: "response.completed",
          response: { output: [], usage: { input_tokens: 9, output_tokens: 4 } },
        },
      ],
    ],
    [
      "Gemini",
      { contents: [{ parts: [{ text: "go" }] }] },
      [
        ...["o", "ne"].map((text) => candidate({ text })),
        {
          ...candidate({ functionCall: { name: "look", args: { q: 1 } } }),
          usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 4 },
        },
      ],
    ],
  ] as const;

  test.each(STREAMS)("is put together for %s", (_, request, events) => {
    const sse = `${events.map((event) => `event: e\r\ndata: ${JSON.stringify(event)}\r\n\r\n`).join("")}data: [DONE]`;
    const runs = runsIn(
      [events, sse, { body_raw: sse }].map((response) => ({ request, response })),
    );
    expect(
      runs.map(({ cycles: [{ reply, usage }] }) => [
        joinText(reply.parts),
        usage.inputTokens,
        usage.outputTokens,
      ]),
    ).toEqual(Array(3).fill(['one\n{"q":1}', 9, 4]));
  });
});
