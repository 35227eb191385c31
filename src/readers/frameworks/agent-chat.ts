/** AutoGen's AgentChat, from release 0.4: messages that the team shares, and each agent's own events. */
import { findList, asArray, asObject, dig, isObject } from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import { expectObject, readEach, readOpaque, asText, readTime } from "../shared/fields";
import { gathered, type LogFormat, type LogRecord } from "../format";
import { groupChat, PERSON } from "./group-chat";
import { readLooseCalls, readLooseContent, readLooseResult } from "../shared/loose";
import { readOpenAiUsage } from "../shared/usage";

const isOwn = (value: unknown) =>
  typeof dig(value, "source") === "string" &&
  (dig(value, "models_usage") !== undefined ||
    /\w(?:Message|Event)\b/.test(asText(dig(value, "type"))));

/** A bare list, a task's result, and the saved state of a team. */
function findMessages(document: unknown) {
  const teams = Object.keys(asObject(dig(document, "agent_states")) ?? {});
  const paths = [
    ...[[], ["messages"], ["task_result", "messages"], ["message_thread"]],
    ...teams.map((name) => ["agent_states", name, "message_thread"]),
  ];
  return findList(document, paths, isOwn);
}

export const agentChat: LogFormat = {
  id: groupChat.id,
  title: groupChat.title,
  document: {
    recognises: (document) => findMessages(document) !== undefined,
    read(document, builder, place) {
      const records: LogRecord[] = [];
      readEach(findMessages(document), builder, place, (message, _, at) =>
        records.push({ value: expectObject(message, at, "a message"), place: at }),
      );
      readMessages(records, builder);
    },
  },
  changes: {
    recognises: isOwn,
    start: () => gathered((records) => [(builder) => readMessages(records, builder)]),
  },
};

function readMessages(records: readonly LogRecord[], builder: TranscriptBuilder): void {
  const team = [...new Set(records.map(({ value }) => asText(value.source)))];
  for (const { value, place } of records) {
    const author = asText(value.source);
    const type = asText(value.type);
    const usage = readOpenAiUsage(value.models_usage);
    const time = readTime(value.created_at);
    const parts = readLooseContent(asArray(value.content)?.map(labelImage) ?? value.content);
    const reply = { role: "assistant", author, parts, place, time } as const;

    if (asArray(value.context)?.length)
      builder.skipUnknown(`${type} context`, value.context, place);
    if (!author) {
      builder.skipUnknown(type || "record without a source", value, place);
    } else if (type === "ToolCallRequestEvent") {
      const calls = readLooseCalls(value.content);
      builder.add({ ...reply, parts: calls, audience: [author] }, { usage });
    } else if (type === "ToolCallExecutionEvent") {
      const results = asArray(value.content)?.filter(isObject) ?? [];
      for (const { call_id, name, content, is_error } of results) {
        const result = readLooseResult(call_id, content, name, is_error === true);
        builder.add({ role: "tool", parts: [result], audience: [author], place, time });
      }
    } else if (type === "ToolCallSummaryMessage" || type === "HandoffMessage") {
      // Each tells the team of a result that its author already has.
      builder.add({ ...reply, audience: team.filter((name) => name !== author) });
    } else if (type === "ModelClientStreamingChunkEvent") {
      builder.skip(type);
    } else if (type === "ThoughtEvent" || (type.endsWith("Event") && usage)) {
      builder.add({ ...reply, audience: [author] }, usage && { usage });
    } else if (type.endsWith("Event") || type === "StopMessage") {
      builder.add({ ...reply, parts: [readOpaque(value)], audience: [] });
    } else if (PERSON.test(author)) {
      builder.add({ role: "user", parts, place, time, typed: true });
    } else {
      builder.add(reply, { usage });
    }
  }
}

/** An image is saved as its data alone. */
const labelImage = (block: unknown) =>
  isObject(block) && typeof block.data === "string" ? { type: "image", ...block } : block;
