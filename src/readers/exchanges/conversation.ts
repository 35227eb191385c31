/** A conversation in a log whose every call repeats its whole prompt. Only what each changed is kept. */
import { hashOf } from "../../base/hash";
import { stringifyJson, tryParseJson } from "../../base/json";
import type { CallDraft, MessageFacts } from "../../transcript/builder";
import { contentIn, isCall, type Content } from "../../transcript/parts";
import { resultOf, type ToolDefinition, type Utterance } from "../../transcript/transcript";

/** One call as a log has it. */
export interface Exchange {
  readonly facts: MessageFacts;
  readonly systemPrompt?: Utterance;
  readonly tools?: readonly ToolDefinition[];
  readonly prompt: readonly Utterance[];
  readonly reply?: Utterance;
  /** There is no call if no model answered. */
  readonly call?: CallDraft;
}

/** A message, linked to all that came before it in its prompt. */
export interface Link {
  readonly said: Utterance;
  readonly previous: Link | undefined;
  /** A reply and its echo in later prompts have the same key, as has a result however it is rewritten. */
  readonly key: number;
  /** A hash of its key and of the keys of all the links before it. */
  readonly chain: number;
  /** What `key` leaves out: the content of a result, or the ids of a reply's calls. */
  detail: string;
  /** A compaction put it in. */
  isCopy?: boolean;
}

/** What one call changed in its conversation, in the order of these fields. */
export interface CallDiff extends Omit<Exchange, "prompt" | "reply"> {
  readonly conversation: Conversation;
  /** The reply to the call before, and its echo: the copy of it that this prompt has. */
  echo?: { readonly of: Link; readonly said: Utterance };
  rewindsTo?: Link;
  readonly rewrites: { readonly of: Link; readonly content: readonly Content[] }[];
  replacement?: readonly Link[];
  input: readonly Link[];
  reply?: Link;
}

/** Cache marks move from call to call, and change nothing that the model reads. */
const unmarked = (json: string) =>
  json.replace(/,"cache_control":\{[^}]*\}|"cache_control":\{[^}]*\},/g, "");

function textIn(content: readonly Content[]): string {
  const texts = content.map((part) => {
    if (part.kind === "image") return `image ${part.url.length}`;
    return part.kind === "text" ? part.text.trim() : unmarked(part.text);
  });
  return texts.join("");
}

export function linksOf(messages: readonly Utterance[], previous?: Link): Link[] {
  return messages.map((said) => {
    const result = resultOf(said);
    const calls = said.parts.filter(isCall);
    // An echo may lack the reasoning of its reply, and spell its calls and other blocks otherwise.
    const content = contentIn(said.parts).filter(
      ({ kind }) => said.role !== "assistant" || kind === "text",
    );
    const gist =
      calls.length > 0
        ? stringifyJson(calls.map(({ tool, args }) => [tool, tryParseJson(args) ?? args]))
        : result
          ? result.callId
          : textIn(content);
    const key = hashOf(`${said.role} ${gist}`);
    const detail = result ? textIn(content) : calls.map(({ id }) => id).join();
    return (previous = { said, previous, key, chain: hashOf(`${previous?.chain} ${key}`), detail });
  });
}

/**
 * How many messages both lists start with. With `isStrict`, the count never ends inside an item,
 * and a reply counts only if its results are the same too.
 */
export function commonCount(
  own: readonly Link[],
  links: readonly Link[],
  isStrict = false,
): number {
  const isAlike = ({ key, detail, said }: Link, other: Link | undefined) =>
    key === other?.key && !(isStrict && resultOf(said) && detail !== other.detail);
  let count = own.findIndex((link, at) => !isAlike(link, links[at]));
  if (count < 0) count = own.length;
  const belongsToLast = (list: readonly Link[]) => {
    const { role, items = [] } = list[count]?.said ?? {};
    return role === "tool" || (items[0] && items[0] === list[count - 1]?.said.items?.[0]);
  };
  while (isStrict && count > 0 && (belongsToLast(own) || belongsToLast(links))) count--;
  return count;
}

export class Conversation {
  /** Its last prompt, and the reply to that if the log has it. */
  readonly links: Link[] = [];
  last: CallDiff | undefined;

  /** Takes a call whose prompt is only what is new. */
  extend(exchange: Exchange): CallDiff {
    const diff = this.begin(exchange);
    return this.end(diff, linksOf(exchange.prompt, this.links.at(-1)), exchange);
  }

  /**
   * Takes a call with its whole prompt. If the run compacted, the first `kept` links are what came of that.
   * If it `isStrict`, an item that changed is taken back and put in again, and no result is rewritten.
   */
  follow(exchange: Exchange, links: readonly Link[], kept?: number, isStrict = false): CallDiff {
    const diff = this.begin(exchange);
    const { links: own, last } = this;
    const asked = own.length - (last?.reply ? 1 : 0);
    let common = commonCount(own, links, isStrict);
    const echo = links[asked];
    if (last?.call && common >= asked && echo?.said.role === "assistant") {
      // Later calls are sent the echo, so it replaces a logged reply that is missing or differs.
      if (common === asked || own[asked]?.detail !== echo.detail)
        own[asked] = last.reply = { ...echo, previous: own[asked - 1] };
      diff.echo = last.reply && { of: last.reply, said: echo.said };
      common = own.length;
    }

    const dropped = own[common];
    // Some agents add to the newest messages for one call only. Little is lost by putting those in again.
    const isRecent = common >= asked - (last?.input.length ?? 0) && links.length > asked;
    if (dropped && (dropped.isCopy || (kept !== undefined && !isRecent))) {
      diff.replacement = links.slice(0, kept ?? Math.max(common, 1));
      own.length = 0;
      for (const link of diff.replacement) own.push(Object.assign(link, { isCopy: true }));
    } else {
      diff.rewindsTo = dropped;
      own.length = common;
      own.forEach((link, at) => {
        const { said, detail } = links[at] ?? link;
        const content = resultOf(said)?.content;
        if (!content || detail === link.detail) return;
        link.detail = detail;
        diff.rewrites.push({ of: link, content });
      });
    }
    // Linked to the conversation's own, so that the rest of this prompt can be let go.
    const added = links.slice(own.length).map(({ said }) => said);
    return this.end(diff, linksOf(added, own.at(-1)), exchange);
  }

  /** Adds the reply to its last call, if that call was added without one. */
  answer(reply: Utterance | undefined): Link | undefined {
    const { links, last } = this;
    const [link] = linksOf(reply?.parts.length ? [reply] : [], links.at(-1));
    if (!last || !link) return undefined;
    links.push(link);
    return (last.reply = link);
  }

  /** Takes a call with its whole prompt, as if there had been none before. */
  restart(exchange: Exchange): CallDiff {
    this.links.length = 0;
    this.last = undefined;
    return this.extend(exchange);
  }

  /** A prompt and tools that have not changed are kept once. */
  private begin({ facts, systemPrompt, tools, call }: Exchange): CallDiff {
    const { last } = this;
    const promptOf = (said?: Utterance) => textIn(contentIn(said?.parts ?? []));
    const jsonOf = (list?: Exchange["tools"]) =>
      unmarked(stringifyJson(list?.map(({ raw }) => raw)));
    const isSamePrompt = !systemPrompt || promptOf(systemPrompt) === promptOf(last?.systemPrompt);
    const isSameTools = !tools || tools === last?.tools || jsonOf(tools) === jsonOf(last?.tools);
    return {
      conversation: this,
      facts,
      call,
      systemPrompt: isSamePrompt ? last?.systemPrompt : systemPrompt,
      tools: isSameTools ? last?.tools : tools,
      rewrites: [],
      input: [],
    };
  }

  private end(diff: CallDiff, input: readonly Link[], { reply }: Exchange): CallDiff {
    for (const link of (diff.input = input)) this.links.push(link);
    this.last = diff;
    this.answer(reply);
    return diff;
  }
}
