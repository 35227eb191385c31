/** A request is patched: it differs from the caller's only where a rule acted. */
import { describe, expect, test } from "vitest";
import { applyPolicy } from "../../src";
import { counterFor } from "../../src/node/tokenizer";
import { withoutMarks } from "../../src/transcript/marks";
import { words } from "../support/chat";
import { answer, text, use } from "../support/claude-code";
import { LONG, REQUESTS } from "../support/request-samples";
import { LISTS, prolonged, viewed } from "../support/requests";
import { typeFaultsIn } from "../support/sdk-types";
import { faultsIn } from "../support/valid-request";

const FORMATS = Object.keys(REQUESTS);
const TRIMS = { trim: { afterCycles: 1, placeholder: "gone" } };
const rolling = (tokens) => ({ extends: "recent", rolling: { high: tokens, low: tokens } });
const WINDOWS = Array.from({ length: 40 }, (_, at) => 101 + at * 40);

const trimmed = (format, policy = {}) =>
  viewed(format, prolonged(format, REQUESTS[format]), {
    ...TRIMS,
    cache: { breakpoints: "none" },
    ...policy,
  });

describe.each(FORMATS)("%s", (format) => {
  const request = REQUESTS[format];

  test.each(["full", "recorded", "recent", "cache-aware"])(
    "comes back to the letter under %s",
    (preset) => {
      expect(JSON.stringify(viewed(format, request, { extends: preset, trim: false }))).toBe(
        JSON.stringify(request),
      );
    },
  );

  test("is edited by applyPolicy just as by view, in its calls as in its results", async () => {
    const given = prolonged(format, { ...request, previous_response_id: undefined });
    const policy = {
      trim: { ...TRIMS.trim, arguments: true },
      tools: { bind: { to: { value: 1 } } },
      cache: { breakpoints: "none" },
    };
    const sent = await applyPolicy(given, { format, policy, model: "gemini-2.5-pro" });
    expect(sent[LISTS[format]]).toEqual(viewed(format, given, policy, counterFor)[LISTS[format]]);
  });

  test("keeps what we do not know, when trimmed", () => {
    const list = LISTS[format];
    const given = prolonged(format, { ...request, novel: 1 });
    given[list] = given[list].map((item) => ({ novel: 2, ...item }));
    const written = viewed(format, given, TRIMS);
    expect(JSON.stringify(written)).toContain('"gone"');
    expect(Object.keys(written)).toEqual(Object.keys(given));
    expect(written[list].map(Object.keys).map(([first]) => first)).toEqual(
      given[list].map(() => "novel"),
    );
  });

  test("is repaired for any other provider", () => {
    for (const other of FORMATS.filter((each) => each !== format))
      expect(faultsIn(other, viewed(other, request, { extends: "full" })), other).toEqual([]);
  });

  test("goes out well formed", () => {
    const halved = JSON.parse(JSON.stringify(request).replaceAll("long", "\\ud83d"));
    expect(viewed(format, halved, { extends: "full" })).toEqual(
      JSON.parse(JSON.stringify(request).replaceAll("long", "\ufffd")),
    );
  });

  test("never parts a call from what answers it, however much rolls off", () => {
    const given = prolonged(format, request);
    const ids = /"(?:tool_use_id|tool_call_id|call_id|toolCallId|approvalId|id)":"(\w+)"/g;
    const countsIn = (value) => {
      const counts = {};
      for (const [, id] of JSON.stringify(value).matchAll(ids)) counts[id] = (counts[id] ?? 0) + 1;
      return counts;
    };
    const lengths = new Set();
    for (const tokens of WINDOWS) {
      const written = viewed(format, given, rolling(tokens));
      expect(countsIn(given)).toMatchObject(countsIn(written));
      lengths.add(written[LISTS[format]].length);
    }
    expect(lengths.size).toBeGreaterThan(1);
  });
});

test("every edited request meets the types that its SDK declares", () => {
  const policies = [
    TRIMS,
    { trim: { ...TRIMS.trim, arguments: true } },
    { maxResultTokens: 20, trim: false },
    { extends: "summary" },
    { tools: { bind: { key: { value: "k" } } } },
    rolling(300),
  ];
  const cases = FORMATS.flatMap((format) =>
    policies.map((policy) => ({
      format,
      written: viewed(format, prolonged(format, REQUESTS[format]), policy),
    })),
  );
  const wrong = { type: "shell_call_output", call_id: "a", output: "gone" };
  expect(typeFaultsIn([...cases, { format: "responses", written: { input: [wrong] } }])).toEqual([
    `(${JSON.stringify(wrong)}) satisfies ResponseInputItem;`,
  ]);
}, 120_000);

describe("a trimmed result keeps its form", () => {
  test("as text or as blocks", () => {
    const [, , , , , blocks, plain] = trimmed("openai").messages;
    expect([blocks.content, plain.content]).toEqual([[text("gone")], "gone"]);
    expect(trimmed("anthropic").messages[3].content).toEqual([
      answer("a", "gone"),
      answer("b", [text("gone")]),
      text("and"),
    ]);
  });

  test("in each kind of Responses output, or else stays whole", () => {
    const { input } = REQUESTS.responses;
    const written = trimmed("responses", { trim: { ...TRIMS.trim, arguments: true } }).input;
    const changed = written.filter(
      (item, at) => input[at] && JSON.stringify(item) !== JSON.stringify(input[at]),
    );
    expect(changed.map((item) => item.output ?? item.arguments)).toEqual([
      "gone",
      [{ stdout: "gone", stderr: "", outcome: { type: "exit", exit_code: 1 } }],
      "gone",
      "{}",
      [{ type: "input_text", text: "gone" }],
    ]);
  });

  test("with Gemini's own fields, and without its picture", () => {
    const response = { output: "gone" };
    expect(trimmed("gemini").contents[2].parts).toEqual([
      { functionResponse: { id: "b", name: "look", response } },
      { functionResponse: { id: "a", name: "look", response, willContinue: false } },
    ]);
  });

  test("and a reference to a deferred tool is neither trimmed nor capped", () => {
    expect(trimmed("anthropic", { maxResultTokens: 20 }).messages[8]).toEqual(
      REQUESTS.anthropic.messages[8],
    );
  });
});

test("hiding a tool leaves the rest of its group, and the provider's own tools", () => {
  const given = structuredClone(REQUESTS.gemini);
  given.tools[0].functionDeclarations.push({ name: "wipe" });
  const hiding = (name) => ({ tools: { each: { [name]: { hide: true } } } });
  expect(viewed("gemini", given, hiding("wipe"))).toEqual(REQUESTS.gemini);
  expect(viewed("gemini", REQUESTS.gemini, hiding("look")).tools).toEqual([
    { googleSearch: {} },
    { urlContext: {} },
  ]);
});

test("a request that ends in a paused turn is the view of its last cycle", () => {
  const request = { ...REQUESTS.anthropic, messages: REQUESTS.anthropic.messages.slice(0, 7) };
  expect(viewed("anthropic", request, { extends: "recorded" })).toEqual(request);
});

test("only an opening that rolling has made necessary is added", () => {
  const messages = [
    { role: "assistant", content: "Hello." },
    { role: "assistant", content: words(200) },
    { role: "assistant", content: "Anyone?" },
    { role: "user", content: "Yes." },
  ];
  const { messages: written } = viewed("openai", { model: "gpt-4o", messages }, rolling(150));
  expect(written.map(({ content }) => content)).toEqual(["Begin.", "Anyone?", "Yes."]);
});

describe("cache marks", () => {
  const mark = (block, ttl?) => ({ ...block, cache_control: { type: "ephemeral", ttl } });
  const loop = (marked, ttl?) => ({
    model: "claude-sonnet-4-5",
    max_tokens: 9,
    system: [mark(text("rules"), "1h")],
    messages: [
      { role: "user", content: "go" },
      ...["a", "b", "c", "d", "e", "f"].flatMap((id) => [
        { role: "assistant", content: [use(id)] },
        {
          role: "user",
          content: [marked.includes(id) ? mark(answer(id, LONG), ttl) : answer(id, LONG)],
        },
      ]),
    ],
  });
  const marksIn = ({ system, messages }) =>
    [...system, ...messages.flatMap(({ content }) => content)]
      .filter(({ cache_control }) => cache_control)
      .map(({ id, tool_use_id, text, cache_control: { ttl = "5m" } }) =>
        [text ?? (id ? `call ${id}` : tool_use_id), ttl].join(" "),
      );
  const under = (request) => viewed("anthropic", request, { trim: { afterCycles: 4 } });

  test("the policy's join the caller's, with the caller's lifetime", () => {
    expect(marksIn(under(loop([])))).toEqual(["rules 1h", "b 1h", "call c 1h", "f 1h"]);
    expect(marksIn(under(loop(["f"])))).toEqual(["rules 1h", "b 5m", "call c 5m", "f 5m"]);
  });

  test("there are never more than four, and the caller's last stays", () => {
    expect(marksIn(under(loop(["d", "e", "f"], "1h")))).toEqual([
      "rules 1h",
      "b 1h",
      "call c 1h",
      "f 1h",
    ]);
    const automatic = { ...loop(["e"]), cache_control: { type: "ephemeral" } };
    expect(under(automatic).cache_control).toEqual(automatic.cache_control);
    expect(marksIn(under(automatic))).toEqual(["rules 1h", "call c 5m", "e 5m"]);
  });

  test("those before the first edit stay", () => {
    const request = loop(["f"]);
    request.system = ["one", "two", "three"].map((each) => mark(text(each)));
    expect(marksIn(under(request))).toEqual(["one 5m", "two 5m", "three 5m", "f 5m"]);
  });

  test("those in the AI SDK's instructions count, and stay as they are", () => {
    const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
    const instructions = ["a", "b", "c"].map((content) => ({
      role: "system",
      content,
      providerOptions,
    }));
    const written = viewed(
      "ai-sdk",
      prolonged("ai-sdk", { ...REQUESTS["ai-sdk"], instructions }),
      TRIMS,
    );
    expect(written.instructions).toEqual(instructions);
    expect(JSON.stringify(written).match(/cacheControl/g)).toHaveLength(4);
  });

  test.each(FORMATS)("turn none of %s's untouched text into blocks", (format) => {
    const given = prolonged(format, REQUESTS[format]);
    const written = withoutMarks(viewed(format, given, TRIMS)[LISTS[format]]);
    const texts = (items) =>
      items.filter(({ role }) => role === "user").map(({ content }) => typeof content);
    expect(texts(written)).toEqual(texts(given[LISTS[format]]));
  });
});
