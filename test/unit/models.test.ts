import { calcPrice } from "@pydantic/genai-prices";
import { describe, expect, test } from "vitest";
import { formatCost } from "../../src/base/wording";
import { catalogueOf } from "../../src/models/catalogue";
import { costOf } from "../../src/models/prices";
import { counterFor } from "../../src/node/tokenizer";
import { costsOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { imageTokens } from "../../src/tokens/images";
import { toolsAsTypeScript } from "../../src/tokens/tool-text";
import { policyOf, read, say, system, user } from "../support/chat";
import { answer, thinking, use } from "../support/claude-code";
import { runInWords } from "../support/word-model";

const find = catalogueOf({});
const tokensOf = (document, policy = {}) =>
  new Session(read(document), counterFor).replay(policyOf(policy)).agents[0].outcomes.at(-1).tokens;

describe("counting", () => {
  test("OpenAI adds 4 tokens for each message and 3 for the request", () => {
    expect(tokensOf({ model: "gpt-4o", messages: [system("Be brief"), user("Hello there")] })).toBe(
      2 + 2 + 2 * 4 + 3,
    );
  });

  test("OpenAI is shown tools as TypeScript, and a recursive schema ends", () => {
    const parameters = {
      type: "object",
      required: ["unit"],
      properties: {
        unit: { enum: ["c", "f"], description: "Scale" },
        next: { type: "array", items: { $ref: "#/$defs/day" } },
      },
      $defs: { day: { type: "object", properties: { after: { $ref: "#/$defs/day" } } } },
    };
    expect(toolsAsTypeScript([{ name: "weather", description: "Looks", parameters }], false)).toBe(
      'namespace functions {\n\n// Looks\ntype weather = (_: {\n// Scale\nunit: "c" | "f",\nnext?: {\nafter?: any,\n}[],\n}) => any;\n\n} // namespace functions',
    );
  });

  test("Anthropic's hidden prompt for tools depends on the model and on whether a call is forced", () => {
    const request = (model, type) =>
      tokensOf({
        model,
        tool_choice: { type },
        tools: [{ name: "a", input_schema: {} }],
        messages: [user("Hi")],
      });
    expect(request("claude-sonnet-4-5", "any") - request("claude-sonnet-4-5", "auto")).toBe(
      588 - 496,
    );
    expect(request("claude-sonnet-4-5", "auto") - request("claude-sonnet-4-20250514", "auto")).toBe(
      496 - 313,
    );
  });

  test("reasoning counts as reported, and only while the model keeps it", () => {
    const reply = (model) => ({
      ...say([thinking("a summary"), use("a")]),
      model,
      usage: { input_tokens: 1, output_tokens_details: { thinking_tokens: 700 } },
    });
    const sizes = (model) =>
      runInWords([
        user("go"),
        reply(model),
        user([answer("a", "x")]),
        { ...say("done"), model },
        user("more"),
      ]).tokens;
    expect(sizes("claude-opus-4-6")).toEqual([1, 703, 705]);
    expect(sizes("claude-sonnet-4-5")).toEqual([1, 703, 5]);
  });

  test.each([
    ["claude-sonnet-4-5", 1920, 1080, 1560],
    ["claude-opus-4-7", 3840, 2160, 4784],
    ["claude-sonnet-4-5", 200, 200, 64],
    ["gpt-4o", 2048, 4096, 85 + 6 * 170],
    ["gpt-5.4", 1024, 1024, 1229],
    ["gemini-3-pro-preview", 50, 50, 1120],
  ])(
    "%s counts an image of %i by %i as %i tokens, whatever its length",
    (model, width, height, tokens) => {
      const png = Buffer.alloc(500_000);
      png.write("89504e470d0a1a0a0000000d49484452", "hex");
      png.writeUInt32BE(width, 16);
      png.writeUInt32BE(height, 20);
      expect(
        imageTokens(
          { kind: "image", url: `data:image/png;base64,${png.toString("base64")}` },
          find(model).images,
        ),
      ).toBe(tokens);
    },
  );
});

describe("prices", () => {
  test.each([
    "gpt-4o",
    "gpt-4",
    "gpt-5.6-sol",
    "claude-sonnet-4-5",
    "claude-opus-4-6",
    "gemini-2.5-pro",
  ])("of %s agree with the price library, across tiers and dates", (name) => {
    for (const inputTokens of [5000, 200_000, 200_001, 300_000]) {
      for (const timestamp of [new Date("2026-02-01"), new Date("2026-12-01")]) {
        const written = /claude/.test(name) ? { all: 900, hour: 400 } : { all: 0, hour: 0 };
        const usage = {
          input_tokens: inputTokens,
          cache_read_tokens: 3000,
          cache_write_tokens: written.all,
          cache_write_1h_tokens: written.hour,
          output_tokens: 70,
        };
        const billed = {
          inputTokens,
          cacheReadTokens: 3000,
          cacheWriteTokens: written.all,
          cacheWriteHourTokens: written.hour,
          outputTokens: 70,
        };
        expect(costOf(billed, find(name), timestamp.getTime())).toBeCloseTo(
          calcPrice(usage, name, { timestamp }).total_price,
          9,
        );
      }
    }
  });

  test("an unknown price is unknown, never zero", () => {
    const run = runInWords([user("go")], { model: "home-made" });
    expect(costsOf(run)).toEqual({
      cost: null,
      fullCost: null,
      recordedCost: null,
      cacheShare: null,
    });
    expect([null, 0.0042, 12.3].map(formatCost)).toEqual(["unknown", "$0.0042", "$12.30"]);
  });

  test("a policy can describe its own models, and correct known ones", () => {
    const own = catalogueOf({
      models: {
        "home-*": { like: "claude-haiku-4-5", window: 9000, prices: { input: 2 } },
        "gpt-4o": { cache: { minimumTokens: 5 } },
      },
    });
    expect(own("home-made")).toMatchObject({
      id: "home-made",
      window: 9000,
      cache: { kind: "blocks", minimumTokens: 4096 },
    });
    expect(costOf({ inputTokens: 1e6, outputTokens: 1e6 }, own("home-made"))).toBe(2 + 5);
    expect(own("openai/gpt-4o-2024-08-06").cache).toMatchObject({
      kind: "prefix",
      minimumTokens: 5,
    });
  });
});
