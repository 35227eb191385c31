import type { JsonObject } from "../base/json";
import { remember, rememberWeakly } from "../base/remember";
import { admissionsOf, type Blueprint } from "../engine/admit";
import type { Call, Steps } from "../engine/steps";
import { catalogueOf } from "../models/catalogue";
import { modelWindow } from "../replay/window";
import { createCall } from "../replay/calls";
import { Driver } from "../replay/driver";
import { Replayer, type Services } from "../replay/replayer";
import { settingsIn } from "../replay/source";
import { NO_MESSAGES } from "../replay/tooling";
import { summaryByModel, type Summariser } from "../summary/by-model";
import { extractiveSummary } from "../summary/extractive";
import type { Cycle, Sent, Setup, ToolDefinition } from "../transcript/transcript";
import type { Journal } from "./journal";

/** However far off the estimates have been, new text is taken to be at most this much larger. */
const MOST_CORRECTION = 0.5;

/** Gives a live agent's calls to the driver that will also replay its recording. */
export class LiveCalls {
  private readonly driver: Driver;
  private readonly cycles: Cycle[];
  private next: Call | undefined;
  private hasSystem: boolean;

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

  /** Takes in the new messages and makes one step. Returns what the recording needs to repeat it. */
  async step(
    setup: Setup,
    summariser: Summariser | undefined,
  ): Promise<Pick<Sent, "sizes" | "summary"> & { after: number }> {
    const { name, journal, cycles, driver } = this;
    const { messages, sizes } = this.steps;
    const settings = settingsIn(setup)(name);
    const [from, after] = [cycles.at(-1)?.messagesBefore ?? 0, messages.length];
    const admissionAt = admissionsOf(name, messages, settings, sizes);
    const added = messages
      .slice(from)
      .map(({ index }) => admissionAt(index))
      .filter((each) => typeof each !== "string");
    this.hasSystem ||= added.some(({ role }) => role === "system");

    const previous = journal.reader.lastCallOf(name);
    const call = (this.next = createCall(settings, {
      model: setup.model,
      previousModel: previous?.model,
      offered: setup.tools,
      exposed: NO_MESSAGES,
      time: added.at(-1)?.source?.time ?? this.next?.time ?? 0,
      hiddenTokens: this.hiddenTokens(previous, added),
      isSent: true,
      windowOf: (model) => modelWindow(model).tokens,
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
    const { windowTokens: window, requestTokens: request, hiddenTokens: hidden } = call;
    return {
      after,
      summary,
      sizes: { window, request, hidden, messages: Object.fromEntries(used) },
    };
  }

  /** What the last usage reported beyond our count, and as much again in proportion for what is new. */
  private hiddenTokens(previous: Cycle | undefined, added: readonly Blueprint[]): number {
    const last = this.steps.outcomes.at(-1);
    if (!last || !previous?.usage) return last?.call.hiddenTokens ?? 0;
    const counted = last.tokens - last.call.hiddenTokens + (previous.sent?.sizes.retrieved ?? 0);
    const excess = Math.max(previous.usage.inputTokens - counted, 0);
    const newTokens = added.reduce((sum, { wholeTokens }) => sum + wholeTokens, 0);
    // A result larger than the budget will be capped, so not all of it is sent.
    return Math.round(
      excess +
        Math.min(excess / counted, MOST_CORRECTION) * Math.min(newTokens, last.budgetTokens / 4),
    );
  }
}

/** The same object each time, so that the definitions are counted once. */
const preambleOf = rememberWeakly((tools: readonly ToolDefinition[]) =>
  rememberWeakly((fields: JsonObject) =>
    remember((hasSystem: boolean) => ({ tools, fields, hasSystem })),
  ),
);
