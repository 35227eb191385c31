/** What is known of a model. The built-in table and a policy's `models` both have this shape. */
import * as z from "zod";

const tokens = (about: string) => z.number().describe(about);
const price = (about: string) =>
  z.number().min(0).describe(`Dollars for a million tokens ${about}.`);

const counting = z.strictObject({
  scale: z.number().positive().describe("The model's tokens for each token of the encoding."),
  lineBreak: tokens("Added for each run of line breaks."),
  request: tokens("Added to every request."),
  message: tokens("Added to every message except a result."),
  system: tokens("Added to a system message."),
  call: tokens("Added to every call."),
  argument: tokens("Added to every argument. If 0, arguments count as their JSON text."),
  parallel: tokens("Added once to a message with several calls."),
  extraCall: tokens("Added to each call after the first in a message."),
  result: tokens("Added to every result."),
  resultNamesTool: z.boolean().describe("Whether a result repeats the name of its tool."),
  toolStyle: z
    .enum(["typescript", "annotated", "json"])
    .describe("How definitions are shown to the model."),
  tools: tokens("The hidden prompt that comes with tools."),
  toolsWithSystem: tokens("Added to that prompt when there is a system message."),
  forcedTools: tokens("Added to that prompt when a call is required."),
  tool: tokens("Added to every definition."),
  outputSchema: tokens("The hidden prompt that comes with an output schema."),
  page: tokens("What a page of a PDF is taken to cost."),
  thinking: tokens("The hidden prompt that comes with a thinking budget."),
});

const images = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("patches"),
    pixels: z.int().min(1),
    longEdge: z.int().min(1),
    mostPatches: z.int().min(1),
    multiplier: z.number(),
  }),
  z.strictObject({ kind: z.literal("tiles"), base: z.number(), tile: z.number() }),
  z.strictObject({ kind: z.literal("flat"), tokens: z.number() }),
]);

const cache = z.strictObject({
  kind: z
    .enum(["blocks", "messages", "prefix", "none"])
    .describe("Entries at breakpoints, as Anthropic or GPT-5.6 has them; or by prefix."),
  minimumTokens: z.int().min(0).describe("A shorter prefix is not cached."),
  lookBack: z.int().min(0).describe("How many positions before a breakpoint are searched."),
  incrementTokens: z.int().min(1).describe("A prefix hit is rounded down to a multiple of this."),
  holdBackTokens: z.int().min(0).describe("Not reused unless the next request adds as many."),
  lifetimeSeconds: z
    .number()
    .min(0)
    .describe("0 if not known: entries then never expire. For blocks, the policy's ttl applies."),
});

const prices = z.strictObject({
  input: price("of input"),
  output: price("of output"),
  cacheRead: price("read from the cache"),
  cacheWrite: price("written to the cache"),
  cacheWriteHour: price("written to the cache for an hour"),
});

export const modelOverrideSchema = z
  .strictObject({
    like: z.string().describe("A known model to take everything else from."),
    window: z.int().min(1).describe("The most input tokens that it accepts."),
    prices: prices.partial(),
    tiers: z
      .record(z.string(), z.number().min(0))
      .describe('How many times its prices a class of service, such as "fast", costs.'),
    encoding: z
      .enum(["o200k_base", "cl100k_base"])
      .describe("The tiktoken encoding that counting starts from."),
    reasoning: z
      .enum(["turn", "all", "bound"])
      .describe("The reasoning it is sent back: this turn's, all, or all before the first edit."),
    laterSystem: z
      .boolean()
      .describe("Whether Anthropic's API takes a system message within its conversation."),
    counting: counting.partial(),
    responses: counting.partial().describe("Where counting differs in OpenAI's Responses API."),
    images,
    cache: cache.partial(),
  })
  .partial();

export type ModelOverride = z.infer<typeof modelOverrideSchema>;
export type Counting = z.infer<typeof counting>;
export type ImageRule = z.infer<typeof images>;
export type CacheRules = z.infer<typeof cache>;
export type Prices = z.infer<typeof prices>;
export type Encoding = NonNullable<ModelOverride["encoding"]>;
export type ReasoningRule = NonNullable<ModelOverride["reasoning"]>;

export interface ModelRules extends Omit<ModelOverride, "like"> {
  encoding: Encoding;
  reasoning: ReasoningRule;
  counting: Counting;
  images: ImageRule;
  cache: CacheRules;
}
