import { isWrittenAlike, readAsked } from "../readers/exchanges/asked";
import { commonCount, type Conversation, type Link } from "../readers/exchanges/conversation";
import { Conversations } from "../readers/exchanges/conversations";
import { followedBy } from "../readers/exchanges/prompt";
import type { SplitRequest } from "../readers/request";
import { RESTLESS_ITEMS } from "./parsed-list";
import type { Thread } from "./thread";
import type { WholeRequest } from "./whole-request";

/** Past either limit, the conversations that have been idle longest are let go, down to `AFTER_EVICTION` of it. */
const MOST_THREADS = 1000;
const MOST_BYTES = 256e6;
const AFTER_EVICTION = 0.9;

/** A conversation that compacts can go on for ever, so once it has doubled to this size it goes on as a new one. */
const LARGEST_THREAD_BYTES = MOST_BYTES / 4;

export interface Match {
  readonly thread: Thread;
  /** If the client compacted: how many of the request's messages came of that. */
  readonly kept?: number;
}

/** The conversations that one client has under way. */
export class Threads {
  private readonly conversations = new Conversations();
  /** In the order of their last use. */
  private readonly threads = new Map<Conversation, Thread>();

  /** `onDrop` is given each thread that is let go. */
  constructor(private readonly onDrop: (thread: Thread) => void) {}

  get all(): Thread[] {
    return [...this.threads.values()];
  }

  /** The conversation that a request goes on with, if any. */
  find({ format, recorded, split }: WholeRequest): Match | undefined {
    const follows = followedBy(recorded);
    if (follows) {
      const thread = this.all.findLast((each) => !each.awaited && each.storedIds.includes(follows));
      return thread && this.unlessFull({ thread });
    }
    const likely = this.all.findLast((each) => each.format === format && mayLeadTo(each, split));
    const asked = readAsked(format, recorded, likely?.asked);
    const { links } = asked;
    const found = this.conversations.find(links, asked, (conversation) => {
      const thread = this.threads.get(conversation);
      return thread?.format === format && isOpenTo(thread, links);
    });
    const thread = found && this.threads.get(found.conversation);
    if (!thread || (found.kept === undefined && hasBranched(thread.conversation, links)))
      return undefined;
    return this.unlessFull({ thread, kept: found.kept });
  }

  /** Call it when a thread has taken a request. */
  add(thread: Thread): void {
    this.threads.delete(thread.conversation);
    this.threads.set(thread.conversation, thread);
    this.update(thread);
    const { all } = this;
    let [count, bytes] = [all.length, all.reduce((sum, each) => sum + each.bytes, 0)];
    const share = () => Math.max(count / MOST_THREADS, bytes / MOST_BYTES);
    if (share() <= 1) return;
    const idle = [];
    for (const each of all.slice(0, -1)) {
      if (share() <= AFTER_EVICTION) break;
      idle.push(each);
      [count, bytes] = [count - 1, bytes - each.bytes];
    }
    this.drop(...idle);
  }

  /** Call it when a thread has had a reply. */
  update({ conversation }: Thread): void {
    if (conversation.last && this.threads.has(conversation))
      this.conversations.index(conversation.last);
  }

  drop(...threads: Thread[]): void {
    for (const thread of threads) if (this.threads.delete(thread.conversation)) this.onDrop(thread);
    this.conversations.forget((conversation) => !this.threads.has(conversation));
  }

  private unlessFull(match: Match): Match | undefined {
    const { thread } = match;
    const isFull = thread.bytes > Math.max(LARGEST_THREAD_BYTES, 2 * thread.startBytes);
    return isFull ? void this.drop(thread) : match;
  }
}

/** A quick guess at whether a request mostly repeats the last of this thread. */
function mayLeadTo({ asked }: Thread, { items }: SplitRequest): boolean {
  const own = asked?.split.items ?? [];
  const settled = own.length - RESTLESS_ITEMS - 1;
  return settled > 0 && [settled, 1, 0].every((at) => isWrittenAlike(own[at], items[at]));
}

/**
 * While a call is under way, a request that only starts alike or asks the same is another conversation.
 * One that goes on in another way takes over, since clients put side questions to their own history.
 */
function isOpenTo({ awaited, conversation }: Thread, links: readonly Link[]): boolean {
  if (!awaited) return true;
  const own = conversation.links;
  const shared = own.slice(0, commonCount(own, links));
  const isSame = shared.length === Math.max(own.length, links.length);
  return awaited !== "preparing" && !isSame && shared.some(isReply);
}

/** Whether the request parted from this conversation some calls ago, and has had replies of its own since. */
function hasBranched({ links: own }: Conversation, links: readonly Link[]): boolean {
  const shared = commonCount(own, links);
  const last = own.at(-1);
  const hasParted = shared < own.length - Number(!!last && isReply(last));
  return hasParted && links.slice(shared).some((link) => isReply(link) && link.key !== last?.key);
}

const isReply = ({ said }: Link) => said.role === "assistant";
