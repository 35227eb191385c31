/** The one description of a policy: it gives the types, the validation and editor completion. */
import * as z from "zod";
import { modelOverrideSchema } from "../models/schema";
import { clearSchema } from "./clear-schema";
import { SMALLEST_CAP_TOKENS } from "./cap";
import { toolsSchema } from "./tools-schema";

export const PRESET_NAMES = [
  "cache-aware",
  "bursty",
  "recent",
  "first-and-recent",
  "summary",
  "anthropic-context-editing",
  "langchain-context-editing",
  "full",
  "recorded",
] as const;
export const STRATEGIES = ["recent", "first-and-recent", "summary", "full", "recorded"] as const;

/** A summary needs room for its heading. */
export const SMALLEST_SUMMARY_TOKENS = 16;

const count = z.int().min(1);
const calls = z.int().min(0);
const share = z.number().min(0).max(1);
/** A number above 1 and up to 100 is refused, since it is far more likely meant as a percentage than as tokens. */
const mark = z
  .number()
  .min(0)
  .refine(
    (value) => value <= 1 || (value > 100 && Number.isInteger(value)),
    "must be a share from 0 to 1, such as 0.9, or a whole number of tokens over 100",
  );
const text = z.string().regex(/\S/, "must not be blank");
const off = z.literal(false);
const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).partial();

const trimTiming = {
  afterCycles: count.describe("A result is sent whole in this many of the agent's calls."),
  batch: count.describe("Due results wait until the oldest has been due for this many calls."),
};

const trim = section({
  ...trimTiming,
  when: z
    .enum(["due", "it-pays"])
    .describe("As soon as results are due, or once that is worth the rewrite of the cache."),
  keepNamed: calls.describe(
    'With "it-pays": calls that a result stays once one names its file or id.',
  ),
  keepEdited: calls.describe("The same, once a call edits its file."),
  above: mark.describe(
    "Trim only while the view is larger. Up to 1 a share of the budget, else tokens.",
  ),
  placeholder: text.describe("What is sent in place of a trimmed result. {what} describes it."),
  arguments: z.boolean().describe("Also empty the arguments of the call."),
  tools: z
    .record(z.string(), z.union([off, section(trimTiming)]))
    .describe("Rules by tool name; false never trims. Each rule batches alone, by default 1."),
});

const protectRule = section({
  role: z.enum(["user", "assistant", "tool", "system"]).describe('"user" is what a person typed.'),
  matching: z.string().min(1).describe("Plain text that the message contains."),
  tool: text.describe("The results of this tool."),
  message: count.describe("A position from 1, as the inspector numbers messages."),
  latest: count.describe("Only the newest this many matches."),
}).refine(
  (rule) => (rule.role ?? rule.matching ?? rule.tool ?? rule.message) !== undefined,
  "needs one of role, matching, tool or message",
);

const summary = section({
  when: z
    .enum(["over-budget", "every-cycle"])
    .describe("On reaching the high mark, or at every call."),
  keepLast: z
    .union([z.literal("fit"), z.int().min(0)])
    .describe(
      'How many of the last messages stay as they are; or "fit", to summarise only enough.',
    ),
  maxTokens: z.int().min(SMALLEST_SUMMARY_TOKENS).describe("The most that the summary may take."),
});

const expectations = section({
  maxTokens: count.describe("No view may be larger."),
  maxCost: z.number().min(0).describe("The most that the run may cost, in dollars."),
  maxCostRatio: z
    .number()
    .min(0)
    .describe("The most that the run may cost, where 1 is the recorded run. Both are simulated."),
  maxLosses: z.int().min(0).describe("The most blind edits and lost values that the run may have."),
  maxBlindShare: share.describe("The largest share of edits that may be blind. Default: 0.5."),
  alwaysVisible: z
    .array(z.string().min(1))
    .describe("Text that must stay in the view once it has arrived."),
  neverVisible: z.array(z.string().min(1)).describe("Text that no view may hold."),
});

const cache = section({
  breakpoints: z
    .enum(["stable", "last", "none"])
    .describe("Where the policy leaves the prefix unchanged, at the end only, or nowhere."),
  ttl: z
    .enum(["5m", "1h"])
    .describe("How long Anthropic keeps an entry. Default: as recorded, else 5m."),
});

const settings = {
  extends: z.enum(PRESET_NAMES).describe("The preset that this changes. Default: bursty."),
  model: text.describe("Default: the model recorded for each cycle."),
  window: count.describe("In tokens. Default: as recorded, else the model's limit, else 128000."),
  reserve: z.number().min(0).describe("Kept free. Below 1 a share of the window, else tokens."),
  strategy: z.enum(STRATEGIES).describe("What happens to old messages when the view fills."),
  rolling: section({
    high: mark.gt(0).describe("Units roll off when the view reaches this."),
    low: mark.describe("They roll off until the view is at most this."),
  }).describe("The marks of the rolling window. Up to 1 a share of the budget, else tokens."),
  keepCompactions: z.boolean().describe("Leaves the run's own compactions and rewrites in force."),
  trim: z.union([off, trim]).describe("Replaces old tool results with a placeholder; or false."),
  clear: z
    .union([off, clearSchema])
    .describe("Past a trigger, clears all results but the newest few; or false."),
  maxResultTokens: z
    .union([off, z.int().min(SMALLEST_CAP_TOKENS)])
    .describe(
      "Larger results keep their head and tail; or false. Default: a quarter of the budget.",
    ),
  protect: z.array(protectRule).describe("Messages that are never trimmed, capped or removed."),
  summary: summary.describe('How the strategy "summary" replaces old messages.'),
  others: z
    .enum(["text", "all", "none"])
    .describe("What it sees of other agents in a shared thread."),
  tools: toolsSchema.describe(
    "Bound parameters, selected response paths, and where more tools come from.",
  ),
  cache: cache.describe("How requests use the provider's prompt cache."),
  expect: expectations.describe("What `check` enforces, and `tune` keeps to."),
  models: z
    .record(z.string(), modelOverrideSchema)
    .describe("Your own facts about models, by name. A * matches any text."),
};

const agentPolicy = section({
  ...settings,
  replays: text.describe("Makes this a what-if: it re-reads that agent's history."),
});

export const policySchema = section({
  $schema: z.string(),
  version: z.literal(1).describe("The version of the policy format."),
  ...settings,
  agents: z
    .record(z.string(), agentPolicy)
    .describe("Settings by agent. Objects merge; arrays replace."),
});

export type Policy = z.infer<typeof policySchema>;
export type AgentPolicy = z.infer<typeof agentPolicy>;
export type ProtectRule = z.infer<typeof protectRule>;
export type TrimPolicy = z.infer<typeof trim>;
export type SummaryPolicy = z.infer<typeof summary>;
export type CachePolicy = z.infer<typeof cache>;
export type PresetName = (typeof PRESET_NAMES)[number];
export type Strategy = (typeof STRATEGIES)[number];

export function policyJsonSchema() {
  const schema = z.toJSONSchema(policySchema, { target: "draft-7" });
  return { ...schema, title: "Context policy", allowComments: true, allowTrailingCommas: true };
}
