import { within, type Place } from "../../base/error";
import { asArray, asString, dig, type JsonObject } from "../../base/json";
import type { MessageSink } from "../../transcript/builder";
import type { Role } from "../../transcript/transcript";
import { readBlocks } from "./content";
import { addUserMessage } from "../shared/user-message";
import { findEnvelope, readEnvelope, readMessages } from "../shared/envelope";
import { expectObject, readRole, readTime } from "../shared/fields";
import { messageLines, type LogFormat } from "../format";
import { isRequest, oneByOne, readRequest } from "../request";
import { readAnthropicUsage, usageReader } from "../shared/usage";

const ROLES = new Map<string, Role>([
  ["user", "user"],
  ["assistant", "assistant"],
  ["system", "system"],
]);

const OWN_BLOCKS = new Set<unknown>(["tool_use", "tool_result", "thinking", "redacted_thinking"]);

function hasOwnBlocks(message: unknown): boolean {
  const blocks = asArray(dig(message, "content")) ?? [];
  return blocks.some((block) => OWN_BLOCKS.has(dig(block, "type")) || dig(block, "source", "type"));
}

/** A conversation of plain text reads the same in both chat formats, so the envelope decides. */
function hasOwnFields(body: JsonObject, list: readonly unknown[]): boolean {
  const isChatOnly = (message: unknown) =>
    dig(message, "tool_calls") !== undefined || dig(message, "role") === "tool";
  if (list.some(isChatOnly) || dig(body, "tools", 0, "function") || "choices" in body) return false;
  return (
    "system" in body ||
    (typeof body.system_prompt === "string" && "sessionId" in body) ||
    dig(body, "tools", 0, "input_schema") !== undefined ||
    (/^claude/i.test(asString(body.model) ?? "") && dig(list, 0, "role") !== "system")
  );
}

export const anthropicMessages: LogFormat = {
  id: "anthropic-messages",
  title: "Anthropic Messages",

  document: {
    recognises(document) {
      const envelope = findEnvelope(document);
      if (!envelope) return false;
      return envelope.list.some(hasOwnBlocks) || hasOwnFields(envelope.body, envelope.list);
    },

    read(document, builder, place) {
      if (isRequest("anthropic", document))
        return readRequest("anthropic", document, builder, place, oneByOne(readAnthropicMessage));
      const { body, list, path } = readEnvelope(document, "anthropic", builder, place);
      const systemKey = "system" in body ? "system" : "system_prompt";
      if (body[systemKey]) {
        const at = within(place, ...path.slice(0, -1), systemKey);
        const parts = readBlocks(body[systemKey]);
        builder.add({ role: "system", parts, dialect: "anthropic", place: at });
      }
      readMessages({ list, path }, builder, place, readAnthropicMessage);
      const response = dig(document, "response");
      if (dig(response, "role")) readAnthropicMessage(response, builder, within(place, "response"));
    },
  },

  lines: messageLines((record) => "role" in record && hasOwnBlocks(record), readAnthropicMessage),
};

export function readAnthropicMessage(value: unknown, builder: MessageSink, place: Place): void {
  const message = expectObject(value, place, "a message");
  const role = readRole(message, ROLES, place);
  const time = readTime(message.ts ?? message.timestamp);
  const draft = { parts: readBlocks(message.content), dialect: "anthropic", place, time } as const;
  if (role === "user") return addUserMessage(builder, { ...draft, typed: true });

  const model = asString(message.model ?? dig(message, "modelInfo", "id"));
  const usage = readAnthropicUsage(message.usage) ?? readClineUsage(message.metrics);
  builder.add({ ...draft, role }, role === "assistant" ? { model, usage } : undefined);
}

/** Unlike Anthropic's, Cline's input count includes cached tokens. */
const readClineUsage = usageReader({
  inputTokens: ["inputTokens"],
  cacheReadTokens: ["cacheReadTokens"],
  cacheWriteTokens: ["cacheWriteTokens"],
  outputTokens: ["outputTokens"],
});
