/**
 * Reads Gemini CLI's log of edits to its list of messages as writes, rewinds, rewrites and
 * compressions.
 */
import { within, type Place } from "../../base/error";
import {
  asArray,
  asObject,
  asString,
  dig,
  isObject,
  isSameJson,
  type JsonObject,
} from "../../base/json";
import { isCall, joinText, type Part } from "../../transcript/parts";
import { readKeyword } from "../shared/fields";
import type { LogRecord } from "../format";
import { readGeminiParts } from "./contents";

export interface ChatRecord {
  readonly kind: "message";
  /** The record as it was first sent. A later write of its id completes it. */
  record: LogRecord;
  /** The record as the history now has it. */
  latest: LogRecord;
}

export type ChatChange =
  | ChatRecord
  | { readonly kind: "rewind"; readonly to: ChatRecord; readonly place: Place }
  /** The text of its results, or of the session's context, has changed. */
  | { readonly kind: "rewrite"; readonly of: ChatRecord; readonly record: LogRecord }
  | { readonly kind: "compression"; readonly history: readonly ChatRecord[] }
  | { readonly kind: "unknown"; readonly record: LogRecord };

export const isHeader = (value: unknown) =>
  isObject(value) && "sessionId" in value && "projectHash" in value;

/** Any other type is a note to the person, such as "info" or "error". */
export const isSent = ({ type }: JsonObject) => ["user", "gemini"].includes(readKeyword(type));

export const isSessionContext = (parts: readonly Part[]) =>
  joinText(parts).startsWith("<session_context>");

/** Its content and its calls, which are beside the content until the history is written again. */
export function partsOf({ content, toolCalls }: JsonObject): Part[] {
  const parts = readGeminiParts(content).filter(({ kind }) => kind !== "reasoning");
  if (parts.some(isCall)) return parts;
  const calls = asArray(toolCalls)?.filter(isObject) ?? [];
  return parts.concat(
    readGeminiParts(calls.map(({ id, name, args }) => ({ functionCall: { id, name, args } }))),
  );
}

/** A message's text, without the results and session context that can be rewritten in place. */
function gistOf(message: JsonObject): string {
  const parts = partsOf(message);
  if (isSessionContext(parts)) return "context";
  return joinText(parts.filter(({ kind }) => kind !== "result")).replace(/\s/g, "");
}

export class GeminiChat {
  readonly changes: ChatChange[] = [];
  title: string | undefined;
  /** The messages of the current branch, in order, by id. */
  private current = new Map<unknown, ChatRecord>();
  /** The new messages on the latest lines. Those just before a patch are part of it. */
  private batch: ChatRecord[] = [];

  read(record: LogRecord): void {
    const { value, place } = record;
    const isMessage = "type" in value && !isHeader(value);
    const fields = isHeader(value) ? value : asObject(value.$set);
    if (isMessage) this.write(record);
    else if ("$rewindTo" in value) this.rewind(value.$rewindTo, place);
    else if (isObject(value.$patch)) this.patch(value.$patch, place);
    else if (fields) this.set(fields, fields === value ? place : within(place, "$set"));
    else this.changes.push({ kind: "unknown", record });
    if (!isMessage) this.batch = [];
  }

  private write(record: LogRecord): void {
    const id = record.value.id ?? record;
    const earlier = this.current.get(id);
    if (earlier) return void (earlier.record = earlier.latest = record);
    const written: ChatRecord = { kind: "message", record, latest: record };
    this.changes.push(written);
    this.current.set(id, written);
    this.batch.push(written);
  }

  private rewind(id: unknown, place: Place): void {
    const to = this.current.get(id);
    if (!to) return;
    this.changes.push({ kind: "rewind", to, place });
    const ids = [...this.current.keys()];
    for (const abandoned of ids.slice(ids.indexOf(id))) this.current.delete(abandoned);
  }

  private set({ summary, messages }: JsonObject, place: Place): void {
    this.title = asString(summary) ?? this.title;
    const records = asArray(messages)?.map((value, index) => ({
      value: asObject(value) ?? { value },
      place: within(place, "messages", index),
    }));
    if (records) this.replace(records, place);
  }

  private patch(patch: JsonObject, place: Place): void {
    const records = new Map([...this.current].map(([id, { latest }]) => [id, latest]));
    for (const update of [patch, ...(asArray(patch.updates) ?? [])]) {
      const [id, content] = [dig(update, "id"), dig(update, "content")];
      const value = records.get(id)?.value;
      // New content is the whole turn, and a patch to a call's result repeats one to the next turn.
      if (value && content) records.set(id, { value: { ...value, content, toolCalls: [] }, place });
    }
    for (const id of asArray(patch.removeIds) ?? []) records.delete(id);
    const order = new Set([...(asArray(patch.orderIds) ?? []), ...records.keys()]);

    const unsent = this.batch.filter(({ record }) => !record.value.tokens);
    if (unsent.length === this.batch.length) {
      this.changes.length -= unsent.length;
      for (const { record } of unsent) this.current.delete(record.value.id);
    }
    const patched = [...order].flatMap((id) => records.get(id) ?? []);
    this.replace(patched, place);
  }

  /** The whole list is written again after a rewind, on resuming, and by masking or a compression. */
  private replace(records: readonly LogRecord[], place: Place): void {
    const before = [...this.current].filter(([, { latest }]) => isSent(latest.value));
    const after = records.filter(({ value }) => isSent(value));
    const pairs = before.flatMap(([, written], at) =>
      after[at] ? [[written, after[at]] as const] : [],
    );
    const isSame = ([{ latest }, { value }]: (typeof pairs)[number]) =>
      latest.value.id === value.id && gistOf(latest.value) === gistOf(value);
    if (!pairs.every(isSame)) return this.compress(after);

    for (const [written, record] of pairs) {
      if (isSameJson(written.latest.value, record.value)) continue;
      written.latest = record;
      this.changes.push({ kind: "rewrite", of: written, record });
    }
    this.rewind(before[after.length]?.[0], place);
    const paired = new Set(pairs.map(([, record]) => record));
    for (const record of records)
      if (!paired.has(record) && !this.current.has(record.value.id)) this.write(record);
  }

  private compress(records: readonly LogRecord[]): void {
    const history = records.map((record): ChatRecord => ({
      kind: "message",
      record,
      latest: record,
    }));
    this.changes.push({ kind: "compression", history });
    this.current = new Map(history.map((written) => [written.record.value.id ?? written, written]));
  }
}
