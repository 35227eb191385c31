import { sumOf } from "../base/collections";
import { describeShortfall } from "../analysis/findings/shortfall";
import type { JsonObject } from "../base/json";
import { remember, rememberWeakly } from "../base/remember";
import type { Ttl } from "../cache/terms";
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
import { hiddenTokensAfter, replyTokensOf } from "./overhead";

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
  async call(setup: Setup, options: CallOptions): Promise<void> {
    const { name, journal, cycles, driver } = this;
    const { messages, sizes } = this.steps;
    const settings = settingsIn(setup)(name);
    const admissionAt = admissionsOf(name, messages, settings, sizes);
    const admissions = messages
      .slice(cycles.at(-1)?.messagesBefore)
      .map(({ index }) => admissionAt(index));
    const added = admissions.filter((each) => typeof each !== "string");
    this.hasSystem ||= added.some(({ role }) => role === "system");
    const results = added.flatMap(({ message }) => resultOf(message) ?? []);
    this.unselected = new Set(
      results.filter((each) => escapesSelect(each, settings.tools)).map(({ tool }) => tool),
    );

    const { summariser, retrieved } = options;
    const [after, ttl] = [messages.length, this.ttlWith(setup, added)];
    // What follows a rewind mostly takes the place of what was counted already.
    const newTokens = admissions.includes("rewind") ? 0 : totalTokens(added);
    const call = (this.next = this.describe(setup, added, newTokens, ttl, options));
    cycles.push({ number: journal.builder.cycles.length + 1, agent: name, messagesBefore: after });

    const plan = driver.plan();
    if (!plan) throw new Error("No step was planned.");
    const summary =
      plan.summary &&
      (summariser
        ? await summaryByModel(plan.summary, sizes, summariser)
        : extractiveSummary(plan.summary, sizes));
    driver.commit(plan, summary);

    const line = { type: "call", agent: name, after, summary, retrieved, ttl } as const;
    journal.write({ ...line, ...this.recordOf(call, added, retrieved) }, "request");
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

  /** What the engine is told of the next call. */
  private describe(
    setup: Setup,
    added: readonly Blueprint[],
    newTokens: number,
    ttl: Ttl | undefined,
    { summariser, retrieved, windowTokens }: CallOptions,
  ): Call {
    const { name, steps } = this;
    const [settings, previous] = [settingsIn(setup)(name), this.cycles.at(-1)];
    const windowOf = (model: Model) => windowTokens ?? modelWindow(model).tokens;
    const model = catalogueOf(settings)(settings.model ?? setup.model);
    const replyTokens = replyTokensOf(setup, name, model, settings.window ?? windowOf(model));
    const isAnswered = added.some(({ role, source }) => role === "assistant" && !source?.rewound);
    return createCall(settings, {
      model: setup.model,
      previousModel: previous?.model,
      offered: setup.tools,
      exposed: NO_MESSAGES,
      time: Date.now(),
      retries: (previous?.sent?.retries ?? 0) + Number(previous !== undefined && !isAnswered),
      ttl,
      hiddenTokens: hiddenTokensAfter(steps, newTokens),
      reservedTokens: replyTokens && replyTokens + (this.tokensOf(retrieved) ?? 0),
      // A model would be asked for a summary at each stored reply, where one of them all will do.
      catchesUp: !summariser || departureUnder(settings) !== "summarised",
      isSent: true,
      windowOf,
      requestTokensOf: (tools) =>
        steps.sizes.request(preambleOf(tools)(setup.request.fields)(this.hasSystem)),
    });
  }

  /** What a recording holds of a call. */
  private recordOf(call: Call, added: readonly Blueprint[], retrieved: string | undefined) {
    const { sizes } = this.steps;
    const used = added
      .filter(({ message, source }) => message === source)
      .map(
        ({ message, index, wholeTokens }) =>
          [index + 1, [wholeTokens, ...message.parts.map(sizes.part)]] as const,
      );
    return {
      time: new Date(call.time).toISOString(),
      sizes: {
        window: call.windowTokens,
        request: call.requestTokens,
        hidden: call.hiddenTokens,
        retrieved: this.tokensOf(retrieved),
        reserved: call.reservedTokens || undefined,
        messages: Object.fromEntries(used),
      },
      retries: call.retries || undefined,
      terms: trimUnder(call.settings, "it-pays") ? call.terms : undefined,
      catchesUp: call.catchesUp,
    };
  }

  /** An hour, once any of the caller's own cache marks has asked for that. */
  private ttlWith({ request, tools }: Setup, added: readonly Blueprint[]): "1h" | undefined {
    const items = added.flatMap(({ message }) => message.items ?? []);
    const marked = [
      request.fields,
      ...tools.map(({ raw }) => raw),
      ...items.map(({ value }) => value),
    ];
    const others = filterMarks(
      marked,
      ["cache_control", "cacheControl"],
      ({ ttl }) => ttl !== "1h",
    );
    return others === marked ? this.cycles.at(-1)?.sent?.ttl : "1h";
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

const totalTokens = (added: readonly Blueprint[]) => sumOf(added, ({ wholeTokens }) => wholeTokens);

/** Gives the same object for the same tools, so that their definitions are counted once. */
const preambleOf = rememberWeakly((tools: readonly ToolDefinition[]) =>
  rememberWeakly((fields: JsonObject) =>
    remember((hasSystem: boolean) => ({ tools, fields, hasSystem })),
  ),
);
