/** The whole requests of one conversation, and the provider's answers to them. */
import { InputError, within, type Place } from "../../base/error";
import { isSameJson } from "../../base/json";
import type { MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import { textPart } from "../../transcript/parts";
import { noteReasoningSize } from "../../transcript/settle";
import type { Setup, Utterance } from "../../transcript/transcript";
import { replyIn, usageIn } from "../exchanges/answer";
import { readAsked, type Asked } from "../exchanges/asked";
import { Conversation, type Link, type CallDiff } from "../exchanges/conversation";
import { draftOf, DiffWriter } from "../exchanges/diffs";
import { readTime } from "../shared/fields";
import { withChanges } from "./changes";
import type { LineOf } from "./schema";

const RESTART_NOTE = [textPart("The client changed its history, and sent this in its place")];

export class RequestReader {
  readonly conversation = new Conversation();
  /** The setup of the last request, if a policy applies. Its call is then in a line of its own. */
  setup: Setup | undefined;
  /** The last request, as its client made it. */
  asked: Asked | undefined;
  private readonly writer: DiffWriter;

  constructor(private readonly builder: TranscriptBuilder) {
    this.writer = new DiffWriter(builder);
  }

  readRequest(line: LineOf<"request">, place: Place): void {
    const { builder, conversation, asked: earlier } = this;
    const { agent, format: dialect, model, policy = this.setup?.policy } = line;
    const body = withChanges(earlier?.body ?? {}, line.body, within(place, "body"));
    const asked = readAsked(dialect, body, earlier);
    const { isWhole, systemPrompt, tools, links } = asked;
    // Without a policy it is a log like any other, whose previews are composed and repaired, not patched.
    const asLog = policy ? {} : { items: undefined };
    const facts = { place, time: readTime(line.time), audience: [agent], ...asLog };
    const prompt = links.map(({ said }) => said);
    const exchange = { facts, systemPrompt, tools, prompt, call: { model } };

    let diff = isWhole
      ? conversation.follow(exchange, links, line.kept, policy !== undefined)
      : conversation.extend(exchange);
    if (diff.echo) this.putEcho(diff.echo.of, diff.echo.said, agent, facts);
    // A policy starts again from such a request, since what it trimmed and removed was for another history.
    if (policy && earlier && isWhole && this.changesPast(diff, earlier, asked)) {
      builder.rewind(0, facts);
      if (builder.last?.rewindsTo === 0) Object.assign(builder.last, { parts: RESTART_NOTE });
      diff = conversation.restart(exchange);
    }
    this.writer.writePrompt(diff, agent, facts);

    this.asked = asked;
    const request = (builder.request = { dialect, fields: asked.split.fields });
    if (policy) this.setUp({ model, request, tools, policy });
    else builder.addCycle({ agent, messagesBefore: builder.messages.length, model, body });
  }

  readReply(line: LineOf<"reply">, place: Place): void {
    const { builder, conversation } = this;
    const [cycle, dialect] = [builder.cycles[line.cycle - 1], this.asked?.dialect];
    if (!cycle || !dialect) throw new InputError(place, "no earlier line has that request");
    const said = replyIn(line, dialect, within(place, "messages"));
    cycle.id = line.id;
    cycle.usage = usageIn(line, dialect);
    if (!cycle.sent) cycle.model = line.model ?? cycle.model;
    // A reply that came after the next request is on a branch that the client has left.
    const link = cycle === builder.cycles.at(-1) && !cycle.reply && conversation.answer(said);
    if (!link) return;
    const facts = { place, time: readTime(line.time), audience: [line.agent] };
    cycle.reply = this.writer.add(link, draftOf(link.said, line.agent, facts));
    noteReasoningSize(cycle);
  }

  /** Whether the client changed what came before its last reply, or moved a message to another place in its list. */
  private changesPast(diff: CallDiff, earlier: Asked, { systemPrompt, links }: Asked): boolean {
    const losesPrompt = (earlier.systemPrompt && !systemPrompt) || this.writer.rewindsPrompt(diff);
    if (diff.replacement || !earlier.isWhole || losesPrompt) return true;
    const keptCount = links.length - diff.input.length;
    const placesOf = (link?: Link) => link?.said.items?.map(({ at }) => at).join();
    return earlier.links.some((link, at) =>
      at < keptCount
        ? link !== links[at] && placesOf(link) !== placesOf(links[at])
        : link.said.role === "assistant" && (at > keptCount || link.key !== links[at]?.key),
    );
  }

  /** Later calls are sent the client's copy of a reply, so that takes its place. */
  private putEcho(link: Link, said: Utterance, agent: string, facts: MessageFacts): void {
    const { builder } = this;
    const cycle = builder.cycles.at(-1);
    const { time = facts.time } = cycle?.reply ?? {};
    if (cycle?.reply && cycle.reply === builder.last) builder.retract();
    const reply = this.writer.add(link, draftOf(said, agent, { ...facts, time }));
    if (cycle) noteReasoningSize(Object.assign(cycle, { reply }));
  }

  /** The very same object while nothing changes, so that the engine sees no change. */
  private setUp(next: Setup): void {
    const { setup } = this;
    const isSame =
      setup?.policy === next.policy &&
      setup.tools === next.tools &&
      setup.model === next.model &&
      isSameJson(setup.request, next.request);
    if (!isSame) this.setup = next;
  }
}
