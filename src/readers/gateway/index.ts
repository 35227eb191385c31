/** Logs of requests and their responses, as gateways and proxies write. Each conversation is a run. */
import { InputError } from "../../base/error";
import { MAIN_AGENT } from "../../transcript/transcript";
import type { Conversation, Link, CallDiff } from "../exchanges/conversation";
import { Conversations } from "../exchanges/conversations";
import { asText } from "../shared/fields";
import type { ChangeLog, LogFormat, LogRecord, ReadRun } from "../format";
import { isAside, isExchange, readCall, type LoggedCall } from "./line";
import { writeDiffs } from "../exchanges/diffs";

export const gateway: LogFormat = {
  id: "gateway",
  title: "gateway logs",
  changes: { recognises: isExchange, start: () => new GatewayLog() },
};

interface LoggedConversation {
  readonly diffs: CallDiff[];
  /** Writes the other facts of its lines, and notes the lines after them that are not calls. */
  readonly notes: ReadRun[];
}

class GatewayLog implements ChangeLog {
  private readonly conversations = new Conversations();
  private readonly byConversation = new Map<Conversation, LoggedConversation>();
  /** Where each stored response or conversation ends, by its id. */
  private readonly stored = new Map<string, [Conversation, Link | undefined]>();
  private notes: ReadRun[] = [];
  private firstFault: InputError | undefined;

  read(record: LogRecord): void {
    const { value, place } = record;
    if (isAside(value)) return void this.notes.push((builder) => builder.skip("other request"));
    const call = this.tryToRead(record);
    if (call) return this.add(call);
    const kind = asText(value.type ?? Object.keys(value).slice(0, 3).join(", "));
    this.notes.push((builder) => builder.skipUnknown(kind, value, place));
  }

  runs(): ReadRun[] {
    if (this.firstFault && this.byConversation.size === 0) throw this.firstFault;
    return [...this.byConversation.values()].map(({ diffs, notes }) => (builder) => {
      writeDiffs(diffs, builder, () => MAIN_AGENT);
      for (const note of notes) note(builder);
    });
  }

  private tryToRead(record: LogRecord): LoggedCall | undefined {
    try {
      return readCall(record);
    } catch (error) {
      if (error instanceof InputError) this.firstFault ??= error;
      throw error;
    }
  }

  private add(logged: LoggedCall): void {
    const { follows, ids, request, call, facts, isUnread } = logged;
    const earlier = follows ? this.stored.get(follows) : undefined;
    const diff = earlier
      ? this.conversations.addAfter(logged, ...earlier)
      : this.conversations.add(logged);
    const { conversation } = diff;
    const isFirst = this.byConversation.size === 0;
    const run = this.byConversation.get(conversation) ?? {
      diffs: [],
      notes: isFirst ? this.notes : [],
    };
    this.byConversation.set(conversation, run);
    run.diffs.push(diff);
    this.notes = run.notes;

    // A stored conversation may be new, but a response that is followed was made before.
    const lacksStart = follows !== undefined && !earlier && !ids.includes(follows);
    for (const id of call ? ids : [])
      this.stored.set(id, [conversation, conversation.links.at(-1)]);
    run.notes.push((builder) => {
      builder.request = request;
      builder.model = call?.model ?? builder.model;
      if (!call) builder.skip("failed call");
      if (isUnread) builder.skip("response of an unknown form");
      if (!lacksStart) return;
      const message = `this call follows the response ${follows}, which is not in the log, so the start of its prompt is missing`;
      builder.problems.push({ place: facts.place, message });
    });
  }
}
