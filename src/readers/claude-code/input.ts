import type { MessageDraft, MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import { resultOf, type Message } from "../../transcript/transcript";
import { textPart } from "../../transcript/parts";
import type { Attachment } from "./attachments";

/** Between two replies, input is sent in this order, whatever order it was logged in. */
const ORDER = { result: 0, attachment: 1, text: 2, system: 3 };

const CLEARED = [textPart("[Old tool result content cleared]")];

/** One agent's input, put in the order that Claude Code sends it. */
export class AgentInput {
  /** The ranks of the messages that later ones may still go ahead of. */
  private readonly ranks = new Map<Message, number>();
  private readonly results = new Map<unknown, Message>();
  /** The messages that a compaction keeps, held until its summary comes. */
  private kept: readonly Message[] | undefined;
  /** Whether attachments are those that follow a compaction. */
  private isRestating = false;

  constructor(private readonly builder: TranscriptBuilder) {}

  noteReply(): void {
    this.ranks.clear();
    this.isRestating = false;
  }

  startCompaction(kept: readonly Message[]): void {
    this.ranks.clear();
    this.kept = kept;
    this.isRestating = true;
  }

  addUser(draft: MessageDraft): Message {
    const message = this.place(draft, draft.role === "tool" ? ORDER.result : ORDER.text);
    if (draft.role === "tool") this.results.set(resultOf(message)?.callId, message);
    if (message.typed) this.isRestating = false;
    if (draft.compaction) {
      this.builder.restate(this.kept ?? []);
      this.ranks.delete(message);
      this.kept = undefined;
    }
    return message;
  }

  /** Only logs that have an attachment as it was sent are known to send it ahead of the prompt. */
  addAttachment(
    { parts, injected, isSystem }: Attachment,
    facts: MessageFacts,
    isRendered: boolean,
  ): Message {
    const draft = {
      ...facts,
      role: "user",
      parts,
      injected,
      raw: isSystem ? { role: "system" } : undefined,
      compaction: this.kept !== undefined && !isSystem,
      restated: this.isRestating,
    } as const;
    return this.place(draft, isSystem ? ORDER.system : isRendered ? ORDER.attachment : ORDER.text);
  }

  clearResult(callId: unknown, facts: MessageFacts): void {
    const result = this.results.get(callId);
    if (result) this.builder.rewriteResult(result, CLEARED, facts);
    this.results.delete(callId);
  }

  private place(draft: MessageDraft, rank: number): Message {
    // A result is sent with its call wherever it stands, so it only has to pass system messages.
    const passes = rank === ORDER.result ? ORDER.text : rank;
    const message = this.builder.addBefore((other) => (this.ranks.get(other) ?? 0) > passes, draft);
    this.ranks.set(message, rank);
    return message;
  }
}
