/** One OpenAI Chat message, with the fields that agent frameworks add to it. */
import { within, type Place } from "../../base/error";
import { asArray, asObject, asString, dig, omit, type JsonObject } from "../../base/json";
import type { CallDraft, MessageDraft, MessageSink } from "../../transcript/builder";
import { joinText, textPart, type CallPart, type Content } from "../../transcript/parts";
import type { Role } from "../../transcript/transcript";
import {
  expectObject,
  readContentWith,
  readKeyword,
  readOpaque,
  readRole,
  asText,
  readTime,
} from "../shared/fields";
import { readOpenAiUsage } from "../shared/usage";
import { reasoningParts } from "../shared/loose";

export const OPENAI_ROLES = new Map<string, Role>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["assistant", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
]);

/** Bookkeeping by SWE-agent, mini-swe-agent and stored completions, which the API would refuse. */
const LOG_KEYS = [
  ...["action", "agent", "content_parts", "extra", "is_demo", "message_type", "model"],
  ...["thought", "timestamp", "tool_call_ids", "usage"],
];

/** How agents without structured calls open a command's output. */
const OBSERVATION =
  /^\s*(?:<returncode>|<tool_response>|(?:Observation|OBSERVATION):|EXECUTION RESULT of )/;

/** How mini-swe-agent's interactive mode passes on what a person typed. */
const NEW_TASK = /^The user added a new task/;
const QUOTED_PERSON = /^(?:Command not executed\. The user rejected|Interrupted by user)/;

export interface OpenAiContext {
  /** Whatever follows a reply in the user's role is a command's output. */
  repliesAreObserved?: boolean;
  /** The completion that this message was the answer of. */
  response?: unknown;
}

export function readOpenAiMessage(
  value: unknown,
  builder: MessageSink,
  place: Place,
  context: OpenAiContext = {},
): void {
  const message = expectObject(value, place, "a message");
  const role = readRole(message, OPENAI_ROLES, place);
  const content = readContentWith(readContentPart, message.content ?? message.content_parts);
  const name = asString(message.name) || undefined;
  // SWE-agent gives each agent a thread of its own.
  const thread = asString(message.agent);
  const response = context.response ?? dig(message, "extra", "response") ?? message;
  const draft: MessageDraft = {
    role,
    parts: content,
    name: role === "tool" ? undefined : name,
    dialect: "openai",
    raw: withoutLogKeys(message),
    place,
    audience: thread ? [thread] : undefined,
    time: readTime(dig(response, "created") ?? message.timestamp),
  };

  if (role === "assistant") {
    const parts = [
      // OpenAI has no field for reasoning, but compatible servers use these.
      ...reasoningParts(message.reasoning_content ?? message.reasoning),
      ...content,
      ...(typeof message.refusal === "string" ? [textPart(message.refusal)] : []),
      ...readCalls(message, place),
    ];
    const call: CallDraft = {
      model: asString(dig(response, "model")),
      usage: readOpenAiUsage(dig(response, "usage")),
    };
    builder.add({ ...draft, parts, author: thread ?? name }, message.is_demo ? undefined : call);
  } else if (role === "tool") {
    const callId = asText(message.tool_call_id ?? dig(message, "tool_call_ids", 0));
    builder.add({ ...draft, parts: [{ kind: "result", callId, tool: name, content }] });
  } else if (role === "user" && isObservation(message, joinText(content), builder, context)) {
    const quotesPerson = QUOTED_PERSON.test(joinText(content));
    builder.add({
      ...draft,
      parts: [{ kind: "result", tool: "observation", content, quotesPerson }],
    });
  } else {
    builder.add({ ...draft, typed: role === "user" && !message.is_demo });
  }
}

function isObservation(
  message: JsonObject,
  text: string,
  { last, hasCalls }: MessageSink,
  { repliesAreObserved }: OpenAiContext,
): boolean {
  if (last?.role !== "assistant" || NEW_TASK.test(text)) return false;
  // SWE-agent calls the task an observation too, and it may follow a demonstration.
  if (message.message_type === "observation") return hasCalls || message.is_demo === true;
  return repliesAreObserved === true || OBSERVATION.test(text);
}

export function withoutLogKeys(message: JsonObject): JsonObject {
  const unset = ["name", "tool_calls"].filter((key) => message[key] === null);
  const raw = omit(message, [...LOG_KEYS, ...unset]);
  const role = readKeyword(raw.role);
  return role === raw.role ? raw : { ...raw, role };
}

function readContentPart(part: unknown): Content {
  if (typeof part === "string") return textPart(part);
  const raw = asObject(part);
  if (raw?.type === "text") return { kind: "text", text: asText(raw.text), raw };
  const url = asString(dig(raw, "image_url", "url") ?? raw?.image_url);
  if (url === undefined) return readOpaque(part);
  return { kind: "image", url, detail: asString(dig(raw, "image_url", "detail")), raw };
}

function readCalls(message: JsonObject, place: Place): CallPart[] {
  const legacy = asObject(message.function_call);
  const calls = asArray(message.tool_calls) ?? [];
  if (legacy && calls.length === 0) {
    return [{ kind: "call", id: "", tool: asText(legacy.name), args: asText(legacy.arguments) }];
  }
  return calls.map((call, index) => {
    const at = within(place, "tool_calls", index);
    const raw = expectObject(call, at, "a tool call");
    const target = expectObject(raw.function ?? raw.custom, at, 'its "function"');
    const args = asText(target.arguments ?? target.input);
    return { kind: "call", id: asText(raw.id), tool: asText(target.name), args, raw };
  });
}
