/** A caller's own request. Most of it is the request before, so only the rest is read. */
import { asArray, isObject, type JsonObject } from "../../base/json";
import { TranscriptBuilder } from "../../transcript/builder";
import type { Dialect, ToolDefinition, Utterance } from "../../transcript/transcript";
import { itemReader } from "../items";
import { splitRequest, toolsIn, type SplitRequest } from "../request";
import { linksOf, type Link } from "./conversation";
import { followedBy, promptIn } from "./prompt";

export interface Asked {
  readonly dialect: Dialect;
  readonly body: JsonObject;
  readonly split: SplitRequest;
  /** It has the whole history. Otherwise its list continues one that the server has stored. */
  readonly isWhole: boolean;
  readonly systemPrompt: Utterance | undefined;
  readonly tools: readonly ToolDefinition[];
  readonly links: readonly Link[];
}

const PLACE = { file: "request" };

/** `earlier` may be any request. The items that both start with are not read again. */
export function readAsked(dialect: Dialect, body: JsonObject, earlier?: Asked): Asked {
  const split = splitRequest(dialect, body);
  const isWhole = !followedBy(body);
  const isAlike = isWhole && earlier?.isWhole && !earlier.split.prompt === !split.prompt;
  const [items, links] = isAlike ? [earlier.split.items, earlier.links] : [[], []];
  let same = 0;
  while (same < items.length && isWrittenAlike(items[same], split.items[same])) same++;
  // The last item that is the same is read again, since the next may be part of one reply with it.
  const count = links.findLastIndex(({ said }) => Number(said.items?.at(-1)?.at) < same - 1) + 1;
  const from = count > 0 ? Number(links[count]?.said.items?.[0]?.at) : 0;

  const builder = new TranscriptBuilder();
  const read = itemReader(dialect, builder);
  if (split.prompt) read(split.prompt, PLACE, "prompt");
  for (let at = from; at < split.items.length; at++) read(split.items[at], PLACE, at);
  const { systemPrompt, prompt } = promptIn(builder.messages, body, !!split.prompt || from === 0);
  const hasSameTools = earlier && isWrittenAlike(split.tools, earlier.split.tools);
  return {
    ...{ dialect, body, split, isWhole },
    systemPrompt: systemPrompt ?? (from > 0 ? earlier?.systemPrompt : undefined),
    tools: hasSameTools ? earlier.tools : toolsIn(dialect, body, PLACE),
    links: links.slice(0, count).concat(linksOf(prompt, links[count - 1])),
  };
}

/** Whether two pieces of plain JSON have the same text, which is found without writing them. */
export function isWrittenAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!isObject(a) || !isObject(b)) {
    const [list, other] = [asArray(a), asArray(b)];
    if (!list || list.length !== other?.length) return false;
    return list.every((item, at) => isWrittenAlike(item, other[at]));
  }
  const keys = Object.keys(b);
  let at = 0;
  for (const key in a) if (key !== keys[at++] || !isWrittenAlike(a[key], b[key])) return false;
  return at === keys.length;
}
