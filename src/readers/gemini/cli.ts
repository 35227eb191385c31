/** Gemini CLI sessions: one document, or a log of changes. */
import { asArray, asString, dig, isObject, type JsonObject } from "../../base/json";
import type { MessageDraft, MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import type { Injected } from "../../transcript/injected";
import { joinText, textOf, type Part } from "../../transcript/parts";
import { resultOf, type Message } from "../../transcript/transcript";
import { expectObject, readKeyword, asText, readTime } from "../shared/fields";
import type { ChangeLog, LogFormat, LogRecord } from "../format";
import {
  isHeader,
  isSent,
  isSessionContext,
  partsOf,
  GeminiChat,
  type ChatRecord,
} from "./cli-session";
import { readGeminiParts, withToolInput } from "./contents";
import { replaceHistory } from "../shared/history";
import { promptMessages } from "../shared/user-message";
import { addThoughts, usageReader } from "../shared/usage";

const NOTE_TYPES = ["info", "warning", "error"];

/** Where the session's context names the folder, in newer releases and in older. */
const PROJECT = /(?:Workspace Directories:\*\*\s+- |working in the directory: )(.+)/;

export const geminiCli: LogFormat = {
  id: "gemini-cli",
  title: "Gemini CLI",
  document: {
    recognises: isHeader,
    runs(document, place) {
      const log = startLog();
      log.read({ value: expectObject(document, place, "a session"), place });
      return log.runs();
    },
  },
  changes: {
    // A header that has its messages is a whole session.
    recognises: (record) =>
      (isHeader(record) && !record.messages) || "$set" in record || record.type === "gemini",
    start: startLog,
  },
};

function startLog(): ChangeLog {
  const session = new GeminiChat();
  return {
    read: (record) => session.read(record),
    runs: () => [(builder) => new SessionWriter(builder).write(session)],
  };
}

class SessionWriter {
  /** What stands for each message in the transcript. */
  private readonly added = new Map<ChatRecord, Message[]>();
  /** The text of each result that has been rewritten. */
  private readonly rewritten = new Map<Message, string>();

  constructor(private readonly builder: TranscriptBuilder) {}

  write({ changes, title }: GeminiChat): void {
    const { builder } = this;
    builder.title = title;
    changes.forEach((change, at) => {
      const next = changes[at + 1];
      if (change.kind === "message") this.add(change, next?.kind === "message" ? next : undefined);
      else if (change.kind === "compression") this.compress(change.history);
      else if (change.kind === "rewrite") this.rewrite(change.of, change.record);
      else if (change.kind === "unknown") this.skip(change.record);
      else
        builder.rewind(this.added.get(change.to)?.[0]?.index ?? Infinity, { place: change.place });
    });
  }

  private add(written: ChatRecord, next: ChatRecord | undefined): void {
    const { builder } = this;
    const { value } = written.record;
    if (!isSent(value) && !NOTE_TYPES.includes(readKeyword(value.type)))
      return this.skip(written.record);
    const call = { model: asString(value.model), usage: readUsage(value.tokens) };
    const messages = messagesOf(written.record, next?.record.value).map(
      (draft) => builder.add(draft, draft.role === "assistant" ? call : undefined).message,
    );
    this.added.set(written, messages);
    const parts = messages[0]?.parts ?? [];
    if (isSessionContext(parts)) builder.project ??= PROJECT.exec(joinText(parts))?.[1];
  }

  private compress(history: readonly ChatRecord[]): void {
    const drafts = history.map(({ record }, at) =>
      messagesOf(record, history[at + 1]?.record.value),
    );
    const messages = replaceHistory(this.builder, drafts.flat()).reverse();
    history.forEach((written, at) =>
      this.added.set(written, drafts[at]?.flatMap(() => messages.pop() ?? []) ?? []),
    );
  }

  private rewrite(written: ChatRecord, record: LogRecord): void {
    const messages = this.added.get(written) ?? [];
    const drafts = messagesOf(record);
    const results = drafts.flatMap((draft) => resultOf(draft) ?? []);
    for (const earlier of messages) {
      const at = results.findIndex(({ callId }) => callId === resultOf(earlier)?.callId);
      const [result] = at < 0 ? [] : results.splice(at, 1);
      const sent = this.rewritten.get(earlier) ?? joinText(earlier.parts);
      if (!result || textOf(result) === sent) continue;
      this.rewritten.set(earlier, textOf(result));
      this.builder.rewriteResult(earlier, result.content, { place: record.place });
    }

    // On resuming, the context that opens the session is brought up to date.
    const [[earlier], [context]] = [messages, drafts];
    if (!earlier || !context || !isSessionContext(context.parts)) return;
    if (joinText(earlier.parts) === joinText(context.parts)) return;
    const updated = { ...context, time: undefined, replaces: earlier.index };
    messages[0] = this.builder.add(updated).message;
  }

  private skip({ value, place }: LogRecord): void {
    this.builder.skipUnknown(asText(value.type ?? Object.keys(value)[0]), value, place);
  }
}

function messagesOf({ value, place }: LogRecord, next: JsonObject = {}): MessageDraft[] {
  const facts = { dialect: "gemini", place, time: readTime(value.timestamp) } as const;
  const parts = partsOf(value);
  if (!isSent(value)) return [{ ...facts, role: "user", parts, audience: [] }];
  if (readKeyword(value.type) === "user") return inputOf(parts, facts);

  const thought = (asArray(value.thoughts) ?? [])
    .map((each) => `${asText(dig(each, "subject"))}: ${asText(dig(each, "description"))}`)
    .join("\n");
  if (thought || dig(value.tokens, "thoughts")) parts.unshift({ kind: "reasoning", text: thought });

  // Newer releases write each result again in the next message, which is the one that was sent.
  const sentNext = new Set(
    asArray(next.content)?.map((part) => dig(part, "functionResponse", "id")),
  );
  const results = (asArray(value.toolCalls)?.filter(isObject) ?? [])
    .filter(({ id }) => id === undefined || !sentNext.has(id))
    .flatMap(({ result, timestamp }) => {
      const time = readTime(timestamp) ?? facts.time;
      return inputOf(readGeminiParts(result), { ...facts, time }, "file");
    });
  return [{ ...facts, role: "assistant", parts }, ...results];
}

/** `kind` is given to the parts that are not results, where a person cannot have typed them. */
function inputOf(parts: readonly Part[], facts: MessageFacts, kind?: Injected): MessageDraft[] {
  const results = parts.filter((part) => part.kind === "result");
  if (results.length > 0) kind = "file";
  const pieces = parts
    .filter((part) => part.kind !== "result")
    .map((part) => {
      const text = textOf(part).trimStart();
      // Files that a prompt names follow it to its end.
      if (text.startsWith("--- Content from referenced files")) kind = "file";
      if (text.startsWith("<hook_context>")) return { part, injected: "hook" as const };
      return { part, injected: text.startsWith("System: ") ? "reminder" : kind };
    });
  return [
    ...results.map((result) => ({ ...facts, role: "tool" as const, parts: [result] })),
    ...promptMessages(pieces, facts),
  ];
}

const readCounts = usageReader(
  {
    inputTokens: ["input"],
    cacheReadTokens: ["cached"],
    outputTokens: ["output"],
    reasoningTokens: ["thoughts"],
  },
  addThoughts,
);

const readUsage = (tokens: unknown) => withToolInput(readCounts(tokens), dig(tokens, "tool"));
