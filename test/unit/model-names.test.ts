import { dirname } from "node:path";
import { promisify } from "node:util";
import { execFile } from "node:child_process";
import { waitForUpdate } from "@pydantic/genai-prices";
import { expect, onTestFinished, test } from "vitest";
import { catalogueOf } from "../../src/models/catalogue";
import { nearestRelative } from "../../src/models/names";
import { costOf } from "../../src/models/prices";
import { say, user } from "../support/chat";
import { CLI } from "../support/cli";
import { listen } from "../support/provider";
import { scratch } from "../support/scratch";

const find = catalogueOf({});

test.each([
  ["us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-5"],
  ["global.anthropic.claude-opus-4-6-v1", "claude-opus-4-6"],
  ["arn:aws:bedrock:us-east-1:1:inference-profile/eu.anthropic.claude-opus-5-5", "claude-opus-5-5"],
  ["bedrock/anthropic.claude-3-5-sonnet-20241022-v2:0", "claude-3-5-sonnet"],
  ["claude-opus-5-5@20261001", "claude-opus-5-5"],
  ["claude-opus-5-5[1m]", "claude-opus-5-5"],
  ["openrouter/anthropic/claude-4.5-sonnet:thinking", "claude-sonnet-4-5"],
  ["databricks-claude-haiku-4.5", "claude-haiku-4-5"],
  ["azure/gpt-35-turbo", "gpt-3.5-turbo"],
  ["azure/gpt-41-mini", "gpt-4.1-mini"],
  ["eastus-gpt-4o", "gpt-4o"],
  ["openai:gpt-5", "gpt-5"],
  ["openai.gpt-oss-120b-1:0", "gpt-oss-120b"],
  ["models/gemini-2.5-pro", "gemini-2.5-pro"],
  ["chatgpt-4o-latest", "chatgpt-4o-latest"],
  ["gpt-4-0613", "gpt-4"],
  ["claude-opus-4-20250514", "claude-opus-4-0"],
])("%s is %s", (name, id) => {
  expect(find(name)).toMatchObject({ id, assumedFrom: undefined, window: find(id).window });
});

test.each([
  ["claude-opus-5-6", "claude-opus-5-5"],
  ["claude-opus-5-2-20260801", "claude-opus-5"],
  ["claude-opus-7", "claude-opus-5-5"],
  ["gpt-6.3-astra", "gpt-6-astra"],
  ["gpt-5.10-mini", "gpt-5.4-mini"],
  ["gpt-5.4-mini-prod", "gpt-5.4-mini"],
  ["gemini-4-pro", "gemini-3.1-pro-preview"],
  ["claude-ode-6", undefined],
  ["claude-opus-3", undefined],
  ["home-made", undefined],
])("the nearest relative of %s is %s", (id, relative) => {
  const known = [
    "claude-2",
    "claude-opus-5",
    "claude-opus-5-5",
    "gpt-5.4",
    "gpt-5.4-mini",
    "gpt-6-astra",
    "gpt-6.1-sol",
    "gemini-3.1-pro-preview",
  ];
  expect(nearestRelative(id, known)).toBe(relative);
});

test.each(["us.anthropic.claude-opus-99-v1:0", "gpt-5.99-mini", "gpt-5.10", "gemini-99-pro"])(
  "%s takes its relative's window, rules and price",
  (name) => {
    const model = find(name);
    const relative = find(model.assumedFrom);
    expect(model).toMatchObject({ window: relative.window, encoding: relative.encoding });
    expect(model.cache.kind).not.toBe("none");
    expect(costOf({ inputTokens: 1000 }, model)).toBe(
      costOf({ inputTokens: 1000 }, relative) ?? NaN,
    );
    expect(model.id).not.toBe(relative.id);
  },
);

test("update-prices teaches later commands a model, and bad data changes nothing", async () => {
  const providers = structuredClone(await waitForUpdate());
  providers
    .find(({ id }) => id === "anthropic")
    .models.push({
      id: "claude-opus-99",
      match: { equals: "claude-opus-99" },
      context_window: 777_000,
      prices: { input_mtok: 1, output_mtok: 1 },
    });
  const answers = { "/good": [200, providers], "/empty": [200, []], "/gone": [404, {}] };
  const server = await listen((_, { url }) => answers[url]);
  onTestFinished(server.close);
  const log = scratch({
    "run.json": { model: "claude-opus-99", messages: [user("go"), say("ok")] },
  });
  const home = dirname(log);
  const env = { ...process.env, HOME: home, XDG_CACHE_HOME: home, LOCALAPPDATA: home };
  const run = (...args) => promisify(execFile)(process.execPath, [CLI, ...args], { env });
  const update = (path) => run("update-prices", "--from", server.url + path);
  const agent = async () => JSON.parse((await run("replay", "--json", log)).stdout).agents[0];

  expect((await agent()).notice).toContain("assumed");
  expect((await update("/good")).stdout).toContain(home);
  await expect(update("/empty")).rejects.toThrow(/\/empty: this is not price data/);
  await expect(update("/gone")).rejects.toThrow(/\/gone: .* answered 404/);
  const { window, notice } = await agent();
  expect([window, notice]).toEqual([777_000, undefined]);
});
