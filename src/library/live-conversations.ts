import { sumOf } from "../base/collections";
import { isWrittenAlike, readAsked } from "../readers/exchanges/asked";
import { commonCount, type Conversation, type Link } from "../readers/exchanges/conversation";
import { Conversations } from "../readers/exchanges/conversations";
import { followedBy } from "../readers/exchanges/prompt";
import type { SplitRequest } from "../readers/request";
import { RESTLESS_ITEMS } from "./parsed-list";
import type { LiveConversation } from "./live-conversation";
import type { WholeRequest } from "./whole-request";

/** Past either limit, the conversations that have been idle longest are let go, down to `AFTER_EVICTION` of it. */
const MOST_CONVERSATIONS = 1000;
const MOST_BYTES = 256e6;
const AFTER_EVICTION = 0.9;

/** A conversation that compacts can go on for ever, so it starts anew once it is past this size and twice its first. */
const LARGEST_BYTES = MOST_BYTES / 4;

export interface Match {
  readonly live: LiveConversation;
  /** If the client compacted: how many of the request's messages came of that. */
  readonly kept?: number;
}

/** The conversations that one client has under way. */
export class LiveConversations {
  private readonly conversations = new Conversations();
  /** The conversations, in the order of their last use. */
  private readonly byUse = new Map<Conversation, LiveConversation>();

  /** `onDrop` is given each conversation that is let go. */
  constructor(private readonly onDrop: (live: LiveConversation) => void) {}

  get all(): LiveConversation[] {
    return [...this.byUse.values()];
  }

  /** The conversation that a request goes on with, if any. */
  find({ format, recorded, split }: WholeRequest): Match | undefined {
    const follows = followedBy(recorded);
    if (follows) {
      const live = this.all.findLast((each) => !each.awaited && each.storedIds.includes(follows));
      return live && this.unlessFull({ live });
    }
    const likely = this.all.findLast((each) => each.format === format && mayLeadTo(each, split));
    const asked = readAsked(format, recorded, likely?.asked);
    const { links } = asked;
    const found = this.conversations.find(links, asked, (conversation) => {
      const live = this.byUse.get(conversation);
      return live?.format === format && isOpenTo(live, links);
    });
    const live = found && this.byUse.get(found.conversation);
    if (!live || (found.kept === undefined && hasBranched(live.conversation, links)))
      return undefined;
    return this.unlessFull({ live, kept: found.kept });
  }

  /** Call it when a conversation has taken a request. */
  add(live: LiveConversation): void {
    this.byUse.delete(live.conversation);
    this.byUse.set(live.conversation, live);
    this.update(live);
    const { all } = this;
    let [count, bytes] = [all.length, sumOf(all, ({ bytes }) => bytes)];
    const share = () => Math.max(count / MOST_CONVERSATIONS, bytes / MOST_BYTES);
    if (share() <= 1) return;
    const idle = [];
    for (const each of all.slice(0, -1)) {
      if (share() <= AFTER_EVICTION) break;
      idle.push(each);
      [count, bytes] = [count - 1, bytes - each.bytes];
    }
    this.drop(...idle);
  }

  /** Call it when a conversation has had a reply. */
  update({ conversation }: LiveConversation): void {
    if (conversation.last && this.byUse.has(conversation))
      this.conversations.index(conversation.last);
  }

  drop(...dropped: LiveConversation[]): void {
    for (const live of dropped) if (this.byUse.delete(live.conversation)) this.onDrop(live);
    this.conversations.forget((conversation) => !this.byUse.has(conversation));
  }

  private unlessFull(match: Match): Match | undefined {
    const { live } = match;
    if (live.bytes <= Math.max(LARGEST_BYTES, 2 * live.startBytes)) return match;
    this.drop(live);
    return undefined;
  }
}

/** A quick guess at whether a request mostly repeats the last of this conversation. */
function mayLeadTo({ asked }: LiveConversation, { items }: SplitRequest): boolean {
  const own = asked?.split.items ?? [];
  const settled = own.length - RESTLESS_ITEMS - 1;
  return settled > 0 && [settled, 1, 0].every((at) => isWrittenAlike(own[at], items[at]));
}

/**
 * While a call is under way, a request that only starts alike or asks the same is another conversation.
 * One that goes on in another way takes over, since clients put side questions to their own history.
 */
function isOpenTo({ awaited, conversation }: LiveConversation, links: readonly Link[]): boolean {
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
