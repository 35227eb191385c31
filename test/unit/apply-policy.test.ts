import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPolicy, ContextOverflowError, createContext } from "../../src";
import { SEEDED } from "../support/arbitraries";
import { call, result, say, system, toolLoop, user, words } from "../support/chat";
import { replayedRequests } from "../support/replayed";
import { APIS, newFolder, startRelay } from "../support/whole-requests";

const POLICIES = [
  "cache-aware",
  { extends: "cache-aware", window: 6000 },
  { trim: { afterCycles: 2, batch: 3, arguments: true }, window: 3000 },
  { extends: "recent", window: 4000 },
  { strategy: "summary", window: 3000, trim: false, summary: { maxTokens: 200 } },
];

/** A reply and the input that follows it. Calls name a few files, and some results repeat. */
const exchanges = fc.array(
  fc.record({
    file: fc.nat(6),
    size: fc.constantFrom(5, 100, 700, 2500),
    isTalk: fc.constantFrom(false, false, false, true),
  }),
  { minLength: 5, maxLength: 40, size: "max" },
);
const messagesOf = ({ file, size, isTalk }, at) =>
  isTalk
    ? [say(`Answer ${at}.`), user(`Question ${at}.`)]
    : [
        call(`c${at}`, "read", `{"path":"src/${file}.ts"}`),
        result(`c${at}`, words(size, `f${file}`)),
      ];

test("a stored history gives the view that stepping through it does, whole or appended at once", async () => {
  const options = { format: "openai", model: "gpt-5" };
  const property = fc.asyncProperty(
    exchanges,
    fc.constantFrom(...POLICIES),
    async (steps, policy) => {
      const stepping = createContext({ ...options, policy });
      const messages = [system("Be brief."), user("Go.")];
      stepping.append(messages);
      for (const [at, step] of steps.entries()) {
        await stepping.request();
        stepping.append(messagesOf(step, at));
        messages.push(...messagesOf(step, at));
      }
      const expected = await stepping.request();
      expect(await applyPolicy({ model: "gpt-5", messages }, { ...options, policy })).toEqual(
        expected,
      );

      const record = `${newFolder()}.jsonl`;
      const atOnce = createContext({ ...options, policy, record });
      atOnce.append(messages);
      expect(await atOnce.request()).toEqual(expected);
      const { trimmed, removed } = stepping.lastCall;
      expect(atOnce.lastCall).toMatchObject({ cycle: 1, trimmed, removed });
      expect(replayedRequests(record)).toEqual([JSON.stringify(expected)]);
    },
  );
  await fc.assert(property, { ...SEEDED, numRuns: 40 });
});

test("by default, each request starts with the one before, but for the few that trim", async () => {
  const history = [user("Go."), ...toolLoop(60, 800)];
  const requests = [];
  for (let count = 1; count <= history.length; count += 2) {
    const request = { model: "gpt-5", messages: history.slice(0, count) };
    requests.push(JSON.stringify((await applyPolicy(request, { format: "openai" })).messages));
  }
  const breaks = requests.filter(
    (text, at) => at > 0 && !text.startsWith(requests[at - 1].slice(0, -1)),
  );
  expect(requests.at(-1)).toContain("[Trimmed");
  expect(breaks.length).toBeLessThan(requests.length / 5);
});

test.each(Object.keys(APIS))(
  "in %s, the caller's request is never altered, and under full it comes back",
  async (format) => {
    const { body } = await startRelay().agent(format).work(8);
    const copy = structuredClone(body);
    const options = { format, model: "gemini-2.5-pro" };
    expect(await applyPolicy(body, { ...options, policy: "full" })).toEqual(copy);
    expect(JSON.stringify(await applyPolicy(body, { ...options, policy: "bursty" }))).toContain(
      "was trimmed",
    );
    expect(body).toEqual(copy);
  },
);

test("what is not JSON in a request stays as it is", async () => {
  const { contents } = (await startRelay().agent("gemini").work(8)).body;
  const { signal } = new AbortController();
  const request = { model: "gemini-2.5-pro", contents, config: { abortSignal: signal } };
  const sent = await applyPolicy(request, { format: "gemini", policy: "bursty" });
  expect(sent.contents).not.toEqual(contents);
  expect(sent.config.abortSignal).toBe(signal);
});

test("a history on the server is left alone", async () => {
  const input = [{ type: "function_call_output", call_id: "c", output: words(500) }];
  const request = { model: "gpt-5", previous_response_id: "resp_1", input };
  expect(await applyPolicy(request, { format: "responses", policy: { maxResultTokens: 20 } })).toBe(
    request,
  );
});

test("what cannot be done is an error that says why", async () => {
  const request = { model: "gpt-5", messages: [user(words(500))] };
  await expect(applyPolicy(request, { format: "gemini" })).rejects.toThrow('it has no "contents"');
  await expect(applyPolicy({ contents: [] }, { format: "gemini" })).rejects.toThrow('Pass "model"');
  await expect(applyPolicy(request, { format: "open-ai" })).rejects.toThrow("format: ");
  await expect(applyPolicy(request, { format: "openai", policy: { window: 200 } })).rejects.toThrow(
    ContextOverflowError,
  );
});
