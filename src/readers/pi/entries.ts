/** What each entry of a pi session gives the model. */
import { asArray, asObject, dig, isObject, type JsonObject } from "../../base/json";
import type { MessageDraft, MessageFacts } from "../../transcript/builder";
import { joinText, textPart, type Content } from "../../transcript/parts";
import { readKeyword, asText, withCost } from "../shared/fields";
import { readLooseContent, readLooseParts, readLooseResult } from "../shared/loose";
import { promptMessages, type PromptPart } from "../shared/user-message";
import { addCached, usageReader } from "../shared/usage";

/** An entry's message, or else the entry. */
export const bodyOf = (entry: JsonObject) => asObject(entry.message) ?? entry;

/** The role of an entry's message, or else its type. */
export const kindOf = (entry: JsonObject) =>
  readKeyword(bodyOf(entry).role ?? entry.type).replaceAll("_", "");

/** The reply of a call that failed or was stopped is never sent again. */
export const isFailure = ({ stopReason }: JsonObject) =>
  stopReason === "error" || stopReason === "aborted";

/** Returns undefined for a kind that holds no message. `content` is what an edit put in place of its own. */
export function messagesOf(
  entry: JsonObject,
  facts: MessageFacts,
  content = bodyOf(entry).content,
): MessageDraft[] | undefined {
  const body = bodyOf(entry);
  const user = { ...facts, role: "user" } as const;
  switch (kindOf(entry)) {
    case "system": {
      const parts = readLooseContent(setupOf([body]).prompt);
      return parts.length > 0
        ? [{ ...facts, role: "system", parts, injected: "instructions" }]
        : [];
    }
    case "user":
      return promptMessages(readLooseContent(content).flatMap(piecesOf), facts);
    case "assistant": {
      const author = facts.audience?.[0];
      const parts = readLooseParts(content);
      return isFailure(body) ? [] : [{ ...facts, role: "assistant", author, parts }];
    }
    case "toolresult": {
      const result = readLooseResult(
        body.toolCallId,
        content,
        body.toolName,
        body.isError === true,
      );
      return [{ ...facts, role: "tool", parts: [result] }];
    }
    case "bashexecution": {
      const parts = [body.command, body.output].flatMap(readLooseContent);
      return [{ ...user, parts, injected: "command", ...(body.excludeFromContext ? UNSENT : {}) }];
    }
    case "custom":
    case "custommessage":
    case "hookmessage":
      // An entry of the type "custom" is an extension's own state, and has no content.
      if (content === undefined) return undefined;
      return [{ ...user, parts: readLooseContent(content), injected: "hook" }];
    case "branchsummary":
    case "compactionsummary":
      return [{ ...user, parts: readLooseContent(body.summary), injected: "reminder" }];
    default:
      return undefined;
  }
}

const UNSENT = { audience: [] };

/** pi puts a skill, or the files that were named, ahead of the person's words. */
function piecesOf(part: Content): PromptPart[] {
  const [, tag] = (part.kind === "text" && /^<(skill|file) name="/.exec(part.text)) || [];
  const text = joinText([part]);
  if (!tag || !text.includes(`</${tag}>`)) return [{ part }];
  const end = text.lastIndexOf(`</${tag}>`) + `</${tag}>`.length;
  return [
    { part: textPart(text.slice(0, end)), injected: tag === "skill" ? "skill" : "file" },
    { part: textPart(text.slice(end).trimStart()) },
  ];
}

/** The prompt and tools that system messages add up to. Each patches those before it. */
export function setupOf(systemMessages: readonly JsonObject[]) {
  const texts: string[] = [];
  const sections = new Map<string, unknown>();
  const tools = new Map<unknown, JsonObject>();
  for (const message of systemMessages) {
    texts.push(joinText(readLooseContent(message.content)));
    for (const [name, text] of Object.entries(asObject(message.sections) ?? {}))
      if (text === null) sections.delete(name);
      else sections.set(name, text);
    for (const tool of asArray(message.toolsRemoved) ?? []) tools.delete(dig(tool, "name"));
    for (const tool of asArray(message.toolsAdded)?.filter(isObject) ?? [])
      tools.set(tool.name, tool);
  }
  const prompt = [...texts, ...sections.values()].map(asText).filter(Boolean).join("\n\n");
  return { prompt, tools: [...tools.values()] };
}

const readCounts = usageReader(
  {
    inputTokens: ["input"],
    cacheReadTokens: ["cacheRead"],
    cacheWriteTokens: ["cacheWrite"],
    cacheWriteHourTokens: ["cacheWrite1h"],
    outputTokens: ["output"],
    reasoningTokens: ["reasoning"],
  },
  addCached,
);

export const readPiUsage = (usage: unknown, model?: unknown) =>
  withCost(readCounts(usage), dig(usage, "cost", "total"), model);
