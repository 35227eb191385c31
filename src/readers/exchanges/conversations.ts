/** Finds the conversation that a call goes on with, in time that depends only on that call's size. */
import { hashOf } from "../../base/hash";
import { isCall, joinText } from "../../transcript/parts";
import { Conversation, linksOf, type Exchange, type Link, type Turn } from "./conversation";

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

/** The maps hold the turn that made each entry, which lapses when its conversation has another. */
const isLatest = (turn: Turn | undefined): turn is Turn =>
  turn?.conversation.last === turn && !!turn;

export class Conversations {
  /** Turns by the chains of their last prompts, and of the replies to those. */
  private readonly waiting = new Map<number, Turn[]>();
  /** Conversations by the chain of each reply that they have had. */
  private readonly passed = new Map<number, Conversation>();
  /** Turns by how they end, whatever came before. */
  private readonly endings = new Map<string, Turn>();
  /** Turns by each line of a last reply that could be a summary. */
  private readonly summaries = new Map<number, Turn>();
  private readonly setups = new Map<Conversation, Set<number>>();

  /** Takes a call with its whole prompt. One that goes on with nothing starts a conversation. */
  add(exchange: Exchange): Turn {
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
  ): Turn {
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
    const lasts = (turn: Turn) => isLatest(turn) && !isOver(turn.conversation);
    for (const [chain, turns] of waiting) {
      if (turns.some(lasts)) waiting.set(chain, turns.filter(lasts));
      else waiting.delete(chain);
    }
    for (const [chain, conversation] of passed) if (isOver(conversation)) passed.delete(chain);
    for (const [key, turn] of endings) if (!lasts(turn)) endings.delete(key);
    for (const [line, turn] of summaries) if (!lasts(turn)) summaries.delete(line);
    for (const conversation of setups.keys()) if (isOver(conversation)) setups.delete(conversation);
  }

  private waitingAt(
    links: readonly Link[],
    at: number,
    setup: SetupOf,
    isOpen: Test,
  ): Conversation | undefined {
    const turns = this.waiting.get(links[at]?.chain ?? 0) ?? [];
    let latest: Turn[] = [];
    while (latest.length === 0 && turns.length > 0)
      latest = turns.splice(-MOST_COMPARED).filter(isLatest);
    turns.push(...latest);
    // A prompt that was answered goes on only with an answer. Asked again, it is another conversation.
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
      const turn = this.endings.get(pairOf(link)) ?? this.endings.get(aloneOf(link));
      if (isLatest(turn)) return { conversation: turn.conversation, kept: at + 1 };
    }
    return undefined;
  }

  /** The run asked for a summary, and starts again from that with the same tools or system prompt. */
  private summarisedIn(links: readonly Link[], exchange: SetupOf): Continuation | undefined {
    const setup = setupOf(exchange);
    for (const [at, link] of links.entries()) {
      for (const line of link.said.role === "user" ? linesOf(link) : []) {
        const turn = this.summaries.get(line);
        if (!isLatest(turn)) continue;
        const { conversation } = turn;
        const isShorter = links.length < conversation.links.length - 1;
        if (isShorter && this.setups.get(conversation)?.has(setup))
          return { conversation, kept: at + 1 };
      }
    }
    return undefined;
  }

  /** Makes a conversation known by its latest turn. A turn whose reply comes later is given again then. */
  index(turn: Turn): Turn {
    const { conversation, echo, reply } = turn;
    // In a log without responses, a reply is known only from its echo.
    if (echo) this.passed.set(echo.of.chain, conversation);
    const setups = this.setups.get(conversation) ?? new Set<number>();
    this.setups.set(conversation, setups.add(setupOf(turn)));
    for (const { chain } of conversation.links.slice(reply ? -2 : -1))
      if (!this.waiting.get(chain)?.push(turn)) this.waiting.set(chain, [turn]);
    const last = conversation.links.at(-1);
    if (last?.previous) this.endings.set(pairOf(last), turn);
    if (!reply) return turn;

    this.passed.set(reply.chain, conversation);
    const hasCalls = reply.said.parts.some(isCall);
    const lines = hasCalls ? [] : linesOf(reply);
    if (hasCalls || lines.length > 0) this.endings.set(aloneOf(reply), turn);
    for (const line of lines) this.summaries.set(line, turn);
    return turn;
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
