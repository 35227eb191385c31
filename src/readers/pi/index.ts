/** pi's sessions: a tree of entries, of which the model is sent the branch that ends at the latest. */
import type { Place } from "../../base/error";
import {
  asArray,
  asNumber,
  asObject,
  asString,
  dig,
  isObject,
  type JsonObject,
} from "../../base/json";
import type { MessageDraft, MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import { textPart } from "../../transcript/parts";
import { resultOf, type Message } from "../../transcript/transcript";
import { sessionName } from "../shared/agent-names";
import { asText, readTime } from "../shared/fields";
import type { LogFormat, LogRecord } from "../format";
import { billAside, replaceHistory } from "../shared/history";
import { readLooseContent, readLooseParts } from "../shared/loose";
import { bodyOf, isFailure, kindOf, messagesOf, readPiUsage, setupOf } from "./entries";
import { readTools } from "../shared/tools";

const isHeader = (record: JsonObject) => record.type === "session" && "cwd" in record;

/** The kinds of entry that are known to give the model nothing. */
const UNSENT_KINDS = new Set(["custom", "label", "thinkinglevelchange", "usage"]);

export const pi: LogFormat = {
  id: "pi",
  title: "pi",
  lines: {
    recognises: (record) =>
      isHeader(record) ||
      (record.type === "message" && "parentId" in record && isObject(record.message)),
    start(builder) {
      let session: SessionReader | undefined;
      let count = 0;
      return {
        read(record) {
          if (!session || isHeader(record.value))
            session = new SessionReader(builder, sessionName(++count));
          if (isHeader(record.value)) builder.project ??= asString(record.value.cwd);
          else session.read(record);
        },
      };
    },
  },
};

interface PiEntry extends LogRecord {
  readonly parent: PiEntry | undefined;
  /** Its place on any branch that has it. */
  readonly depth: number;
  /** What it added to the transcript when it last joined the current branch. */
  added: readonly Message[];
}

type Sendable = Pick<PiEntry, "value" | "depth">;

class SessionReader {
  private readonly entries = new Map<unknown, PiEntry>();
  private readonly branch: PiEntry[] = [];
  /** The latest copy of each result, by the id of its call. */
  private readonly results = new Map<unknown, Message>();
  /** The transcript's history differs from the branch's, so it must be restated before the next message. */
  private isStale = false;

  constructor(
    private readonly builder: TranscriptBuilder,
    private readonly agent: string,
  ) {}

  read({ value, place }: LogRecord): void {
    const latest = this.branch.at(-1);
    // The first version has no tree, and a parent's line may be damaged.
    const parent =
      value.parentId === null ? undefined : (this.entries.get(value.parentId) ?? latest);
    const entry = { value, place, parent, depth: parent ? parent.depth + 1 : 0, added: [] };
    if (value.id !== undefined) this.entries.set(value.id, entry);
    if (parent !== latest) this.switchTo(parent, this.factsOf(entry));
    this.enter(entry, true);

    const { usage, model } = bodyOf(value);
    if (kindOf(value) !== "assistant")
      billAside(this.builder, this.agent, readPiUsage(usage, model));
  }

  private switchTo(target: PiEntry | undefined, facts: MessageFacts): void {
    const rejoined: PiEntry[] = [];
    let fork = target;
    for (; fork && this.branch[fork.depth] !== fork; fork = fork.parent) rejoined.push(fork);
    const abandoned = this.branch.splice(fork ? fork.depth + 1 : 0).flatMap(({ added }) => added);
    if (abandoned[0]) this.builder.rewind(abandoned[0].index, facts);
    // pi brings back what the abandoned branch had compacted or edited, and a rewind does not.
    this.isStale ||= abandoned.some(
      ({ compaction, replaces }) => compaction || replaces !== undefined,
    );
    for (const entry of rejoined.reverse()) this.enter(entry, false);
    this.declare(facts);
  }

  /** An entry that is not new is on a branch that the run has come back to. Its call was made before. */
  private enter(entry: PiEntry, isNew: boolean): void {
    const { builder } = this;
    const { value } = entry;
    const kind = kindOf(value);
    const facts = this.factsOf(entry);
    const messages = this.messagesOf(entry, facts);
    const before = builder.messages.length;
    if (messages && this.isStale) this.restate(facts.place);
    this.branch.push(entry);

    if (kind === "assistant" && isNew) this.addCall(bodyOf(value), messages?.[0], facts);
    else if (messages) this.note(messages.map((draft) => builder.add(draft).message));
    else if (kind === "compaction") this.restate(facts.place);
    else if (kind === "contextedit") this.edit(value, facts);
    else if (kind === "modelchange") builder.model = asString(value.modelId);
    else if (kind === "sessioninfo") builder.title = asString(value.name);
    else if (UNSENT_KINDS.has(kind)) builder.skip(asText(value.type));
    else builder.skipUnknown(asText(bodyOf(value).role ?? value.type), value, entry.place);
    entry.added = builder.messages.slice(before);
    if (kind === "compaction" || kind === "system") this.declare(facts);
  }

  /** The first system message is the prompt. A later one is sent where it stands, until a compaction. */
  private messagesOf({ value, depth }: Sendable, facts: MessageFacts, content?: unknown) {
    if (kindOf(value) !== "system") return messagesOf(value, facts, content);
    const isUpdate = (this.declarations()[0]?.depth ?? depth) < depth;
    return isUpdate ? messagesOf(value, facts) : [];
  }

  private addCall(body: JsonObject, reply: MessageDraft | undefined, facts: MessageFacts): void {
    const call = {
      model: asString(body.responseModel ?? body.model),
      usage: readPiUsage(body.usage),
    };
    if (reply) return void this.builder.add(reply, call);
    const parts = [...readLooseParts(body.content), ...readLooseContent(body.errorMessage)];
    this.builder.add(
      { ...facts, role: "assistant", parts, author: this.agent, audience: [] },
      call.usage && call,
    );
  }

  private edit({ targetId, replacement }: JsonObject, facts: MessageFacts): void {
    const target = bodyOf(this.entries.get(targetId)?.value ?? {});
    const result = this.results.get(target.toolCallId);
    const content = readLooseContent(dig(replacement, "content"));
    if (result && replacement) this.builder.rewriteResult(result, content, facts);
    else this.isStale ||= !isFailure(target);
  }

  /** Puts in all that the branch now sends: the latest summary, what that kept, and what came after. */
  private restate(place: Place): void {
    const { branch } = this;
    const edits = new Map(
      branch.flatMap(({ value }) =>
        kindOf(value) === "contextedit" ? [[value.targetId, value.replacement] as const] : [],
      ),
    );
    const sentFor = (entry: Sendable) => {
      const edit = edits.get(entry.value.id);
      const facts = { place, audience: [this.agent] };
      return (edit !== null && this.messagesOf(entry, facts, dig(edit, "content"))) || [];
    };
    const compaction = branch.findLast(({ value }) => kindOf(value) === "compaction");
    const drafts = (compaction ? this.entriesKeptBy(compaction) : branch).flatMap(sentFor);
    if (compaction) {
      const parts = readLooseContent(compaction.value.summary);
      drafts.unshift({ ...this.factsOf(compaction), role: "user", parts });
    }
    this.note(replaceHistory(this.builder, drafts));
    this.isStale = false;
  }

  /** The entries that a compaction keeps, with those that came after it. */
  private entriesKeptBy({ value, depth }: PiEntry): Sendable[] {
    const tail = asArray(value.retainedTail)?.map((message) => ({ value: { message }, depth }));
    if (tail) return [...tail, ...this.branch.slice(depth)];
    // The first version counts lines, of which the header is one.
    const line = asNumber(value.firstKeptEntryIndex);
    const first = line ? this.branch[line - 1] : this.entries.get(value.firstKeptEntryId);
    return this.branch.slice(first && this.branch[first.depth] === first ? first.depth : depth);
  }

  /** The entries that declare the prompt and tools. A compaction has them whole, as they then stood. */
  private declarations(): PiEntry[] {
    const all = this.branch.filter(
      ({ value }) => value.systemMessage || kindOf(value) === "system",
    );
    const lastWhole = all.findLastIndex(({ value }) => value.systemMessage);
    return all.slice(Math.max(lastWhole, 0));
  }

  private declare(facts: MessageFacts): void {
    const messages = this.declarations().map(
      ({ value }) => asObject(value.systemMessage) ?? bodyOf(value),
    );
    if (messages.length === 0) return;
    const { tools } = setupOf(messages);
    this.builder.setSystemPrompt([textPart(setupOf(messages.slice(0, 1)).prompt)], facts);
    this.builder.setTools(this.agent, readTools({ tools }, undefined, facts.place));
  }

  private note(messages: readonly Message[]): void {
    for (const message of messages) {
      const result = resultOf(message);
      if (result) this.results.set(result.callId, message);
    }
  }

  private factsOf({ value, place }: LogRecord): MessageFacts {
    return { place, audience: [this.agent], time: readTime(value.timestamp) };
  }
}
