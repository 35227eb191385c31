import { describeShortfall } from "../analysis/findings/shortfall";
import type { JsonObject } from "../base/json";
import { remember, rememberWeakly } from "../base/remember";
import { admissionsOf, type Blueprint } from "../engine/admit";
import type { Call, Outcome, Steps } from "../engine/steps";
import { catalogueOf, type Model } from "../models/catalogue";
import { departureUnder, trimUnder } from "../policy/strategies";
import { describeAssumed } from "../replay/assumed";
import { createCall } from "../replay/calls";
import { Driver } from "../replay/driver";
import { Replayer, type Services } from "../replay/replayer";
import { settingsIn } from "../replay/source";
import { NO_MESSAGES } from "../replay/tooling";
import { modelWindow } from "../replay/window";
import { summaryByModel, type Summariser } from "../summary/by-model";
import { extractiveSummary } from "../summary/extractive";
import { escapesSelect } from "../tools/shape";
import { filterMarks } from "../transcript/marks";
import { resultOf, type Cycle, type Setup, type ToolDefinition } from "../transcript/transcript";
import { retrievedMessage, viewAt } from "../writers/view";
import { ContextOverflowError, type CallReport } from "./api";
import type { Journal } from "./journal";
import { hiddenTokensAfter } from "./overhead";
import { replyTokensOf } from "./reply-room";

export interface CallOptions {
  summariser?: Summariser;
  retrieved?: string;
  /** The model's window, where the request asks for another than its usual one. */
  windowTokens?: number;
}

/** Gives a live agent's calls to the driver that will also replay its recording. */
export class LiveCalls {
  private readonly driver: Driver;
  private readonly cycles: Cycle[];
  private next: Call | undefined;
  private hasSystem: boolean;
  /** The tools whose newest results were sent whole, in spite of a `select`. */
  private unselected = new Set<string | undefined>();

  /** Starts from the agent's calls in the journal, if it has made any. */
  constructor(
    private readonly name: string,
    private readonly journal: Journal,
    setup: Setup,
    services: Services,
  ) {
    const { messages } = journal.builder;
    const cycles = (this.cycles = journal.builder.cycles.filter(({ agent }) => agent === name));
    const agent = { name, cycles, tools: setup.tools };
    const resumed =
      cycles[0] && new Replayer(agent, { messages, cycles, totals: [] }, services).recorded();
    const settings = settingsIn(setup)(name);
    const sizes =
      resumed?.steps.sizes ??
      services.estimatesFor(catalogueOf(settings)(setup.model), setup.request.dialect);
    const script = { agent, messages, settings, sizes, callAt: () => this.next as Call };
    this.driver = resumed?.extend(script) ?? new Driver(script);
    this.hasSystem = this.steps.history.sent.some(({ role }) => role === "system");
  }

  get steps(): Steps {
    return this.driver.steps;
  }

  tokensOf(retrieved: string | undefined): number | undefined {
    return retrieved === undefined
      ? undefined
      : this.steps.sizes.message(retrievedMessage(retrieved));
  }

  /** Takes in the new messages, makes one step, and records all that a replay needs to repeat it. */
  async call(setup: Setup, { summariser, retrieved, windowTokens }: CallOptions): Promise<void> {
    const { name, journal, cycles, driver, steps } = this;
    const { messages, sizes } = steps;
    const settings = settingsIn(setup)(name);
    const [previous, after, time] = [cycles.at(-1), messages.length, new Date()];
    const admissionAt = admissionsOf(name, messages, settings, sizes);
    const added = messages
      .slice(previous?.messagesBefore)
      .map(({ index }) => admissionAt(index))
      .filter((each) => typeof each !== "string");
    this.hasSystem ||= added.some(({ role }) => role === "system");

    const results = added.flatMap(({ message }) => resultOf(message) ?? []);
    this.unselected = new Set(
      results.filter((each) => escapesSelect(each, settings.tools)).map(({ tool }) => tool),
    );

    const windowOf = (model: Model) => windowTokens ?? modelWindow(model).tokens;
    const model = catalogueOf(settings)(settings.model ?? setup.model);
    const replyTokens = replyTokensOf(setup, name, model, settings.window ?? windowOf(model));
    const retrievedTokens = this.tokensOf(retrieved);
    const newTokens = added.reduce((sum, { wholeTokens }) => sum + wholeTokens, 0);
    const isAnswered = added.some(({ role, source }) => role === "assistant" && !source?.rewound);
    const marked = [
      setup.request.fields,
      ...setup.tools.map(({ raw }) => raw),
      ...added.flatMap(itemsOf),
    ];
    const ttl = previous?.sent?.ttl ?? (asksForAnHour(marked) ? "1h" : undefined);
    const call = (this.next = createCall(settings, {
      model: setup.model,
      previousModel: previous?.model,
      offered: setup.tools,
      exposed: NO_MESSAGES,
      time: time.getTime(),
      retries: (previous?.sent?.retries ?? 0) + Number(previous !== undefined && !isAnswered),
      ttl,
      hiddenTokens: hiddenTokensAfter(steps, newTokens),
      reservedTokens: replyTokens && replyTokens + (retrievedTokens ?? 0),
      // A model would be asked for a summary at each stored reply, where one of them all will do.
      catchesUp: !summariser || departureUnder(settings) !== "summarised",
      isSent: true,
      windowOf,
      requestTokensOf: (tools) =>
        sizes.request(preambleOf(tools)(setup.request.fields)(this.hasSystem)),
    }));
    cycles.push({ number: journal.builder.cycles.length + 1, agent: name, messagesBefore: after });

    const plan = driver.plan();
    if (!plan) throw new Error("No step was planned.");
    const summary =
      plan.summary &&
      (summariser
        ? await summaryByModel(plan.summary, sizes, summariser)
        : extractiveSummary(plan.summary, sizes));
    driver.commit(plan, summary);

    const used = added
      .filter(({ message, source }) => message === source)
      .map(
        ({ message, index, wholeTokens }) =>
          [index + 1, [wholeTokens, ...message.parts.map(sizes.part)]] as const,
      );
    journal.write(
      {
        type: "call",
        agent: name,
        time: time.toISOString(),
        after,
        summary,
        sizes: {
          window: call.windowTokens,
          request: call.requestTokens,
          hidden: call.hiddenTokens,
          retrieved: retrievedTokens,
          reserved: call.reservedTokens || undefined,
          messages: Object.fromEntries(used),
        },
        retries: call.retries || undefined,
        ttl,
        terms: trimUnder(settings, "it-pays") ? call.terms : undefined,
        catchesUp: call.catchesUp,
        retrieved,
      },
      "request",
    );
    // The journal's own cycle is the one that will get the reply and its usage.
    cycles[cycles.length - 1] = journal.reader.lastCallOf(name) as Cycle;
  }

  /** What went into the last call. */
  report(): CallReport {
    const { step, outcome, cycle } = this.last;
    const { call, budgetTokens, trimmed, removed, summary } = outcome;
    const { windowTokens, model } = call;
    const tokens = outcome.tokens + (cycle.sent?.sizes.retrieved ?? 0);
    const notices = [
      describeShortfall(this.steps, step),
      summary?.failure &&
        `The summariser failed (${summary.failure}), so an extractive summary was used.`,
      !call.settings.window && describeAssumed(model, modelWindow(model), false),
      ...[...this.unselected].map(
        (tool) =>
          `A result of ${tool} was sent whole: select reads only JSON that is not marked as an error.`,
      ),
    ].filter((notice) => typeof notice === "string");
    return { cycle: cycle.number, tokens, budgetTokens, windowTokens, trimmed, removed, notices };
  }

  /** The view of the last call. */
  view(): ReturnType<typeof viewAt> {
    const { step, outcome, cycle } = this.last;
    const defaultTtl = this.cycles[0]?.sent?.ttl ?? "5m";
    return viewAt(this.steps, step, outcome, { defaultTtl, retrieved: cycle.sent?.retrieved });
  }

  private get last(): { step: number; outcome: Outcome; cycle: Cycle } {
    const step = this.steps.outcomes.length - 1;
    const [outcome, cycle] = [this.steps.outcomes[step], this.cycles[step]];
    if (!outcome || !cycle) throw new Error("No step was made.");
    return { step, outcome, cycle };
  }
}

/** `subject` says whose request it is. */
export function checkFits({ tokens, windowTokens, notices }: CallReport, subject: string): void {
  if (tokens <= windowTokens) return;
  throw new ContextOverflowError(`${subject}. ${notices[0]}`, {
    reason: "history",
    tokens,
    limitTokens: windowTokens,
  });
}

const itemsOf = ({ message }: Blueprint) => message.items?.map(({ value }) => value) ?? [];

const asksForAnHour = (marked: readonly JsonObject[]) =>
  filterMarks(marked, ["cache_control", "cacheControl"], ({ ttl }) => ttl !== "1h") !== marked;

/** The same object each time, so that the definitions are counted once. */
const preambleOf = rememberWeakly((tools: readonly ToolDefinition[]) =>
  rememberWeakly((fields: JsonObject) =>
    remember((hasSystem: boolean) => ({ tools, fields, hasSystem })),
  ),
);
