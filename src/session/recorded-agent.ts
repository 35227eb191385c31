import { remember, rememberWeakly } from "../base/remember";
import { billOf, recordedCosts, type Bill, type Cost } from "../cache/bill";
import type { CacheSetting } from "../cache/simulate";
import type { SummaryRequest } from "../engine/fold";
import type { Call } from "../engine/plan";
import { replay, type Replay } from "../engine/replay";
import { catalogueWith, type Model } from "../models/catalogue";
import type { Window } from "../models/window";
import { presetSettings, type Settings } from "../policy/presets";
import { extractiveSummary } from "../summary/extractive";
import type { Preamble, Sizes } from "../tokens/sizes";
import type {
  Agent,
  Dialect,
  Message,
  Summary,
  ToolDefinition,
  Transcript,
} from "../transcript/transcript";
import { sentAt, sentSettings, sentSizing, stepsAsSent } from "./as-sent";
import {
  defaultWindow,
  isSwapped,
  reasoningKept,
  recordedTtl,
  startTimes,
  stretchesOf,
  usualModel,
} from "./calls";
import { calibratedSizing, estimatedSizing, overheadUnder, type Sizing } from "./sizing";
import { definitionsUnder, NO_TOOLS, shaping } from "./tooling";

/** The settings that decide which models are called. */
type Choice = Pick<Settings, "model" | "models">;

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

const NO_CHOICE: Choice = {};

const catalogueOf = rememberWeakly(({ models }: Choice) => catalogueWith(models));

/** One agent of a transcript, with all that stays the same from one policy to the next. */
export class RecordedAgent {
  readonly model: string | undefined;
  readonly messages: readonly Message[];
  /** Whether the run managed its own history, so that what happened differs from `full`. */
  readonly wasManaged: boolean;
  private recordedSizing: Sizing | undefined;
  private readonly preamble: Preamble;
  private readonly shapeUnder: ReturnType<typeof shaping>;
  private readonly startTimes: readonly number[];
  private readonly stretches: readonly number[];
  private readonly sentSettings: readonly Settings[];

  constructor(
    readonly agent: Agent,
    private readonly transcript: Pick<Transcript, "messages" | "request">,
    private readonly services: Services,
  ) {
    this.sentSettings = sentSettings(agent);
    // A live agent counts as the model that it started with.
    this.model = this.sentSettings.length > 0 ? agent.cycles[0]?.model : usualModel(agent);
    this.messages = transcript.messages.filter(
      ({ audience }) => audience?.includes(agent.name) ?? true,
    );
    const lastCall = agent.cycles.at(-1)?.messagesBefore ?? 0;
    this.wasManaged =
      this.sentSettings.length > 0 ||
      this.messages.some(
        ({ compaction, handedOn, index, author = agent.name }) =>
          compaction || (handedOn && author !== agent.name && index < lastCall),
      );
    const hasSystem = this.messages.some(({ role }) => role === "system");
    this.preamble = { tools: agent.tools, fields: transcript.request?.fields ?? {}, hasSystem };
    // Our own recordings hold no secrets to look for.
    this.shapeUnder = shaping(this.sentSettings.length > 0 ? [] : transcript.messages);
    this.stretches = stretchesOf(agent);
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
    const { agent, startTimes, stretches } = this;
    const sizing = this.sizing(settings);
    const replay = this.replay(settings, sizing, sourced);
    const isOurs = this.sentSettings.length > 0;
    let model: Model | undefined;
    const cacheSetting: CacheSetting = {
      models: replay.outcomes.map(({ call }, step) =>
        model && stretches[step] === stretches[step - 1]
          ? model
          : (model = this.modelAt(step, call.settings)),
      ),
      findModel: catalogueOf(replay.settings),
      startTimes,
      unrecordedTokens: overheadUnder(settings, sizing).unrecordedTokens,
      defaultTtl: isOurs ? "5m" : recordedTtl(agent),
      sharedTokens: sizing.isCalibrated ? (agent.cycles[0]?.usage?.cacheReadTokens ?? 0) : 0,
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
    const models = this.agent.cycles.map((_, step) => this.modelAt(step, choice));
    return recordedCosts(this.agent, this.sizing(choice).sizes, models, this.startTimes);
  });

  private readonly fullBy = rememberWeakly((sourced: readonly ToolDefinition[]) =>
    remember((json: string) =>
      this.simulate(
        { ...presetSettings("full"), ...(JSON.parse(json) as Partial<Settings>) },
        sourced,
      ),
    ),
  );

  private readonly preambleWith = rememberWeakly((tools: readonly ToolDefinition[]) => ({
    ...this.preamble,
    tools,
  }));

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
    const [firstSent] = this.sentSettings;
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

  private modelAt(step: number, choice: Choice): Model {
    return catalogueOf(choice)(choice.model ?? this.agent.cycles[step]?.model ?? this.model);
  }

  private replay(asked: Settings, sizing: Sizing, sourced = NO_TOOLS): Replay {
    const { agent, messages, services } = this;
    const { sizes } = sizing;
    const { hiddenTokens } = overheadUnder(asked, sizing);
    const sizeOf = (tools: readonly ToolDefinition[]) =>
      sizing.estimates.request(this.preambleWith(tools));
    // Definitions that the log leaves out are already part of its hidden overhead.
    const revealed =
      this.sentSettings.length > 0
        ? 0
        : sizeOf(definitionsUnder(presetSettings("full"), agent.tools, sourced)) -
          sizeOf(agent.tools);
    // For our own recordings, the run as it happened is the run under its own policies.
    const own = asked.strategy === "recorded" ? this.sentSettings : [];
    const asSent = own.length || stepsAsSent(asked, this.sentSettings);

    const describeCall = (step: number): Call => {
      const settings = own[step] ?? asked;
      const find = catalogueOf(settings);
      const model = this.modelAt(step, settings);
      const recorded = find(agent.cycles[step]?.model ?? this.model);
      const sent = isSwapped(model, recorded) ? undefined : sentAt(agent, step)?.sizes;
      const { tools: offered = agent.tools } = sentAt(agent, step)?.setup ?? {};
      const sentSettings = this.sentSettings[step];
      const tools = definitionsUnder(settings, offered, sourced);
      const toolsAsRecorded =
        sent && sentSettings ? definitionsUnder(sentSettings, offered) : agent.tools;
      return {
        settings,
        tools,
        shape: this.shapeUnder(settings),
        windowTokens:
          settings.window ?? sent?.window ?? defaultWindow(agent, model, recorded).tokens,
        requestTokens:
          (sent?.request ?? sizes.request(this.preamble)) + sizeOf(tools) - sizeOf(toolsAsRecorded),
        hiddenTokens: hiddenAt(step),
        reasoning: reasoningKept(model, find(agent.cycles[step - 1]?.model)),
        isSent: step < asSent,
      };
    };
    const hiddenAt = (step: number) => {
      const hidden = hiddenTokens[step] ?? 0;
      return hidden > 0 ? Math.max(hidden - revealed, 0) : hidden;
    };

    let last: { stretch?: number; call: Call } | undefined;
    return replay({
      agent,
      messages,
      sizes,
      settings: own.at(-1) ?? asked,
      callAt: (_, step) => {
        const stretch = this.stretches[step];
        if (!last || last.stretch !== stretch) last = { stretch, call: describeCall(step) };
        if (last.call.hiddenTokens !== hiddenAt(step))
          last.call = { ...last.call, hiddenTokens: hiddenAt(step) };
        return last.call;
      },
      summarise: (request, step) =>
        (step < asSent && agent.cycles[step]?.sent?.summary) ||
        (services.findSummary(request, sizes) ?? extractiveSummary(request, sizes)),
    });
  }
}
