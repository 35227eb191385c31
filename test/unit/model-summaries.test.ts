import { describe, expect, onTestFinished, test } from "vitest";
import { complete } from "../../src/extension/endpoint";
import { say, user, words } from "../support/chat";
import { inspect } from "../support/inspection";
import { listen } from "../support/provider";

describe("an endpoint", () => {
  const reply = (finish_reason = "stop") => [
    200,
    { choices: [{ finish_reason, message: { content: "ok" } }] },
  ];
  const busy = (seconds) => [429, {}, { "retry-after": seconds }];

  async function ask(answers, path = "/v1") {
    const requests = [];
    const server = await listen(
      (_, request) => answers[requests.push(request) - 1] ?? answers.at(-1),
    );
    onTestFinished(server.close);
    const endpoint = { address: server.url + path, model: "m", key: "k" };
    const outcome = await complete(endpoint, "hi", new AbortController().signal).catch(
      ({ message }) => message,
    );
    return { outcome, requests };
  }

  test.each([
    ["/v1/", "/v1/chat/completions"],
    ["", "/chat/completions"],
    ["/v1/chat/completions", "/v1/chat/completions"],
    ["/gpt?api-version=1", "/gpt/chat/completions?api-version=1"],
  ])("at %j is asked at %s", async (path, asked) => {
    expect((await ask([reply()], path)).requests[0].url).toBe(asked);
  });

  test.each([
    ["is asked again when busy", [busy("0"), reply()], "ok", 2],
    ["is not asked for ever", [busy("0")], "429 Too Many Requests", 5],
    ["is not waited for long", [busy("3600")], "429", 1],
    ["that refuses the key is asked once", [[401, { error: "k" }]], "401 Unauthorized", 1],
    ["that cuts its reply off has failed", [reply("length")], "cut off (length)", 1],
    ["that answers something else has failed", [[200, {}]], "not a chat completion", 1],
  ])("%s", async (_, answers, outcome, count) => {
    const asked = await ask(answers);
    expect(asked.outcome).toContain(outcome);
    expect(asked.requests).toHaveLength(count);
  });
});

test("each summary is kept as it arrives, and a failure stops the run and says why", async () => {
  const turns = Array.from({ length: 8 }, (_, at) => [user(`q${at}`), say(`a${at}`)]).flat();
  const calls = [];
  const host = {
    notify() {},
    async call(method) {
      if (calls.push(method) === 5) throw new Error("the endpoint answered 401");
      return `Summary ${calls.length}`;
    },
  };
  const { worker } = inspect(turns, { extends: "summary" }, host);
  await expect(worker.writeSummaries("main", { model: "m", inputTokens: 9000 })).rejects.toThrow(
    "stopped at cycle 5: the endpoint answered 401",
  );
  expect(calls).toEqual(["complete", "keep", "complete", "keep", "complete"]);
  worker.previewLastValid();
  const [{ digest }] = (await worker.books([])).accounts;
  expect(digest.summaries - digest.extractiveSummaries).toBe(2);
});

test("a summary that is written in parts goes on where it stopped", async () => {
  const prompts = [];
  const host = {
    notify() {},
    // The user cancels at the second part.
    call: async (method, prompt) =>
      method === "complete" && prompts.push(prompt) === 2 ? null : "So far",
  };
  const turns = [user(words(4000)), say("a"), user("b"), say("c"), user("d")];
  const { worker } = inspect(turns, { extends: "summary" }, host);
  await worker.writeSummaries("main", { model: "m", inputTokens: 2500 });
  await worker.writeSummaries("main", { model: "m", inputTokens: 2500 });
  expect(prompts[2]).toBe(prompts[1]);
  expect(prompts.lastIndexOf(prompts[0])).toBe(0);
});
