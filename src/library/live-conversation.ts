import type { Cost } from "../base/cost";
import type { JsonObject } from "../base/json";
import { counterFor } from "../node/tokenizer";
import { presetSettings } from "../policy/presets";
import type { Policy } from "../policy/schema";
import { answerIn } from "../readers/exchanges/answer";
import type { Asked } from "../readers/exchanges/asked";
import type { Conversation } from "../readers/exchanges/conversation";
import { storedConversationOf } from "../readers/exchanges/prompt";
import { changesTo } from "../readers/recording/changes";
import { estimator } from "../replay/estimates";
import { Replayer } from "../replay/replayer";
import type { Summariser } from "../summary/by-model";
import { withCredentials } from "../tools/credentials";
import { MAIN_AGENT, type Cycle } from "../transcript/transcript";
import { WRITERS } from "../writers/writers";
import type { CallReport, Format } from "./api";
import { LiveCalls } from "./calls";
import type { Journal } from "./journal";
import type { ParsedList } from "./parsed-list";
import type { WholeRequest } from "./whole-request";

/** Under this policy, a request whose history is on the server is a step that changes nothing. */
const LEFT_ALONE: Policy = { extends: "recorded" };

/** The memory for a character of the recording, a message, and a place in a request's list, as measured. */
const CHARACTER_BYTES = 2;
const MESSAGE_BYTES = 2500;
const ITEM_BYTES = 8;

export interface Prepared {
  /** What to send. It is the caller's very object if nothing was changed. */
  readonly body: JsonObject;
  readonly cycle: Cycle;
  /** There is a report only if a policy applies. */
  readonly report?: CallReport;
}

/** One conversation of whole requests, with its own journal. Without a policy it only records. */
export class LiveConversation {
  /** Its last call, while the provider has yet to answer. */
  awaited: Cycle | "preparing" | undefined;
  /** The ids by which a request may follow this conversation on the server. */
  storedIds: readonly (string | undefined)[] = [];
  /** The parsed list of its last request. */
  list: ParsedList | undefined;
  /** What it held after its first request. */
  startBytes = 0;
  private readonly services = { estimatesFor: estimator(counterFor) };
  private calls: LiveCalls | undefined;
  private itemCount = 0;

  constructor(
    private readonly journal: Journal,
    readonly format: Format,
    private readonly policy: Policy | undefined,
  ) {}

  get conversation(): Conversation {
    return this.journal.reader.requests.conversation;
  }

  /** Its last request. */
  get asked(): Asked | undefined {
    return this.journal.reader.requests.asked;
  }

  /** About how much memory it holds. */
  get bytes(): number {
    const { length, builder } = this.journal;
    const held = length * CHARACTER_BYTES + builder.messages.length * MESSAGE_BYTES;
    return held + this.itemCount * ITEM_BYTES + (this.list?.bytes.length ?? 0);
  }

  /** What the policy saved against the client's own requests. Both sides are simulated, since only one of them was sent. */
  get saving(): Cost {
    const { calls, policy, services } = this;
    if (!calls?.steps.outcomes.length) return null;
    const { messages, cycles } = this.journal.builder;
    const agent = { ...calls.steps.agent, cycles: [...cycles] };
    const log = { messages: [...messages], cycles: agent.cycles, totals: [] };
    const { bill, full } = new Replayer(agent, log, services).replay(
      { name: MAIN_AGENT, kind: "recorded" },
      { ...presetSettings("recorded"), models: policy?.models },
    );
    return bill.total === null || full.bill.total === null ? null : full.bill.total - bill.total;
  }

  /** `kept` is how many of the request's messages came of the client's own compaction, if it made one. */
  async prepare(request: WholeRequest, kept?: number, summariser?: Summariser): Promise<Prepared> {
    this.awaited = "preparing";
    this.list = request.list;
    const { reader } = this.journal;
    const isNew = this.record(request, kept);
    const { setup } = reader.requests;
    if (setup && isNew) {
      this.calls ??= new LiveCalls(MAIN_AGENT, this.journal, setup, this.services);
      await this.calls.call(setup, { summariser, windowTokens: request.windowTokens });
    }
    const cycle = (this.awaited = this.journal.builder.cycles.at(-1) as Cycle);
    const { original, redacted, isOnServer } = request;
    if (!setup || !this.calls || isOnServer) return { body: original, cycle };

    const model = this.calls.steps.outcomes.at(-1)?.call.settings.model ?? setup.model;
    const written = WRITERS[request.format]({ ...setup, model, ...this.calls.view() });
    const isUntouched = written === this.asked?.body && redacted === original;
    const body = isUntouched ? original : withCredentials(written, original);
    return { body, cycle, report: this.calls.report() };
  }

  /** Without a response, the call failed. One that is not whole has only its usage recorded. */
  answer(cycle: Cycle, request: WholeRequest, response?: JsonObject, isWhole = false): void {
    if (this.awaited === cycle) this.awaited = undefined;
    if (!response || response.error) return;
    const { messages, ...answer } = answerIn(response, request.format);
    const line = { type: "reply", agent: MAIN_AGENT, time: new Date().toISOString() } as const;
    this.journal.write(
      { ...line, cycle: cycle.number, ...answer, messages: isWhole ? messages : undefined },
      "response",
    );
    if (cycle === this.journal.builder.cycles.at(-1))
      this.storedIds = [answer.id, storedConversationOf(request.original)];
  }

  /** Records a new call and returns true. Returns false if the client is only trying a failed call again. */
  private record(request: WholeRequest, kept: number | undefined): boolean {
    const { journal } = this;
    const { format, model, recorded, isOnServer, credentials = [] } = request;
    const { setup } = journal.reader.requests;
    const earlier = this.asked?.body ?? {};
    const body = changesTo(recorded, earlier);
    const last = journal.builder.cycles.at(-1);
    const isSame =
      Object.keys(body).length === Object.keys(earlier).length &&
      Object.values(body).every((change) => Object.keys(change).length === 0);
    if (isSame && last && last.model === model && !last.reply && !last.usage) return false;

    const policy = this.policy && (isOnServer ? LEFT_ALONE : this.policy);
    const isSamePolicy = setup && (setup.policy.extends === "recorded") === isOnServer;
    journal.credentials = credentials;
    const line = { type: "request", agent: MAIN_AGENT, time: new Date().toISOString() } as const;
    journal.write(
      { ...line, format, model, kept, policy: isSamePolicy ? undefined : policy, body },
      "request",
    );
    this.itemCount += request.split.items.length;
    this.startBytes ||= this.bytes;
    return true;
  }
}
