/** Finds the conversation that a call goes on with, in time that depends only on that call's size. */
import { appendTo } from "../../base/collections";
import { hashOf } from "../../base/hash";
import { isCall, joinText } from "../../transcript/parts";
import { Conversation, linksOf, type Exchange, type Link, type CallDiff } from "./conversation";

/** Of conversations that are alike so far, this many of the latest are told apart by their details. */
const MOST_COMPARED = 128;

/** Shorter text, such as "Done.", turns up in conversations that have nothing to do with each other. */
const TELLING_CHARACTERS = 40;

type SetupOf = Pick<Exchange, "tools" | "systemPrompt">;
type Test = (conversation: Conversation) => boolean;

interface Continuation {
  readonly conversation: Conversation;
  /** Where the run compacted: how much of the prompt came of that. */
  readonly kept?: number;
}

/** An entry of the maps below is valid only while its diff is the latest of its conversation. */
const isLatest = (diff: CallDiff | undefined): diff is CallDiff =>
  diff?.conversation.last === diff && !!diff;

export class Conversations {
  /** Diffs by the chains of their last prompts, and of the replies to those. */
  private readonly waiting = new Map<number, CallDiff[]>();
  /** Conversations by the chain of each reply that they have had. */
  private readonly passed = new Map<number, Conversation>();
  /** Diffs by how they end, whatever came before. */
  private readonly endings = new Map<string, CallDiff>();
  /** Diffs by each line of a last reply that could be a summary. */
  private readonly summaries = new Map<number, CallDiff>();
  private readonly setups = new Map<Conversation, Set<number>>();

  /** Takes a call with its whole prompt. One that goes on with nothing starts a conversation. */
  add(exchange: Exchange): CallDiff {
    const links = linksOf(exchange.prompt);
    const { conversation, kept } = this.find(links, exchange) ?? {
      conversation: new Conversation(),
    };
    return this.index(conversation.follow(exchange, links, kept));
  }

  /** Takes a call whose prompt is only what came after a message: by default, the conversation's last. */
  addAfter(
    exchange: Exchange,
    conversation: Conversation,
    after = conversation.links.at(-1),
  ): CallDiff {
    if (after === conversation.links.at(-1)) return this.index(conversation.extend(exchange));
    const before = [];
    for (let link = after; link; link = link.previous) before.push(link.said);
    return this.index(
      conversation.follow(exchange, linksOf([...before.reverse(), ...exchange.prompt])),
    );
  }

  /** Only a conversation that `isOpen` is considered. */
  find(
    links: readonly Link[],
    setup: SetupOf,
    isOpen: Test = () => true,
  ): Continuation | undefined {
    let branched: Conversation | undefined;
    for (let at = links.length - 1; at >= 0 && !branched; at--) {
      const conversation = this.waitingAt(links, at, setup, isOpen);
      if (conversation) return { conversation };
      branched = this.passed.get(links[at]?.chain ?? 0);
    }
    return [
      this.endingIn(links) ?? this.summarisedIn(links, setup),
      branched && { conversation: branched },
    ].find((found) => found && isOpen(found.conversation));
  }

  /** Lets go of all that is known of the conversations that pass the test. */
  forget(isOver: Test): void {
    const { waiting, passed, endings, summaries, setups } = this;
    const lasts = (diff: CallDiff) => isLatest(diff) && !isOver(diff.conversation);
    for (const [chain, diffs] of waiting) {
      if (diffs.some(lasts)) waiting.set(chain, diffs.filter(lasts));
      else waiting.delete(chain);
    }
    for (const [chain, conversation] of passed) if (isOver(conversation)) passed.delete(chain);
    for (const [key, diff] of endings) if (!lasts(diff)) endings.delete(key);
    for (const [line, diff] of summaries) if (!lasts(diff)) summaries.delete(line);
    for (const conversation of setups.keys()) if (isOver(conversation)) setups.delete(conversation);
  }

  private waitingAt(
    links: readonly Link[],
    at: number,
    setup: SetupOf,
    isOpen: Test,
  ): Conversation | undefined {
    const diffs = this.waiting.get(links[at]?.chain ?? 0) ?? [];
    let latest: CallDiff[] = [];
    while (latest.length === 0 && diffs.length > 0)
      latest = diffs.splice(-MOST_COMPARED).filter(isLatest);
    diffs.push(...latest);
    // An answered prompt continues only with a reply. The same prompt again is another
    // conversation.
    const fitting = latest
      .map(({ conversation }) => conversation)
      .filter((each) => each.links.length === at + 1 || links[at + 1]?.said.role === "assistant")
      .filter(isOpen);
    if (fitting.length < 2) return fitting[0];
    const exact = fitting.filter((each) =>
      each.links.every(({ detail }, at) => detail === links[at]?.detail),
    );
    const prompt = promptOf(setup);
    const hasPrompt = ({ last }: Conversation) => last && promptOf(last) === prompt;
    return exact.findLast(hasPrompt) ?? exact.at(-1) ?? fitting.at(-1);
  }

  /** The run has changed its history, and kept the end of it. */
  private endingIn(links: readonly Link[]): Continuation | undefined {
    for (const [at, link] of [...links.entries()].reverse()) {
      const diff = this.endings.get(pairOf(link)) ?? this.endings.get(aloneOf(link));
      if (isLatest(diff)) return { conversation: diff.conversation, kept: at + 1 };
    }
    return undefined;
  }

  /** The run asked for a summary, and starts again from that with the same tools or system prompt. */
  private summarisedIn(links: readonly Link[], exchange: SetupOf): Continuation | undefined {
    const setup = setupOf(exchange);
    for (const [at, link] of links.entries()) {
      for (const line of link.said.role === "user" ? linesOf(link) : []) {
        const diff = this.summaries.get(line);
        if (!isLatest(diff)) continue;
        const { conversation } = diff;
        const isShorter = links.length < conversation.links.length - 1;
        if (isShorter && this.setups.get(conversation)?.has(setup))
          return { conversation, kept: at + 1 };
      }
    }
    return undefined;
  }

  /** Indexes a conversation by its latest diff. Call it again if the reply to that comes later. */
  index(diff: CallDiff): CallDiff {
    const { conversation, echo, reply } = diff;
    // In a log without responses, a reply is known only from its echo.
    if (echo) this.passed.set(echo.of.chain, conversation);
    const setups = this.setups.get(conversation) ?? new Set<number>();
    this.setups.set(conversation, setups.add(setupOf(diff)));
    for (const { chain } of conversation.links.slice(reply ? -2 : -1))
      appendTo(this.waiting, chain, diff);
    const last = conversation.links.at(-1);
    if (last?.previous) this.endings.set(pairOf(last), diff);
    if (!reply) return diff;

    this.passed.set(reply.chain, conversation);
    const hasCalls = reply.said.parts.some(isCall);
    const lines = hasCalls ? [] : linesOf(reply);
    if (hasCalls || lines.length > 0) this.endings.set(aloneOf(reply), diff);
    for (const line of lines) this.summaries.set(line, diff);
    return diff;
  }
}

const aloneOf = ({ key, detail }: Link) => `${key}: ${hashOf(detail)}`;
const pairOf = ({ previous, key }: Link) => `${previous?.key} ${key}`;

const linesOf = ({ said }: Link) =>
  joinText(said.parts)
    .split("\n")
    .flatMap((line) => (line.length < TELLING_CHARACTERS ? [] : hashOf(line.trim())));

const promptOf = ({ systemPrompt }: SetupOf) => joinText(systemPrompt?.parts ?? []);

const setupOf = (setup: SetupOf) =>
  hashOf(setup.tools?.map(({ name }) => name).join() || promptOf(setup));
