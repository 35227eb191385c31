/** What a span says was sent and answered, under each convention that instrumentations follow. */
import { appendTo } from "../../base/collections";
import { InputError } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, type JsonObject } from "../../base/json";
import { isCall, type Part } from "../../transcript/parts";
import type { Role, ToolDefinition, Utterance } from "../../transcript/transcript";
import { decoded, readKeyword } from "../shared/fields";
import { readLooseCalls, readLooseContent, readLooseParts, readLooseResult } from "../shared/loose";
import { OPENAI_ROLES } from "../openai/chat-message";
import type { Span } from "./spans";
import { readTools } from "../shared/tools";
import { addCached, usageReader } from "../shared/usage";

const ROLES = new Map<string, Role>([...OPENAI_ROLES, ["model", "assistant"], ["ai", "assistant"]]);

/** Google's ADK stores its whole request. */
const adkRequest = (attributes: JsonObject) => decoded(attributes["gcp.vertex.agent.llm_request"]);

/** The prompt of a span's call, or undefined where the span does not give it. */
export function inputOf({ attributes, events, place }: Span): Utterance[] | undefined {
  const fromEvents = events.flatMap(({ name, attributes }) => {
    const role = /^gen_ai\.(\w+)\.message$/.exec(name)?.[1];
    return role ? [{ role, ...bodyOf(attributes) }] : [];
  });
  const listed = firstList(
    () => decoded(attributes["gen_ai.input.messages"] ?? attributes["gen_ai.prompt"]),
    () => numbered(attributes, "gen_ai.prompt"),
    () => fromEvents,
    () => decoded(attributes["ai.prompt.messages"]),
  );
  const request = listed ? undefined : adkRequest(attributes);
  const messages = (listed ?? asArray(dig(request, "contents")))?.flatMap((each) =>
    readSaid(each, "user"),
  );
  // Exporters cut a long attribute short, which leaves its JSON broken.
  if (!messages && typeof decoded(attributes["gen_ai.input.messages"]) === "string")
    throw new InputError(
      place,
      "gen_ai.input.messages is no list of messages, and may be cut short",
    );
  if (!messages || messages.some(({ role }) => role === "system")) return messages;
  const system =
    decoded(attributes["gen_ai.system_instructions"]) ??
    dig(request, "config", "system_instruction");
  return system ? [{ role: "system", parts: readLooseContent(system) }, ...messages] : messages;
}

export function outputOf({ attributes, events }: Span): readonly Part[] {
  const choices = events
    .filter(({ name }) => name === "gen_ai.choice")
    .map(({ attributes }) => bodyOf(attributes));
  const [message] =
    firstList(
      () => decoded(attributes["gen_ai.output.messages"] ?? attributes["gen_ai.completion"]),
      () => numbered(attributes, "gen_ai.completion"),
      () => choices.map(({ message }) => asObject(decoded(message)) ?? { content: message }),
      () => [dig(decoded(attributes["gcp.vertex.agent.llm_response"]), "content")].filter(Boolean),
    ) ?? [];
  if (message) return readSaid(message, "assistant").flatMap(({ parts }) => parts);

  // any-agent has one attribute for text and for calls, and the AI SDK one for each.
  const output = attributes["gen_ai.output"];
  const calls = asArray(decoded(output))?.filter((call) => dig(call, "tool.name"));
  if (calls?.length)
    return readLooseCalls(
      calls.map((call) => ({ name: dig(call, "tool.name"), args: dig(call, "tool.args") })),
    );
  return [
    ...readLooseContent(output ?? attributes["ai.response.text"]),
    ...readLooseCalls(decoded(attributes["ai.response.toolCalls"])),
  ];
}

/** What a tool's span says it returned, if it says. */
export function resultIn({ attributes }: Span): Utterance | undefined {
  const output =
    attributes["gen_ai.tool.call.result"] ??
    attributes["gen_ai.output"] ??
    attributes["gcp.vertex.agent.tool_response"];
  if (output === undefined) return undefined;
  const tool = asString(attributes["gen_ai.tool.name"]);
  const callId = attributes["gen_ai.tool.call.id"] ?? tool;
  return { role: "tool", parts: [readLooseResult(callId, output, tool)] };
}

export function toolsOf({ attributes, place }: Span): ToolDefinition[] {
  const tools = firstList(
    () => decoded(attributes["gen_ai.tool.definitions"]),
    () => numbered(attributes, "llm.request.functions"),
    () => dig(adkRequest(attributes), "config", "tools"),
  )
    ?.map(decoded)
    .filter(isObject)
    .map((tool) => ({ ...tool, parameters: decoded(tool.parameters ?? tool.input_schema) }));
  return readTools({ tools }, undefined, place);
}

const named = (...names: string[]) => names.map((name) => `gen_ai.usage.${name}`);

export const readSpanUsage = usageReader(
  {
    inputTokens: named("input_tokens", "prompt_tokens"),
    cacheReadTokens: named("cache_read.input_tokens", "cache_read_input_tokens"),
    cacheWriteTokens: named(
      "cache_creation.input_tokens",
      "cache_write.input_tokens",
      "cache_creation_input_tokens",
    ),
    outputTokens: named("output_tokens", "completion_tokens"),
    reasoningTokens: named("reasoning.output_tokens", "reasoning_tokens"),
  },
  // The convention includes cached tokens, but some instrumentations pass on Anthropic's count.
  (usage) =>
    usage.inputTokens < (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0)
      ? addCached(usage)
      : usage,
);

function firstList(...sources: (() => unknown)[]): readonly unknown[] | undefined {
  for (const source of sources) {
    const list = asArray(source());
    if (list?.length) return list;
  }
  return undefined;
}

const bodyOf = (attributes: JsonObject) =>
  asObject(decoded(attributes["gen_ai.event.content"])) ?? attributes;

/** The list that keys such as "gen_ai.prompt.0.role" spell out. */
function numbered(attributes: JsonObject, prefix: string): JsonObject[] {
  const entries = new Map<number, [string, unknown][]>();
  for (const [key, value] of Object.entries(attributes)) {
    const [, index, rest] =
      (key.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (rest) appendTo(entries, Number(index), [rest, value]);
  }
  return [...entries].sort(([a], [b]) => a - b).map(([, fields]) => Object.fromEntries(fields));
}

function readSaid(value: unknown, usualRole: Role): Utterance[] {
  const message = asObject(value) ?? { content: value };
  const role = ROLES.get(readKeyword(message.role)) ?? usualRole;
  // Text that is a list of typed blocks is those blocks, encoded.
  const isEncoded =
    /^\[\s*\{/.test(asString(message.content) ?? "") && dig(decoded(message.content), 0, "type");
  const parts = readLooseParts(
    message.parts ?? (isEncoded ? decoded(message.content) : message.content),
  );
  if (!parts.some(isCall))
    parts.push(...readLooseCalls(decoded(message.tool_calls) ?? numbered(message, "tool_calls")));

  const results = parts.filter(({ kind }) => kind === "result");
  const rest = parts.filter(({ kind }) => kind !== "result");
  if (role === "tool" && results.length === 0) {
    const callId = message.tool_call_id ?? message.id ?? message.name;
    return [{ role, parts: [readLooseResult(callId, message.content ?? message.parts)] }];
  }
  return [
    ...results.map((result): Utterance => ({ role: "tool", parts: [result] })),
    ...(rest.length > 0 ? [{ role: role === "tool" ? "user" : role, parts: rest } as const] : []),
  ];
}
