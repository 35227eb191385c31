import { asArray, asObject, tryParseJson, type JsonObject } from "../base/json";
import { breakpointsAt } from "../cache/breakpoints";
import type { Ttl } from "../cache/terms";
import type { Change, Entry, History, Outcome, Steps } from "../engine/steps";
import { changesAt, entriesAt, messageAt } from "../engine/view";
import type { CacheRules } from "../models/schema";
import { isRecorded } from "../policy/strategies";
import type { Sizes } from "../tokens/sizes";
import {
  contentIn,
  isBlank,
  textPart,
  type CallPart,
  type Content,
  type Part,
  type ResultPart,
} from "../transcript/parts";
import type { Dialect, ToolDefinition, Transcript, Utterance } from "../transcript/transcript";

export interface ViewMessage extends Utterance {
  /** What it was before any rule changed it. */
  readonly original?: Utterance;
  /** The policy removed what came just before it. */
  readonly followsCut?: boolean;
}

/** What one agent is sent at one cycle. */
export interface View {
  readonly model?: string;
  readonly tools: readonly ToolDefinition[];
  readonly messages: readonly ViewMessage[];
  readonly request?: Transcript["request"];
  /** The caller's whole request at this call, which is patched. */
  readonly body?: JsonObject;
  /** The very request that went out, where no policy had a hand in it. */
  readonly untouched?: JsonObject;
  /** Whether the model takes a system message within the conversation. */
  readonly takesLaterSystem?: boolean;
  readonly cache?: {
    /** How the view's own model caches. */
    readonly kind: CacheRules["kind"];
    readonly ttl: Ttl;
    readonly afterSystem: boolean;
    /** The indexes of the messages that end in a breakpoint, the most useful first. */
    readonly after: readonly number[];
  };
}

/** The messages of one step, with the breakpoints that the cache simulation gives them. */
export function viewAt(
  { agent, history, sizes }: Steps,
  step: number,
  outcome: Outcome,
  { defaultTtl, retrieved }: { defaultTtl: Ttl; retrieved?: string },
): Omit<View, "model" | "request"> {
  const { model, settings, tools } = outcome.call;
  const cycle = agent.cycles[step];
  const entries = entriesAt(history, step);
  const messages = entries.map((entry): ViewMessage => {
    const sent = viewMessageAt(entry, step, sizes);
    if (!entry.message.items || !isAfterCut(history, step, entry)) return sent;
    return { ...sent, original: entry.message, followsCut: true };
  });
  // It differs at every call, so it goes after the last breakpoint.
  if (retrieved) messages.push(retrievedMessage(retrieved));

  const { afterSystem, after } = breakpointsAt(history, step, outcome);
  const [last, ...others] = after.map((entry) => entries.indexOf(entry)).reverse();
  // A step that trims reads the cache at the mark before its cut, and can do without the next.
  if (outcome.cutAt) others.reverse();
  return {
    messages,
    tools,
    body: cycle?.sent?.body,
    untouched: isRecorded(settings) ? cycle?.body : undefined,
    takesLaterSystem: model.laterSystem,
    cache: {
      kind: model.cache.kind,
      ttl: settings.cache.ttl ?? defaultTtl,
      afterSystem,
      after: last === undefined ? [] : [last, ...others],
    },
  };
}

/** Edited messages by their last change. A live agent sends the same ones at every call. */
const edited = new WeakMap<Change, ViewMessage>();

function viewMessageAt(entry: Entry, step: number, sizes: Sizes): ViewMessage {
  const { message: original } = entry;
  const all = changesAt(entry, step);
  const last = all.at(-1);
  const known = last ? edited.get(last) : original;
  if (known) return known;
  const changes = all.filter(({ kind }) => !kind.isSentAnyway);
  const said = messageAt({ message: original, changes }, step, sizes);
  const { items } = original;
  const sent = items && said !== original ? { ...said, items, original } : said;
  if (last) edited.set(last, sent);
  return sent;
}

function isAfterCut({ units }: History, step: number, entry: Entry): boolean {
  const { until = Infinity, removal } = units[entry.unit.order - 1] ?? {};
  const isCut = removal?.fate === "rolled-off" || removal?.fate === "summarised";
  return isCut && until <= step && entry === entry.unit.entries[0];
}

/** Whether a caller of this provider handed the messages over, with the tools and fields that go with them. */
export const isCallers = ({ messages }: View, dialect: Dialect) =>
  messages.some((message) => message.items && message.dialect === dialect);

export const retrievedMessage = (text: string): Utterance => ({
  role: "user",
  parts: [textPart(text)],
});

/** Content as a list of blocks. A string is short for one block of text. */
export const asBlocks = (content: unknown, textType = "text") =>
  typeof content === "string"
    ? [{ type: textType, text: content } as JsonObject]
    : ((asArray(content) ?? []) as JsonObject[]);

/** The content that can be sent: providers refuse blank text. */
export function contentOf(parts: readonly Part[]): Content[] {
  return contentIn(parts).filter((part) => !isBlank(part));
}

/** A result's content, or a stand-in if it has none. */
export function spokenContent(result: ResultPart): Content[] {
  const content = contentOf([result]);
  return content.length > 0 ? content : [textPart(NO_OUTPUT)];
}

/** The parts to write as blocks. A result outside a tool's message is written as its content. */
export const partsToWrite = ({ role, parts }: Utterance) =>
  parts.flatMap<Part>((part) =>
    part.kind === "result" && role !== "tool" ? spokenContent(part) : part,
  );

/** The arguments as an object, whatever the model wrote. */
export function argumentsOf({ args }: CallPart): JsonObject {
  return asObject(tryParseJson(args)) ?? (/\S/.test(args) ? { input: args } : {});
}

/** An Anthropic breakpoint. */
export const cacheControl = (ttl: unknown): JsonObject => ({
  type: "ephemeral",
  ...(ttl === "1h" && { ttl }),
});

/** Stands in for a result with nothing in it, where text is required. */
export const NO_OUTPUT = "(no output)";

export const EMPTY_SCHEMA = { type: "object", properties: {} };
