/**
 * What providers do, as data. It changes every few months, so no logic may repeat it.
 * Rows marked "fitted" come from recorded usage (see docs/accuracy.md); the rest from the providers' pages.
 */
import type { ModelOverride, ModelRules } from "./schema";

/** A model that we know nothing of is counted as GPT-4o is, and its cache is not simulated. */
export const DEFAULT_RULES: ModelRules = {
  encoding: "o200k_base",
  reasoning: "turn",
  // Fitted, apart from the published 3 for a request and 4 for a message.
  counting: {
    scale: 1,
    lineBreak: 0,
    request: 3,
    message: 4,
    system: 0,
    call: 3,
    argument: 0,
    parallel: 10,
    extraCall: 10,
    result: 6,
    resultNamesTool: true,
    toolStyle: "typescript",
    tools: 8,
    toolsWithSystem: -4,
    forcedTools: 0,
    tool: 0,
    outputSchema: 0,
    thinking: 0,
    // Assumed: its text and a picture of it.
    page: 1000,
  },
  responses: { parallel: 0, extraCall: 4, result: 4, tools: 3, toolsWithSystem: 0 },
  images: { kind: "tiles", base: 85, tile: 170 },
  cache: {
    kind: "none",
    minimumTokens: 1024,
    lookBack: 0,
    incrementTokens: 1,
    holdBackTokens: 0,
    lifetimeSeconds: 0,
  },
};

const openAiPatches = (mostPatches: number) =>
  ({ kind: "patches", pixels: 32, longEdge: 65_535, mostPatches, multiplier: 1.2 }) as const;
const claudePatches = (longEdge: number, mostPatches: number) =>
  ({ kind: "patches", pixels: 28, longEdge, mostPatches, multiplier: 1 }) as const;

/** Every row whose pattern matches the model's id applies, later rows over earlier ones. */
export const MODEL_RULES: readonly (readonly [RegExp, ModelOverride])[] = [
  // OpenAI
  [/^gpt-(3\.5|4(-|$))/, { encoding: "cl100k_base" }],
  [
    /^(gpt-(4o|4\.\d|[5-9])|o\d|chatgpt|codex)/,
    { cache: { kind: "prefix", incrementTokens: 128, lifetimeSeconds: 300 } },
  ],
  [/^gpt-(4\.1|[5-9])/, { cache: { lifetimeSeconds: 1800 } }],
  [/^gpt-5\.5/, { cache: { incrementTokens: 2048 } }],
  [/^gpt-(5\.[6-9]|[6-9])/, { reasoning: "all", cache: { kind: "messages", lookBack: 20 } }],
  [/^gpt-(6\.[2-9]|[7-9])/, { reasoning: "bound" }],
  [
    /^(gpt-[5-9]|o[3-9])/, // Fitted.
    {
      counting: {
        request: 2,
        call: 6,
        parallel: 0,
        extraCall: 4,
        result: 9,
        toolStyle: "annotated",
        tools: 90,
        toolsWithSystem: 0,
      },
      responses: { tools: 8, result: 9 },
    },
  ],
  // The price data lists whole windows, of which 128,000 tokens are for output alone.
  [/^gpt-5($|-(mini|nano|pro)|\.[12]\b|\.3-codex|\.4-(mini|nano))/, { window: 272_000 }],
  [/^gpt-5\.6-sol/, { window: 922_000 }],
  [/^gpt-4o-mini/, { images: { kind: "tiles", base: 2833, tile: 5667 } }],
  [/^o[13]/, { images: { kind: "tiles", base: 75, tile: 150 } }],
  [/^gpt-5/, { images: { kind: "tiles", base: 70, tile: 140 } }],
  [/^(gpt-5-(mini|nano)|gpt-5\.[23]\b|o4-mini)/, { images: openAiPatches(1536) }],
  [/^gpt-5\.[45]/, { images: openAiPatches(2500) }],
  [/^gpt-(5\.[6-9]|[6-9])/, { images: openAiPatches(30_000) }],

  // It wants the reasoning of earlier turns back with their calls.
  [/deepseek-v[4-9]/, { reasoning: "all" }],

  // Anthropic publishes no tokenizer.
  [
    /claude/,
    {
      // Fitted, apart from the hidden prompt for tools.
      counting: {
        scale: 1.07,
        lineBreak: 1.3,
        system: -4,
        call: 28,
        argument: 18,
        parallel: 0,
        extraCall: 13,
        result: 16,
        resultNamesTool: false,
        toolStyle: "json",
        tools: 496,
        toolsWithSystem: 0,
        forcedTools: 92,
        tool: 4,
        outputSchema: 130,
        thinking: 29,
        // Anthropic gives 1,500 to 3,000.
        page: 2000,
      },
      images: claudePatches(1568, 1568),
      cache: { kind: "blocks", lookBack: 19 },
    },
  ],
  [/claude-(3|(opus|sonnet)-4-[01]\b)/, { counting: { tools: 313, forcedTools: 2 } }],
  [
    /claude-(opus-4-[7-9]\b|(opus|sonnet|haiku)-[5-9]|fable|mythos)/,
    {
      counting: { scale: 1.39, lineBreak: 1.7, tools: 286, forcedTools: 120 },
      images: claudePatches(2576, 4784),
    },
  ],
  [/claude-opus-4-7/, { counting: { tools: 675, forcedTools: 129 } }],
  [/claude-opus-4-8/, { counting: { tools: 290 } }],
  [/claude-sonnet-5/, { counting: { tools: 354 } }],
  [
    /claude-(opus-4-[5-9]\b|sonnet-4-[6-9]\b|(opus|sonnet)-[5-9]|fable|mythos)/,
    { reasoning: "all" },
  ],
  [/claude-((opus|sonnet|haiku)-5-[5-9]|(fable|mythos)-5-[1-9])\b/, { reasoning: "bound" }],
  [
    /claude-(opus-(4-[89]\b|[5-9])|(sonnet|haiku)-(5-[5-9]\b|[6-9])|fable|mythos)/,
    { laterSystem: true },
  ],
  [/claude-(opus-[5-9]|(sonnet|haiku)-5-[5-9]\b|fable|mythos)/, { cache: { minimumTokens: 512 } }],
  [/claude-(opus-4-7|3-5-haiku)/, { cache: { minimumTokens: 2048 } }],
  [/claude-(opus-4-[56]|haiku-4-5)/, { cache: { minimumTokens: 4096 } }],
  // The price data has no rates for fast mode.
  [/claude/, { tiers: { fast: 2 } }],
  [/claude-opus-4-[67]/, { tiers: { fast: 6 } }],

  // Google publishes no lifetime for its implicit cache, so entries never expire here.
  [
    /^gemini/,
    {
      counting: { toolStyle: "json", parallel: 0, extraCall: 0, page: 258 },
      images: { kind: "flat", tokens: 258 },
    },
  ],
  [
    /^gemini-2\.5/,
    { cache: { kind: "prefix", minimumTokens: 2048 }, images: { kind: "flat", tokens: 2048 } },
  ],
  [
    /^gemini-[3-9]/,
    { cache: { kind: "prefix", minimumTokens: 4096 }, images: { kind: "flat", tokens: 1120 } },
  ],
  [/^gemini-[3-9]/, { counting: { page: 560 } }],
  [/^gemini-(3\.[5-9]|[4-9])/, { reasoning: "all" }],
  [/^gemini-[4-9]/, { cache: { holdBackTokens: 2050 } }],
  // The price data lists no window for these.
  [/^gemini-(2\.5|3|3\.1)-pro/, { window: 1_048_576 }],
];
