/** The lines of our own recordings. A released version never changes: see docs/recordings.md. */
import * as z from "zod";
import { isObject, stringifyJson } from "../../base/json";
import { policySchema } from "../../policy/schema";

export const RECORDING_FORMAT = "context-inspector";
export const RECORDING_VERSION = 1;

const object = z.record(z.string(), z.unknown());
const tokens = z.int().min(0);
const agent = z.string().min(1).describe("The agent's name.");
/** A line's very large numbers are parsed as bigints, but a policy's were plain numbers when it was written. */
const policy = z.preprocess(
  (value): unknown => (isObject(value) ? JSON.parse(stringifyJson(value)) : value),
  policySchema,
);
const time = z.iso.datetime();
const format = z
  .enum(["openai", "responses", "anthropic", "gemini", "ai-sdk"])
  .describe("The provider's format.");

const header = z
  .object({
    type: z.literal("header"),
    format: z.literal(RECORDING_FORMAT),
    version: z.literal(RECORDING_VERSION),
  })
  .describe("The first line.");

const setup = z
  .object({
    type: z.literal("agent"),
    agent,
    format,
    model: z.string().optional(),
    tools: z
      .union([z.array(object), object])
      .optional()
      .describe("In the provider's own form."),
    sourceTools: z.array(object).optional().describe("Those made from the policy's source files."),
    fields: object.optional().describe("The request's other fields."),
    policy,
    private: z.boolean().optional().describe("No other agent sees what it appends."),
    keepsInstructions: z
      .boolean()
      .optional()
      .describe("Standing instructions among later messages are recognised, and protected."),
  })
  .describe("Sets an agent up for the calls that follow.");

const messages = z
  .object({
    type: z.literal("messages"),
    agent,
    time,
    format,
    messages: z.array(object).describe("The provider's own messages, untouched."),
    usage: object.optional().describe("The provider's own usage, for the agent's last call."),
    private: z.boolean().optional().describe("Only this agent sees them."),
    asGiven: z.boolean().optional().describe("They are sent as they are, and are not repaired."),
    toolOutput: z.string().optional().describe("User text among them is the output of this tool."),
  })
  .describe("What an agent appended.");

const call = z
  .object({
    type: z.literal("call"),
    agent,
    time,
    after: tokens.describe("How many messages precede the call, as the inspector numbers them."),
    sizes: z.object({
      window: z.int().min(1),
      request: z.int(),
      hidden: tokens,
      retrieved: tokens.optional(),
      reserved: tokens
        .optional()
        .describe("Kept free for the reply, whatever the policy reserves."),
      messages: z
        .record(z.string(), z.array(z.int()).readonly())
        .describe("For each new message, by number: its size, then those of its parts."),
    }),
    summary: z
      .object({
        text: z.string(),
        origin: z.enum(["extractive", "model"]),
        failure: z.string().optional(),
        model: z.string().optional(),
        calls: z
          .array(z.object({ inputTokens: tokens, outputTokens: tokens }))
          .readonly()
          .optional(),
      })
      .optional(),
    retries: tokens
      .optional()
      .describe("The agent's calls so far that came after one with no reply."),
    ttl: z.literal("1h").optional().describe("The lifetime that the caller asks of its cache."),
    terms: z
      .object({
        read: z.number(),
        write: z.number(),
        output: z.number(),
        isPriced: z.boolean(),
        lifetimeMs: z.number(),
      })
      .optional()
      .describe("The dollars for a token, and the cache's lifetime, that the policy weighed."),
    catchesUp: z
      .boolean()
      .optional()
      .describe("The rules also ran before each new reply that no call here made."),
    retrieved: z.string().optional().describe("Sent with this call alone."),
  })
  .describe("A request that was made, with the sizes and the summary that it used.");

const segment = z.union([
  z.tuple([tokens, tokens]).describe("From where in the earlier list, and how many."),
  z.object({ value: z.unknown() }),
]);

const request = z
  .object({
    type: z.literal("request"),
    agent,
    time,
    format,
    model: z.string().optional(),
    body: z
      .record(
        z.string(),
        z.object({ value: z.unknown().optional(), list: z.array(segment).optional() }),
      )
      .describe("Each key's new value, or its list in pieces. With neither, it is as before."),
    kept: tokens.optional().describe("The client compacted: so many messages came of that."),
    policy: policy.optional().describe("Applies from here on, so a `call` line follows."),
  })
  .describe("A whole request as its client made it, by how it differs from the one before.");

const reply = z
  .object({
    type: z.literal("reply"),
    agent,
    time,
    cycle: z.int().min(1).describe("The call that it answers."),
    id: z.string().optional(),
    messages: z.array(object).optional().describe("Absent if it was cut short."),
    usage: object.optional(),
    model: z.string().optional(),
    tier: z.string().optional().describe("A class of service with prices of its own."),
  })
  .describe("The provider's own answer to a `request`.");

export const recordSchema = z.discriminatedUnion("type", [
  header,
  setup,
  messages,
  call,
  request,
  reply,
]);

export type RecordingLine = z.infer<typeof recordSchema>;
export type LineOf<Type> = Extract<RecordingLine, { type: Type }>;

export function recordingJsonSchema() {
  return {
    ...z.toJSONSchema(recordSchema, { io: "input" }),
    title: "One line of a Context Inspector recording",
  };
}
