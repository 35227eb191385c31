/** The whole requests of one conversation, and the provider's answers to them. */
import { InputError, within, type Place } from "../../base/error";
import { isSameJson, type JsonObject } from "../../base/json";
import type { MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import { textPart } from "../../transcript/parts";
import { noteReasoningSize } from "../../transcript/settle";
import type { Setup, Utterance } from "../../transcript/transcript";
import { replyIn, usageIn } from "../exchanges/answer";
import { Conversation, linksOf, type Link, type Turn } from "../exchanges/conversation";
import { followedBy, readPrompt } from "../exchanges/prompt";
import { draftOf, TurnWriter } from "../exchanges/turns";
import { splitRequest, toolsIn, type SplitRequest } from "../request";
import { readTime } from "../shared/fields";
import { withChanges } from "./changes";
import type { Line } from "./schema";

/** A request as its client made it. */
interface Asked extends SplitRequest {
  readonly line: Line<"request">;
  readonly body: JsonObject;
  /** Otherwise its list follows what the server has stored. */
  readonly isWhole: boolean;
  readonly systemPrompt: Utterance | undefined;
  readonly links: readonly Link[];
}

const RESTART_NOTE = [textPart("The client changed its history, and sent this in its place")];

export class RequestReader {
  readonly conversation = new Conversation();
  /** For the last request, if a policy applies. Its call is then in a line of its own. */
  setup: Setup | undefined;
  private asked: Asked | undefined;
  private tools: Setup["tools"] = [];
  private readonly writer: TurnWriter;

  constructor(private readonly builder: TranscriptBuilder) {
    this.writer = new TurnWriter(builder);
  }

  /** The last request's. */
  get body(): JsonObject | undefined {
    return this.asked?.body;
  }

  readRequest(line: Line<"request">, place: Place): void {
    const { builder, conversation, asked: earlier } = this;
    const { agent, format: dialect, model, policy = this.setup?.policy } = line;
    const asked = askedIn(line, earlier, place);
    const { body, fields, isWhole, systemPrompt, links } = asked;
    const facts = { place, time: readTime(line.time), audience: [agent] };
    const isSameTools = earlier && asked.tools === earlier.tools;
    const tools = isSameTools ? this.tools : toolsIn(dialect, body, place);
    const exchange = {
      facts,
      systemPrompt,
      tools: isSameTools ? undefined : tools,
      prompt: links.map(({ said }) => said),
      call: { model },
    };

    let turn = isWhole
      ? conversation.follow(exchange, links, line.kept, policy !== undefined)
      : conversation.extend(exchange);
    if (turn.echo) this.putEcho(turn.echo.of, turn.echo.said, agent, facts);
    // A policy starts again from such a request, since what it trimmed and removed was for another history.
    if (
      policy &&
      isWhole &&
      earlier &&
      (this.writer.rewindsPrompt(turn) || changesPast(turn, earlier, asked))
    ) {
      builder.rewind(0, facts);
      if (builder.last?.rewindsTo === 0) Object.assign(builder.last, { parts: RESTART_NOTE });
      turn = conversation.restart({ ...exchange, tools });
    }
    this.writer.writePrompt(turn, agent, facts);

    [this.asked, this.tools] = [asked, tools];
    const request = (builder.request = { dialect, fields });
    if (policy) this.setUp({ model, request, tools, policy });
    else builder.addCycle({ agent, messagesBefore: builder.messages.length, model, body });
  }

  readReply(line: Line<"reply">, place: Place): void {
    const { builder, conversation } = this;
    const [cycle, dialect] = [builder.cycles[line.cycle - 1], this.asked?.line.format];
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

/** Reads only the end of the list, from where it is no longer that of the earlier request. */
function askedIn(line: Line<"request">, earlier: Asked | undefined, place: Place): Asked {
  const body = withChanges(earlier?.body ?? {}, line.body, within(place, "body"));
  const split = splitRequest(line.format, body);
  const isWhole = !followedBy(body);
  const isAlike = isWhole && earlier?.isWhole && !earlier.prompt === !split.prompt;
  const { items = [], links = [] } = isAlike ? earlier : {};
  let same = 0;
  while (same < items.length && items[same] === split.items[same]) same++;
  // The last item that is the same is read again, since the next may be part of one reply with it.
  const count = links.findIndex(({ said }) => Number(said.items?.at(-1)?.at) >= same - 1);
  const from = count > 0 ? Number(links[count]?.said.items?.[0]?.at) : 0;
  const kept = links.slice(0, Math.max(count, 0));
  const { systemPrompt, prompt } = readPrompt(line.format, body, split, from);
  return {
    ...{ ...split, line, body, isWhole },
    systemPrompt: systemPrompt ?? (from > 0 ? earlier?.systemPrompt : undefined),
    links: kept.concat(linksOf(prompt, kept.at(-1))),
  };
}

/** Whether the client changed what came before its last reply, or moved any message to another place in its list. */
function changesPast(turn: Turn, earlier: Asked, { systemPrompt, links }: Asked): boolean {
  if (turn.replacement || !earlier.isWhole || (earlier.systemPrompt && !systemPrompt)) return true;
  const keptCount = links.length - turn.input.length;
  const placesOf = (link?: Link) => link?.said.items?.map(({ at }) => at).join();
  return earlier.links.some((link, at) =>
    at < keptCount
      ? link !== links[at] && placesOf(link) !== placesOf(links[at])
      : link.said.role === "assistant" && (at > keptCount || link.key !== links[at]?.key),
  );
}
