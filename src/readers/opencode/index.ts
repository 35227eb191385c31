/** What `opencode export` prints: one session's messages, each in parts. */
import { within, type Place } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, type JsonObject } from "../../base/json";
import type {
  CallDraft,
  MessageDraft,
  MessageFacts,
  TranscriptBuilder,
} from "../../transcript/builder";
import { textPart } from "../../transcript/parts";
import { MAIN_AGENT, type Message } from "../../transcript/transcript";
import { expectObject, readEach, readKeyword, asText, readTime } from "../shared/fields";
import type { LogFormat } from "../format";
import { billAside, replaceHistory } from "../shared/history";
import { readLooseContent } from "../shared/loose";
import { PART_TYPES, promptOf, PRUNED, resultOfTool, stepsOf } from "./parts";

/** What a session is called until a model has named it. */
const UNNAMED = /^(?:New|Child) session - \d/;

export const opencode: LogFormat = {
  id: "opencode",
  title: "opencode",
  document: {
    recognises: (document) =>
      asArray(dig(document, "messages"))?.some(
        (message) => dig(message, "info", "role") && asArray(dig(message, "parts")),
      ) ?? false,

    read(document, builder, place) {
      const title = asString(dig(document, "info", "title"));
      if (title && !UNNAMED.test(title)) builder.title = title;
      builder.project = asString(dig(document, "info", "directory"));
      const session = new SessionReader(builder);
      const messages = { list: asArray(dig(document, "messages")), path: ["messages"] };
      readEach(messages, builder, place, (message, _, at) => session.read(message, at));
      session.revert(dig(document, "info", "revert", "messageID"), within(place, "info", "revert"));
    },
  },
};

interface Stored {
  readonly info: JsonObject;
  readonly parts: readonly JsonObject[];
  readonly facts: MessageFacts;
  /** How many messages the transcript had before it. */
  readonly start: number;
}

interface Said {
  readonly draft: MessageDraft;
  readonly call?: CallDraft;
  /** For a result, the part that holds it. */
  readonly tool?: JsonObject;
}

const prunedAt = (tool: JsonObject) =>
  readTime(dig(tool, "state", "time", "compacted")) ?? Infinity;

class SessionReader {
  private readonly stored: Stored[] = [];
  /** The results that are pruned later on, and are still sent whole. */
  private readonly toPrune = new Map<JsonObject, Message>();

  constructor(private readonly builder: TranscriptBuilder) {}

  read(value: unknown, place: Place): void {
    const { builder } = this;
    const info = expectObject(dig(value, "info"), place, '"info"');
    const parts = asArray(dig(value, "parts"))?.filter(isObject) ?? [];
    const facts = { place, time: readTime(dig(info, "time", "created")) };
    const stored = { info, parts, facts, start: builder.messages.length };
    this.stored.push(stored);
    parts.forEach((part, at) => {
      if (PART_TYPES.has(part.type)) return;
      builder.skipUnknown(`${asText(part.type)} part`, part, within(place, "parts", at));
    });
    builder.model = asString(dig(info, "model", "modelID")) ?? builder.model;
    if (info.system) builder.setSystemPrompt(readLooseContent(info.system), facts);
    this.prune(facts);

    if (!["user", "assistant"].includes(readKeyword(info.role)))
      return builder.skipUnknown(`${asText(info.role)} message`, parts, place);
    if (info.summary === true) return this.compact(stored);
    for (const { draft, call, tool } of saidIn(stored, facts))
      this.note(tool, builder.add(draft, call).message, facts);
  }

  /** Messages that were undone stay in the session until the next prompt. */
  revert(id: unknown, place: Place): void {
    const first = id === undefined ? undefined : this.stored.find(({ info }) => info.id === id);
    if (first) this.builder.rewind(first.start, { place });
  }

  private prune(facts: MessageFacts): void {
    for (const [tool, result] of this.toPrune) {
      if (prunedAt(tool) > (facts.time ?? 0)) continue;
      this.builder.rewriteResult(result, [textPart(PRUNED)], facts);
      this.toPrune.delete(tool);
    }
  }

  /** A summary answers a message that asks for one, and which names the first message to keep. */
  private compact(summary: Stored): void {
    const { info, parts, facts } = summary;
    for (const { call } of stepsOf(info, parts))
      billAside(this.builder, MAIN_AGENT, call?.usage && { ...call.usage, model: call.model });
    if (!info.finish || info.error) return this.builder.skip("failed compaction");

    const positionOf = (id: unknown) => this.stored.findLastIndex((each) => each.info.id === id);
    const asked = positionOf(info.parentID);
    const request = this.stored[asked]?.parts.find(({ type }) => type === "compaction");
    const first = request?.tail_start_id ? positionOf(request.tail_start_id) : -1;
    const kept = first < 0 ? [] : this.stored.slice(first, asked);
    const said = [summary, ...kept].flatMap((each) => saidIn(each, facts));
    this.toPrune.clear();
    const drafts = said.map(({ draft }) => draft);
    replaceHistory(this.builder, drafts).forEach((message, at) =>
      this.note(said[at]?.tool, message, facts),
    );
  }

  private note(tool: JsonObject | undefined, result: Message, { time = 0 }: MessageFacts): void {
    if (tool && prunedAt(tool) > time && prunedAt(tool) < Infinity) this.toPrune.set(tool, result);
  }
}

/** The messages that one of opencode's stands for at the time in `facts`. */
function saidIn({ info, parts }: Stored, facts: MessageFacts): Said[] {
  if (readKeyword(info.role) === "user") return promptOf(parts, facts).map((draft) => ({ draft }));
  const steps = stepsOf(info, parts);
  const said = steps.flatMap(({ reply }) => reply).filter(({ kind }) => kind !== "reasoning");
  // A reply that failed is left out of later calls, unless a person stopped it midway.
  const wasStopped = asObject(info.error)?.name === "MessageAbortedError" && said.length > 0;
  const audience = info.error && !wasStopped ? [] : undefined;
  if (info.summary === true) return [{ draft: { ...facts, role: "user", parts: said, audience } }];
  return steps.flatMap(({ reply, tools, call }): Said[] => [
    {
      draft: { ...facts, role: "assistant", parts: reply, audience },
      call: audience && !call?.usage ? undefined : call,
    },
    ...tools.flatMap((tool) => {
      const result = resultOfTool(tool, prunedAt(tool) <= (facts.time ?? 0));
      const time = readTime(dig(tool, "state", "time", "end")) ?? facts.time;
      return result
        ? [{ draft: { ...facts, role: "tool", parts: [result], audience, time }, tool } as const]
        : [];
    }),
  ]);
}
