/** Gemini CLI sessions: one document, or a log of changes in which the later write of an id wins. */
import { within, type Place } from "../base/error";
import { asArray, asString, dig, isObject, type JsonObject } from "../base/json";
import type { MessageDraft, TranscriptBuilder } from "../transcript/builder";
import { isCall, textOf, type Part } from "../transcript/parts";
import { expectObject, readKeyword, readText, readTime } from "./fields";
import type { ChangeLog, Format, LogRecord, ReadRun } from "./format";
import { readGeminiParts } from "./gemini-contents";
import { addUserMessage } from "./user-message";
import { addThoughts, usageReader } from "./usage";

const isHeader = (value: unknown) =>
  isObject(value) && "sessionId" in value && "projectHash" in value;

export const geminiCli: Format = {
  id: "gemini-cli",
  title: "Gemini CLI",
  document: {
    recognises: isHeader,
    runs(document, place) {
      const log = new SessionLog();
      log.read({ value: expectObject(document, place, "a session"), place });
      return log.runs();
    },
  },
  changes: {
    // A header that has its messages is a whole session.
    recognises: (record) =>
      (isHeader(record) && !record.messages) || "$set" in record || record.type === "gemini",
    start: () => new SessionLog(),
  },
};

interface Written {
  record: LogRecord;
  /** It is a copy, in the history that a compression put in place of the old one. */
  readonly isCopy?: boolean;
}

type Event = Written | { readonly rewindsTo: Written; readonly place: Place };

class SessionLog implements ChangeLog {
  private readonly events: Event[] = [];
  /** The messages of the current branch, in order, by id. */
  private readonly current = new Map<unknown, Written>();

  read({ value, place }: LogRecord): void {
    const isSet = "$set" in value;
    if ("$rewindTo" in value) return this.rewind(value.$rewindTo, place);
    if (!isSet && !isHeader(value)) return this.write({ value, place });
    const path = isSet ? ["$set", "messages"] : ["messages"];
    const messages = asArray(dig(value, ...path))?.map((message, index) => {
      const at = within(place, ...path, index);
      return { value: expectObject(message, at, "a message"), place: at };
    });
    if (messages) this.replace(messages, place);
  }

  runs(): ReadRun[] {
    return [(builder) => build(this.events, builder)];
  }

  private write(record: LogRecord): void {
    const id = record.value.id ?? record;
    const earlier = this.current.get(id);
    if (earlier) return void (earlier.record = record);
    const written = { record };
    this.events.push(written);
    this.current.set(id, written);
  }

  private rewind(id: unknown, place: Place): void {
    const rewindsTo = this.current.get(id);
    if (!rewindsTo) return;
    this.events.push({ rewindsTo, place });
    const ids = [...this.current.keys()];
    for (const abandoned of ids.slice(ids.indexOf(id))) this.current.delete(abandoned);
  }

  /** The whole list is written again after a rewind, on resuming, and by a compression. */
  private replace(messages: readonly LogRecord[], place: Place): void {
    const kept = new Set(messages.map(({ value }) => value.id));
    const added = messages.filter(({ value }) => !this.current.has(value.id));
    const sent = [...this.current].filter(([, { record }]) => roleOf(record.value));
    if (added.length === 0) {
      const [firstDropped] = sent[sent.findLastIndex(([id]) => kept.has(id)) + 1] ?? [];
      return this.rewind(firstDropped, place);
    }
    if (sent.every(([id]) => kept.has(id))) return added.forEach((record) => this.write(record));

    for (const [id] of sent) if (!kept.has(id)) this.current.delete(id);
    for (const record of messages) {
      const copy = { record, isCopy: true };
      this.events.push(copy);
      if (!this.current.has(record.value.id)) this.current.set(record.value.id, copy);
    }
  }
}

/** Any other type is a note to the person, such as "info" or "error". */
function roleOf({ type }: JsonObject): "user" | "assistant" | undefined {
  return readKeyword(type) === "user"
    ? "user"
    : readKeyword(type) === "gemini"
      ? "assistant"
      : undefined;
}

function build(events: readonly Event[], builder: TranscriptBuilder): void {
  const indexes = new Map<Written, number>();
  events.forEach((event, at) => {
    if ("rewindsTo" in event)
      return builder.rewind(indexes.get(event.rewindsTo) ?? Infinity, { place: event.place });
    indexes.set(event, builder.messages.length);
    const { value, place } = event.record;
    const parts = readGeminiParts(value.content);
    const time = readTime(value.timestamp);
    const draft = { parts, dialect: "gemini", place, time, compaction: event.isCopy } as const;
    const role = roleOf(value);
    if (role === "assistant") {
      const next = events[at + 1];
      addReply(value, draft, next && "record" in next ? next.record.value : {}, builder);
    } else if (role === "user") {
      const isOwn = (part: Part) =>
        part.kind === "result" || textOf(part).startsWith("<session_context>");
      addUserMessage(builder, { ...draft, typed: !event.isCopy && !parts.some(isOwn) });
    } else {
      builder.add({ ...draft, role: "user", audience: [] });
    }
  });
}

function addReply(
  { thoughts, tokens, toolCalls, model }: JsonObject,
  draft: Omit<MessageDraft, "role">,
  next: JsonObject,
  builder: TranscriptBuilder,
): void {
  const calls = asArray(toolCalls)?.filter(isObject) ?? [];
  const usage = readUsage(tokens);
  const thought = (asArray(thoughts) ?? [])
    .map((each) => `${readText(dig(each, "subject"))}: ${readText(dig(each, "description"))}`)
    .join("\n");
  const parts: Part[] = [
    ...(thought || usage?.reasoningTokens ? [{ kind: "reasoning", text: thought } as const] : []),
    ...draft.parts.filter(({ kind }) => kind !== "reasoning"),
    ...(draft.parts.some(isCall)
      ? []
      : readGeminiParts(calls.map(({ id, name, args }) => ({ functionCall: { id, name, args } })))),
  ];
  const call = draft.compaction ? undefined : { model: asString(model), usage };
  builder.add({ ...draft, role: "assistant", parts }, call);

  // Newer releases write each result again in the next message, which is the one that was sent.
  const sentNext = new Set(
    asArray(next.content)?.map((part) => dig(part, "functionResponse", "id")),
  );
  for (const { id, result, timestamp } of calls) {
    if (!result || (id !== undefined && sentNext.has(id))) continue;
    const time = readTime(timestamp) ?? draft.time;
    addUserMessage(builder, { ...draft, parts: readGeminiParts(result), time });
  }
}

const readUsage = usageReader(
  {
    inputTokens: ["input"],
    cacheReadTokens: ["cached"],
    outputTokens: ["output"],
    reasoningTokens: ["thoughts"],
  },
  addThoughts,
);
