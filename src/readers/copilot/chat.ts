/** Copilot Chat: an export, or the log of changes that VS Code keeps of a session. */
import { within, type Place } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, type JsonObject } from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import { joinText, textPart, type Content, type Part } from "../../transcript/parts";
import { applyChange } from "./chat-changes";
import { expectObject, readOpaque, asText, readTime } from "../shared/fields";
import type { LogFormat } from "../format";
import { readLooseCalls, readLooseContent, reasoningParts } from "../shared/loose";
import { cutAround, promptMessages, type PromptPart } from "../shared/user-message";
import { usageReader } from "../shared/usage";

const isSession = (value: unknown) =>
  asArray(dig(value, "requests")) !== undefined &&
  (dig(value, "responderUsername") ?? dig(value, "requests", 0, "requestId")) !== undefined;

export const copilotChat: LogFormat = {
  id: "copilot-chat",
  title: "Copilot Chat",
  document: {
    recognises: isSession,
    read: (session, builder, place) =>
      readSession(session, builder, (_, index) => within(place, "requests", index)),
  },
  changes: {
    recognises: ({ kind, v }) => kind === 0 && isSession(v),
    start() {
      const root: JsonObject = {};
      // A request is written piece by piece, and is found at the line that began it.
      const places = new WeakMap<object, Place>();
      let first: Place | undefined;
      const placeOf = (request: unknown) =>
        places.get(asObject(request) ?? root) ?? first ?? { file: "" };
      return {
        read({ value, place }) {
          first ??= place;
          applyChange(root, value, place);
          if ((asArray(value.k)?.length ?? 0) > 2) return;
          for (const request of asArray(dig(root.session, "requests"))?.filter(isObject) ?? [])
            if (!places.has(request)) places.set(request, place);
        },
        runs: () => [(builder) => readSession(root.session, builder, placeOf)],
      };
    },
  },
};

const metadataOf = (request: unknown) => asObject(dig(request, "result", "metadata")) ?? {};

function readSession(
  session: unknown,
  builder: TranscriptBuilder,
  placeOf: (request: unknown, index: number) => Place,
): void {
  const requests = asArray(dig(session, "requests")) ?? [];
  builder.title = asString(dig(session, "customTitle"));
  // A summary is stored with the request that made it, and names the last round that it replaced.
  const summaries = new Map(
    requests
      .map(metadataOf)
      .flatMap(({ summary, summaries }) => [summary, ...(asArray(summaries) ?? [])])
      .filter(isObject)
      .map(({ toolCallRoundId, text }) => [toolCallRoundId, text]),
  );
  requests.forEach((value, index) => {
    const place = placeOf(value, index);
    builder.tolerate(() =>
      readRequest(expectObject(value, place, "a request"), summaries, builder, place),
    );
  });
}

function readRequest(
  request: JsonObject,
  summaries: ReadonlyMap<unknown, unknown>,
  builder: TranscriptBuilder,
  place: Place,
): void {
  const metadata = metadataOf(request);
  const time = readTime(request.timestamp);
  const context = readRendered(metadata.renderedGlobalContext);
  const rendered = readRendered(metadata.renderedUserMessage);
  const typed = readLooseContent(dig(request, "message", "text") ?? request.message);
  builder.project ??= PROJECT.exec(joinText(context))?.[1]?.trim();
  const pieces = [
    ...context.map((part): PromptPart => ({ part, injected: "environment" })),
    ...piecesOf(rendered.length > 0 ? rendered : typed, joinText(typed)),
  ];
  for (const draft of promptMessages(pieces, { place, time })) builder.add(draft);

  builder.model = asString(metadata.resolvedModel ?? request.modelId) ?? builder.model;
  const rounds = asArray(metadata.toolCallRounds)?.filter(isObject) ?? [];
  const shown = rounds.length > 0 ? [] : readShown(request.response, builder, place);
  if (shown.length > 0) builder.add({ role: "assistant", parts: shown, place }, {});

  for (const round of rounds) {
    const calls = readLooseCalls(round.toolCalls);
    const thinking = dig(round, "thinking", "text");
    const parts = [
      ...reasoningParts(asArray(thinking)?.join("") ?? thinking),
      ...readLooseContent(round.response),
      ...calls.map((call) => ({ ...call, id: providerId(call.id) })),
    ];
    builder.add({ role: "assistant", parts, place, time: readTime(round.timestamp) }, {});
    for (const { id } of calls) {
      const content = asArray(dig(metadata.toolCallResults, id, "content"))?.map(readResultPart);
      if (!content) continue;
      const result = { kind: "result", callId: providerId(id), content } as const;
      builder.add({ role: "tool", parts: [result], place });
    }
    const summary = asString(round.summary ?? summaries.get(round.id));
    if (summary) builder.add({ role: "user", parts: [textPart(summary)], place, compaction: true });
  }

  // Where there is usage, it is that of the request's last call.
  const last = rounds.length + shown.length > 0 ? builder.cycles.at(-1) : undefined;
  if (last)
    last.usage = [dig(request, "result", "usage"), metadata, request].map(readUsage).find(Boolean);
}

/** Where the context that opens a chat names its first folder. */
const PROJECT = /workspace with the following folders:\s+- (.+)/;

/** The prompt as it was sent has the person's words among the editor's state and reminders. */
function piecesOf(parts: readonly Content[], typed: string): PromptPart[] {
  const marked = /^<(userRequest|user_query)>$[^]*^<\/\1>$/m.exec(joinText(parts))?.[0];
  const words = marked ?? typed;
  const own = parts.findLast((part) => part.kind === "text" && part.text.includes(words));
  return parts.flatMap((part): PromptPart[] => {
    if (part.kind !== "text" || !own) return [{ part }];
    return part === own ? cutAround(part.text, words) : [{ part, injected: "environment" }];
  });
}

const readUsage = usageReader({
  inputTokens: ["promptTokens"],
  outputTokens: ["outputTokens", "completionTokens"],
});

/** VS Code adds a suffix of its own to each call's id. */
const providerId = (id: string) => id.replace(/__vscode-\d+$/, "");

/** The prompt as it was sent, less the marks that ask for caching. */
function readRendered(parts: unknown): Content[] {
  if (!Array.isArray(parts)) return readLooseContent(parts);
  const said = parts.filter(isObject).filter(({ cacheType }) => cacheType === undefined);
  return readLooseContent(
    said.map((part) => ({
      ...part,
      type: part.imageUrl ? "image" : part.text ? "text" : "unknown",
    })),
  );
}

/** What the chat shows beside a reply, such as progress, edits and buttons. */
const FOR_DISPLAY =
  /^(?:codeblockUri|command|confirmation|mcpServers\w+|prepareToolInvocation|progress\w+|undoStop|warning|\w+EditGroup)$/;

/** A request with no rounds has only what the chat showed. */
function readShown(response: unknown, builder: TranscriptBuilder, place: Place): Part[] {
  return (asArray(response) ?? []).filter(isObject).flatMap((item): Part[] => {
    const { kind, value } = item;
    if (kind === undefined) return readLooseContent(value);
    if (kind === "thinking") return reasoningParts(value);
    if (kind === "markdownContent" || kind === "markdownVuln")
      return readLooseContent(dig(item, "content", "value"));
    if (kind === "inlineReference") {
      const { name, path } = asObject(item.inlineReference) ?? {};
      return readLooseContent(item.name ?? name ?? path);
    }
    if (kind === "toolInvocationSerialized") return [readOpaque({ ...item, type: kind })];
    if (FOR_DISPLAY.test(asText(kind))) builder.skip(asText(kind));
    else builder.skipUnknown(asText(kind), item, place);
    return [];
  });
}

function readResultPart(part: unknown): Content {
  const value = dig(part, "value");
  const tree = dig(value, "node");
  if (tree) return textPart(flatten(tree).join(""));
  return typeof value === "string"
    ? textPart(value)
    : (readLooseContent([part])[0] ?? textPart(""));
}

/** The text of a tree of prompt elements, in pieces. */
function flatten(node: unknown, pieces: string[] = []): string[] {
  for (const child of asArray(dig(node, "children")) ?? []) flatten(child, pieces);
  const text = asText(dig(node, "text"));
  const isMidLine = pieces.at(-1)?.endsWith("\n") === false;
  if (text) pieces.push(dig(node, "lineBreakBefore") && isMidLine ? `\n${text}` : text);
  return pieces;
}
