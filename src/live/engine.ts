import type { JsonObject } from "../base/json";
import { remember, rememberWeakly } from "../base/remember";
import { AgentContext, type Outcome } from "../engine/context";
import type { History } from "../engine/history";
import type { Call } from "../engine/plan";
import { catalogueWith, type Model } from "../models/catalogue";
import { modelWindow } from "../models/window";
import { presetSettings, type Settings } from "../policy/presets";
import { settingsFor } from "../policy/resolve";
import { reasoningKept } from "../session/calls";
import { RecordedAgent, type Services } from "../session/recorded-agent";
import { definitionsUnder, shaping } from "../session/tooling";
import { summaryByModel, type Summariser } from "../summary/by-model";
import { extractiveSummary } from "../summary/extractive";
import type { Sizes } from "../tokens/sizes";
import type { Cycle, Sent, Setup, ToolDefinition } from "../transcript/transcript";
import type { Journal } from "./journal";

/** However far off the estimates have been, new text is taken to be at most this much larger. */
const MOST_CORRECTION = 0.5;

/** Steps the engine for one live agent, just as a replay of its recording will. */
export class LiveEngine {
  readonly sizes: Sizes;
  readonly outcomes: Outcome[];
  private readonly context: AgentContext;
  private current: { setup: Setup; settings: Settings };
  private readonly shapeUnder = shaping([]);
  private admitted: number;

  /** Starts from the agent's calls in the journal, if it has made any. */
  constructor(
    private readonly name: string,
    private readonly journal: Journal,
    setup: Setup,
    services: Services,
  ) {
    const { messages } = journal.builder;
    const cycles = journal.builder.cycles.filter(({ agent }) => agent === name);
    const last = cycles.at(-1);
    this.admitted = last?.messagesBefore ?? 0;
    if (last?.sent) {
      const { replay } = new RecordedAgent(
        { name, cycles, tools: last.sent.setup.tools },
        { messages, cycles, totals: [] },
        services,
      ).simulate(presetSettings("recorded"));
      this.current = { setup: last.sent.setup, settings: replay.settings };
      this.sizes = replay.sizes;
      this.context = replay.context;
      this.outcomes = [...replay.outcomes];
    } else {
      this.current = { setup, settings: settingsFor(setup.policy, name) };
      this.sizes = services.estimatesFor(this.modelOf(setup), setup.request.dialect);
      this.context = new AgentContext(name, this.current.settings, this.sizes);
      this.outcomes = [];
    }
  }

  get history(): History {
    return this.context.history;
  }

  modelOf({ model, policy }: Setup): Model {
    return catalogueWith(settingsFor(policy, this.name).models)(model);
  }

  /** Takes in the new messages and commits one step. Returns what the recording needs to repeat it. */
  async step(
    setup: Setup,
    summariser: Summariser | undefined,
  ): Promise<Pick<Sent, "sizes" | "summary"> & { after: number }> {
    const { context, sizes, history } = this;
    const previous = this.journal.reader.lastCallOf(this.name);
    if (setup !== this.current.setup)
      this.current = { setup, settings: settingsFor(setup.policy, this.name) };
    const { settings } = this.current;
    context.configure(settings);
    const { messages } = this.journal.builder;
    for (const message of messages.slice(this.admitted)) context.admit(message);
    const after = (this.admitted = messages.length);

    const model = this.modelOf(setup);
    const tools = definitionsUnder(settings, setup.tools);
    const call: Call = {
      settings,
      tools,
      shape: this.shapeUnder(settings),
      windowTokens: settings.window ?? modelWindow(model).tokens,
      requestTokens: sizes.request(
        preambleOf(tools)(setup.request.fields)(history.system.length > 0),
      ),
      hiddenTokens: this.hiddenTokens(previous),
      reasoning: reasoningKept(model, catalogueWith(settings.models)(previous?.model)),
      isSent: true,
    };
    const used = history.unsent
      .filter(({ message, source }) => message === source)
      .map(
        ({ message, source, wholeTokens }) =>
          [(source?.index ?? 0) + 1, [wholeTokens, ...message.parts.map(sizes.part)]] as const,
      );

    const plan = context.plan(call);
    const summary =
      plan.summary &&
      (summariser
        ? await summaryByModel(plan.summary, sizes, summariser)
        : extractiveSummary(plan.summary, sizes));
    this.outcomes.push(context.commit(plan, summary));
    const { windowTokens: window, requestTokens: request, hiddenTokens: hidden } = call;
    return {
      after,
      summary,
      sizes: { window, request, hidden, messages: Object.fromEntries(used) },
    };
  }

  /** What the last usage reported beyond our count, and as much again in proportion for what is new. */
  private hiddenTokens(previous: Cycle | undefined): number {
    const last = this.outcomes.at(-1);
    if (!last || !previous?.usage) return last?.call.hiddenTokens ?? 0;
    const counted = last.tokens - last.call.hiddenTokens + (previous.sent?.sizes.retrieved ?? 0);
    const excess = Math.max(previous.usage.inputTokens - counted, 0);
    const newTokens = this.history.unsent.reduce((sum, { tokens }) => sum + tokens, 0);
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
