/** What each message of an opencode session gives the model. */
import { asNumber, asString, dig, type JsonObject } from "../../base/json";
import type { CallDraft, MessageDraft, MessageFacts } from "../../transcript/builder";
import {
  isBlank,
  textPart,
  type Content,
  type Part,
  type ResultPart,
} from "../../transcript/parts";
import { readOpaque, asText, withCost } from "../shared/fields";
import { readLooseContent } from "../shared/loose";
import { promptMessages, type PromptPart } from "../shared/user-message";
import { addCached, addThoughts, usageReader } from "../shared/usage";

/** What is sent for a result once it is pruned. The export keeps the output all the same. */
export const PRUNED = "[Old tool result content cleared]";

export const PART_TYPES = new Set<unknown>([
  ...["text", "reasoning", "file", "tool", "step-start", "step-finish", "compaction"],
  ...["agent", "patch", "retry", "snapshot", "subtask"],
]);

export function promptOf(parts: readonly JsonObject[], facts: MessageFacts): MessageDraft[] {
  const synthetic = parts.some(({ type }) => type === "file") ? "file" : "reminder";
  const pieces = parts.flatMap((part): PromptPart[] => {
    if (part.type === "file") return readFile(part).map((file) => ({ part: file }));
    if (part.type !== "text" || part.ignored) return [];
    return [
      { part: textPart(asText(part.text)), injected: part.synthetic ? synthetic : undefined },
    ];
  });
  return promptMessages(pieces, facts);
}

/** Text files and folders are sent as the synthetic parts beside them. */
function readFile(file: unknown): Content[] {
  const mediaType = asText(dig(file, "mime"));
  if (mediaType.startsWith("image/")) return [{ kind: "image", url: asText(dig(file, "url")) }];
  const isSpelledOut = mediaType === "text/plain" || mediaType === "application/x-directory";
  return isSpelledOut ? [] : [{ ...readOpaque(file), raw: undefined }];
}

export interface OpencodeStep {
  readonly reply: readonly Part[];
  readonly tools: readonly JsonObject[];
  /** There is no call where opencode wrote the step itself, as for a command that a person ran. */
  readonly call?: CallDraft;
}

/** An assistant's message holds one or more calls, each with the results of its tools. */
export function stepsOf(info: JsonObject, parts: readonly JsonObject[]): OpencodeStep[] {
  const steps: JsonObject[][] = [];
  for (const part of parts) {
    if (part.type === "step-start" || steps.length === 0) steps.push([]);
    steps.at(-1)?.push(part);
  }
  return steps.map((step) => {
    const finish = step.find(({ type }) => type === "step-finish");
    const usage = readUsage(finish ?? (steps.length === 1 ? info : {}));
    const isCall = usage !== undefined || step[0]?.type === "step-start";
    return {
      reply: step.flatMap(replyPartsOf).filter((part) => !isBlank(part)),
      tools: step.filter(({ type }) => type === "tool"),
      call: isCall ? { model: asString(info.modelID), usage } : undefined,
    };
  });
}

function replyPartsOf({ type, text, callID, tool, state }: JsonObject): Part[] {
  if (type === "text" || type === "reasoning") return [{ kind: type, text: asText(text) }];
  if (type !== "tool") return [];
  const args = asText(dig(state, "input") ?? {});
  return [{ kind: "call", id: asText(callID), tool: asText(tool), args }];
}

/** Returns undefined for a tool that has not finished. */
export function resultOfTool(
  { callID, state }: JsonObject,
  isPruned: boolean,
): ResultPart | undefined {
  const result = { kind: "result", callId: asText(callID) } as const;
  if (isPruned) return { ...result, content: [textPart(PRUNED)] };
  const interrupted = dig(state, "metadata", "interrupted") && dig(state, "metadata", "output");
  const output = asString(interrupted) ?? dig(state, "output");
  if (output !== undefined) {
    const files = [dig(state, "attachments") ?? []].flat().flatMap(readFile);
    return { ...result, content: [...readLooseContent(output), ...files] };
  }
  const error = dig(state, "error");
  return error === undefined
    ? undefined
    : { ...result, content: readLooseContent(error), isError: true };
}

const readCounts = usageReader(
  {
    inputTokens: ["input"],
    cacheReadTokens: ["cache/read"],
    cacheWriteTokens: ["cache/write"],
    outputTokens: ["output"],
    reasoningTokens: ["reasoning"],
  },
  addCached,
);

function readUsage({ tokens, cost }: JsonObject) {
  const usage = readCounts(tokens);
  if (!usage) return undefined;
  // Earlier releases count reasoning in the output as well, which the total gives away.
  const isCounted =
    asNumber(dig(tokens, "total")) === usage.inputTokens + (usage.outputTokens ?? 0);
  return withCost(isCounted ? usage : addThoughts(usage), cost);
}
