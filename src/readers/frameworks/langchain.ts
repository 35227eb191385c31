/** LangChain messages in any of their saved shapes, and the LangGraph states that hold them. */
import { InputError, type Place } from "../../base/error";
import {
  findList,
  asArray,
  asObject,
  asString,
  dig,
  stringifyJson,
  type JsonObject,
} from "../../base/json";
import type { CallDraft, TranscriptBuilder } from "../../transcript/builder";
import { isCall, type Part } from "../../transcript/parts";
import type { Role } from "../../transcript/transcript";
import { expectObject, readEach, readKeyword, readTime } from "../shared/fields";
import { messageLines, type LogFormat } from "../format";
import {
  readLooseCalls,
  readLooseContent,
  readLooseParts,
  reasoningParts,
  readLooseResult,
} from "../shared/loose";
import { OPENAI_ROLES } from "../openai/chat-message";
import { addUserMessage } from "../shared/user-message";
import { readAnthropicUsage, readOpenAiUsage, usageReader } from "../shared/usage";

/** A bare list, a state, a snapshot, a checkpoint, and a traced run. */
const LIST_PATHS = [
  [],
  ["messages"],
  ["values", "messages"],
  ["channel_values", "messages"],
  ["checkpoint", "channel_values", "messages"],
  ["outputs", "messages"],
  ["output", "messages"],
];

const ROLES = new Map<string, Role>([...OPENAI_ROLES, ["human", "user"], ["ai", "assistant"]]);

/** The fields of a message, and its kind: "human" for a HumanMessage or a HumanMessageChunk. */
function unwrap(message: unknown): { kind: string; fields: JsonObject } {
  const isConstructor = dig(message, "lc") !== undefined;
  const type = isConstructor ? asArray(dig(message, "id"))?.at(-1) : dig(message, "type");
  return {
    kind: readKeyword(type).replace(/message(?:chunk)?$/, ""),
    fields: asObject(dig(message, isConstructor ? "kwargs" : "data") ?? message) ?? {},
  };
}

function isOwn(message: unknown): boolean {
  const { kind, fields } = unwrap(message);
  return (kind === "human" || kind === "ai") && "content" in fields;
}

export const langChain: LogFormat = {
  id: "langchain",
  title: "LangChain and LangGraph",
  document: {
    recognises: (document) => findList(document, LIST_PATHS, isOwn) !== undefined,
    read: (document, builder, place) =>
      readEach(findList(document, LIST_PATHS, isOwn), builder, place, readMessage),
  },
  lines: messageLines(isOwn, readMessage),
};

function readMessage(message: unknown, builder: TranscriptBuilder, place: Place): void {
  const { kind, fields } = unwrap(expectObject(message, place, "a message"));
  if (kind === "remove") return builder.skip("RemoveMessage");
  const role = ROLES.get(kind) ?? ROLES.get(readKeyword(fields.role));
  if (!role) {
    const found = stringifyJson(fields.role ?? kind);
    throw new InputError(
      place,
      `this message is of the type ${found}; expected human, ai, system or tool`,
    );
  }
  const name = asString(fields.name) || undefined;
  const time = readTime(dig(fields, "response_metadata", "created_at"));
  // The agents of a graph share its state, and each is sent the others' messages as they are.
  const draft = { place, time, handedOn: true };

  if (role === "assistant") {
    builder.add({ ...draft, role, author: name, parts: readReply(fields) }, readCall(fields));
  } else if (role === "tool") {
    const isError = fields.status === "error";
    const result = readLooseResult(fields.tool_call_id ?? name, fields.content, name, isError);
    builder.add({ ...draft, role, parts: [result] });
  } else if (role === "system") {
    builder.add({ ...draft, role, name, parts: readLooseContent(fields.content) });
  } else {
    const compaction = dig(fields, "additional_kwargs", "lc_source") === "summarization";
    const parts = readLooseParts(fields.content);
    addUserMessage(builder, { ...draft, name, parts, compaction, typed: !compaction });
  }
}

/** A call is stored up to three times: as LangChain parsed it, in the content, and as the provider sent it. */
function readReply(fields: JsonObject): Part[] {
  const { content, tool_calls, invalid_tool_calls, additional_kwargs } = fields;
  const parts = readLooseParts(content);
  const legacy = dig(additional_kwargs, "function_call");
  const calls = [
    [...readLooseCalls(tool_calls), ...readLooseCalls(invalid_tool_calls)],
    parts.filter(isCall),
    readLooseCalls(dig(additional_kwargs, "tool_calls") ?? (legacy && [legacy])),
  ].find(({ length }) => length > 0);
  return [
    ...reasoningParts(dig(additional_kwargs, "reasoning_content")),
    ...parts.filter((part) => !isCall(part)),
    ...(calls ?? []),
  ];
}

function readCall({ response_metadata: metadata, usage_metadata }: JsonObject): CallDraft {
  const raw = dig(metadata, "token_usage") ?? dig(metadata, "usage");
  const own = readOpenAiUsage(raw) ?? readAnthropicUsage(raw);
  const usage = readUsage(usage_metadata) ?? own;
  return {
    model: asString(dig(metadata, "model_name") ?? dig(metadata, "model")),
    // Where LangChain splits cache writes by lifetime, it gives their total as zero.
    usage: usage && {
      ...usage,
      cacheWriteTokens:
        usage.cacheWriteTokens || own?.cacheWriteTokens || usage.cacheWriteHourTokens,
    },
  };
}

/** Its input includes cached tokens, whatever the provider. */
const readUsage = usageReader({
  inputTokens: ["input_tokens"],
  cacheReadTokens: ["input_token_details/cache_read"],
  cacheWriteTokens: ["input_token_details/cache_creation"],
  cacheWriteHourTokens: ["input_token_details/ephemeral_1h_input_tokens"],
  outputTokens: ["output_tokens"],
  reasoningTokens: ["output_token_details/reasoning"],
});
