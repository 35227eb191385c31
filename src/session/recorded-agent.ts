import { remember, rememberWeakly } from "../base/remember";
import { billOf, recordedCosts, type Bill, type Cost } from "../cache/bill";
import { luckOf } from "../cache/luck";
import { pricingOf } from "../cache/pricing";
import { simulateCache, type CacheSetting } from "../cache/simulate";
import type { SummaryRequest } from "../engine/fold";
import { replay, type Replay } from "../engine/replay";
import type { FindModel, Model } from "../models/catalogue";
import type { Window } from "../models/window";
import { presetSettings, type Settings } from "../policy/presets";
import { extractiveSummary } from "../summary/extractive";
import type { Sizes } from "../tokens/sizes";
import type {
  Agent,
  Dialect,
  Message,
  Summary,
  ToolDefinition,
  Transcript,
} from "../transcript/transcript";
import { sentAt, sentSizing } from "./as-sent";
import { defaultWindow, isSwapped, recordedTtl, startTimes } from "./calls";
import { catalogueOf, RecordedCalls, type Choice } from "./recorded-calls";
import { calibratedSizing, estimatedSizing, overheadUnder, type Sizing } from "./sizing";
import { NO_TOOLS } from "./tooling";

export interface Services {
  estimatesFor: (model: Model, dialect: Dialect | undefined) => Sizes;
  /** A summary that a model has already written for this very request. */
  findSummary: (request: SummaryRequest, sizes: Sizes) => Summary | undefined;
}

export interface Simulation {
  readonly replay: Replay;
  readonly sourced: readonly ToolDefinition[];
  readonly bill: Bill;
  readonly sizing: Sizing;
  readonly cacheSetting: CacheSetting;
}

type Log = Pick<Transcript, "messages" | "cycles" | "request" | "totals">;

const NO_CHOICE: Choice = {};

const pricingIn = rememberWeakly((transcript: Log) =>
  rememberWeakly((find: FindModel) => pricingOf(transcript, find)),
);

/** One agent of a transcript, with all that stays the same from one policy to the next. */
export class RecordedAgent {
  readonly model: string | undefined;
  readonly messages: readonly Message[];
  /** Whether the run managed its own history, so that what happened differs from `full`. */
  readonly wasManaged: boolean;
  private recordedSizing: Sizing | undefined;
  private readonly calls: RecordedCalls;
  private readonly startTimes: readonly number[];

  constructor(
    readonly agent: Agent,
    private readonly transcript: Log,
    private readonly services: Services,
  ) {
    this.messages = transcript.messages.filter(
      ({ audience }) => audience?.includes(agent.name) ?? true,
    );
    const hasSystem = this.messages.some(({ role }) => role === "system");
    this.calls = new RecordedCalls(agent, transcript, hasSystem);
    this.model = this.calls.model;
    const lastCall = agent.cycles.at(-1)?.messagesBefore ?? 0;
    this.wasManaged =
      this.calls.sentSettings.length > 0 ||
      this.messages.some(
        ({ compaction, replaces, role, handedOn, index, author = agent.name }) =>
          compaction ||
          (role === "tool" && replaces !== undefined) ||
          (handedOn && author !== agent.name && index < lastCall),
      );
    this.startTimes = startTimes(agent, this.messages);
  }

  /** Sizes as the recorded model counts. */
  get ownSizing(): Sizing {
    return (this.recordedSizing ??= this.sizing(NO_CHOICE));
  }

  /** The same before any usage corrects them. */
  get ownEstimates(): Sizes {
    return this.estimatesFor(catalogueOf(NO_CHOICE)(this.model));
  }

  window(settings: Settings): Window {
    const find = catalogueOf(settings);
    if (settings.window) return { tokens: settings.window, source: "policy" };
    return defaultWindow(this.agent, find(settings.model ?? this.model), find(this.model));
  }

  /** `sourced` are the tools in the policy's source files. */
  simulate(settings: Settings, sourced = NO_TOOLS): Simulation {
    const sizing = this.sizing(settings);
    const replay = this.replay(settings, sizing, sourced);
    const { model, models } = settings;
    const cacheSetting = {
      ...this.cacheSetting(settings, replay, sizing),
      luck: this.luckBy(JSON.stringify({ model, models })) || undefined,
    };
    return { replay, sourced, sizing, cacheSetting, bill: billOf(replay, cacheSetting) };
  }

  /** The same agent with nothing trimmed or removed. Few settings bear on that. */
  full({ model, models, others, cache }: Settings, sourced = NO_TOOLS): Simulation {
    return this.fullBy(sourced)(JSON.stringify({ model, models, others, cache }));
  }

  recordedCosts({ models }: Choice): readonly Cost[] {
    return this.recordedCostsBy(JSON.stringify({ models }));
  }

  private readonly recordedCostsBy = remember((json: string) => {
    const choice = JSON.parse(json) as Choice;
    return recordedCosts(
      this.agent,
      this.sizing(choice).sizes,
      this.tariff(choice, () => choice),
    );
  });

  private readonly luckBy = remember((json: string) => {
    const settings = { ...presetSettings("recorded"), ...(JSON.parse(json) as Choice) };
    const sizing = this.sizing(settings);
    const isBestEffort = ({ cache }: Model) => cache.kind === "prefix" || cache.kind === "messages";
    if (!sizing.isCalibrated || !this.calls.models(() => settings).some(isBestEffort)) return false;
    const replay = this.replay(settings, sizing);
    const bestCase = simulateCache(replay, this.cacheSetting(settings, replay, sizing));
    return (
      luckOf(
        this.agent.cycles,
        bestCase.map(({ readTokens }) => readTokens),
      ) ?? false
    );
  });

  private cacheSetting(settings: Settings, replay: Replay, sizing: Sizing): CacheSetting {
    const { agent, calls } = this;
    return {
      ...this.tariff(replay.settings, (step) => replay.outcomes[step]?.call.settings ?? settings),
      unrecordedTokens: overheadUnder(settings, sizing).unrecordedTokens,
      defaultTtl: calls.sentSettings.length > 0 ? "5m" : recordedTtl(agent),
      sharedTokens: sizing.isCalibrated ? (agent.cycles[0]?.usage?.cacheReadTokens ?? 0) : 0,
    };
  }

  private tariff(choice: Choice, choiceAt: (step: number) => Choice) {
    const findModel = catalogueOf(choice);
    const pricing = pricingIn(this.transcript)(findModel);
    return { models: this.calls.models(choiceAt), startTimes: this.startTimes, findModel, pricing };
  }

  private readonly fullBy = rememberWeakly((sourced: readonly ToolDefinition[]) =>
    remember((json: string) =>
      this.simulate(
        { ...presetSettings("full"), ...(JSON.parse(json) as Partial<Settings>) },
        sourced,
      ),
    ),
  );

  private sizing({ model, models }: Choice): Sizing {
    return this.sizingBy(JSON.stringify({ model, models }));
  }

  private readonly sizingBy = remember((json: string): Sizing => {
    const { agent, transcript } = this;
    const choice = JSON.parse(json) as Choice;
    const find = catalogueOf(choice);
    const [chosen, recorded] = [find(choice.model ?? this.model), find(this.model)];

    if (isSwapped(chosen, recorded)) {
      // Usage says nothing of another model's count, but the prompt that the log leaves out is still sent.
      const hasUsage = agent.cycles.some(({ usage }) => usage);
      const [hidden = 0] = hasUsage
        ? this.sizing({ models: choice.models }).uncompacted.hiddenTokens
        : [];
      const converted = Math.round((hidden * chosen.counting.scale) / recorded.counting.scale);
      return estimatedSizing(
        this.estimatesFor(chosen),
        agent.cycles.map(() => converted),
      );
    }
    const [firstSent] = this.calls.sentSettings;
    if (firstSent)
      return sentSizing(
        agent,
        transcript.messages,
        this.estimatesFor(catalogueOf(firstSent)(this.model)),
      );
    const estimated = estimatedSizing(this.estimatesFor(chosen));
    if (!agent.cycles.some(({ usage }) => usage)) return estimated;
    return calibratedSizing(this.replay({ ...presetSettings("recorded"), ...choice }, estimated));
  });

  private estimatesFor(model: Model): Sizes {
    const dialect =
      sentAt(this.agent, 0)?.setup.request.dialect ?? this.transcript.messages[0]?.dialect;
    return this.services.estimatesFor(model, dialect);
  }

  private replay(asked: Settings, sizing: Sizing, sourced = NO_TOOLS): Replay {
    const { agent, messages, services } = this;
    const { sizes } = sizing;
    const { callAt, settings, asSent } = this.calls.under(asked, sizing, sourced);
    return replay({
      agent,
      messages,
      sizes,
      settings,
      callAt: (_, step) => callAt(step),
      summarise: (request, step) =>
        (step < asSent && agent.cycles[step]?.sent?.summary) ||
        (services.findSummary(request, sizes) ?? extractiveSummary(request, sizes)),
    });
  }
}
