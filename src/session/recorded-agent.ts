import { remember } from "../base/remember";
import { billOf, recordedCosts, type Bill, type Cost } from "../cache/bill";
import type { CacheSetting } from "../cache/simulate";
import { replay, type Replay } from "../engine/replay";
import { catalogueWith, type Model } from "../models/catalogue";
import type { Window } from "../models/window";
import { presetSettings, type Settings } from "../policy/presets";
import type { Preamble, Sizes } from "../tokens/sizes";
import type { Agent, Message, Transcript } from "../transcript/transcript";
import {
  defaultWindow,
  isSwapped,
  reasoningKept,
  recordedTtl,
  startTimes,
  usualModel,
} from "./calls";
import { calibratedSizing, estimatedSizing, overheadUnder, type Sizing } from "./sizing";

/** The settings that decide which models are called. */
type Choice = Pick<Settings, "model" | "models">;

export interface Simulation {
  readonly replay: Replay;
  readonly bill: Bill;
  readonly sizing: Sizing;
  readonly cacheSetting: CacheSetting;
}

/** One agent of a transcript, with all that stays the same from one policy to the next. */
export class RecordedAgent {
  readonly model: string | undefined;
  readonly messages: readonly Message[];
  readonly hasCompactions: boolean;
  private recordedSizing: Sizing | undefined;
  private readonly preamble: Preamble;
  private readonly startTimes: readonly number[];

  constructor(
    readonly agent: Agent,
    { messages, request }: Transcript,
    private readonly estimatesFor: (model: Model) => Sizes,
  ) {
    this.model = usualModel(agent);
    this.messages = messages.filter(({ audience }) => audience?.includes(agent.name) ?? true);
    this.hasCompactions = this.messages.some(({ compaction }) => compaction);
    this.preamble = {
      tools: agent.tools,
      fields: request?.fields ?? {},
      hasSystem: this.messages.some(({ role }) => role === "system"),
    };
    this.startTimes = startTimes(agent, this.messages);
  }

  /** Sizes as the recorded model counts. */
  get ownSizing(): Sizing {
    return (this.recordedSizing ??= this.sizing({}));
  }

  window({ window, model, models }: Settings): Window {
    const find = catalogueWith(models);
    return window
      ? { tokens: window, source: "policy" }
      : defaultWindow(this.agent, find(model ?? this.model), find(this.model));
  }

  private sizing({ model, models }: Choice): Sizing {
    return this.sizingBy(JSON.stringify({ model, models }));
  }

  simulate(settings: Settings): Simulation {
    const { agent, startTimes } = this;
    const sizing = this.sizing(settings);
    const replay = this.replay(settings, sizing);
    const cacheSetting: CacheSetting = {
      models: this.modelsUnder(settings),
      startTimes,
      unrecordedTokens: overheadUnder(settings, sizing).unrecordedTokens,
      ttl: settings.cache.ttl ?? recordedTtl(agent),
      sharedTokens: sizing.isCalibrated ? (agent.cycles[0]?.usage?.cacheReadTokens ?? 0) : 0,
    };
    return { replay, sizing, cacheSetting, bill: billOf(replay, cacheSetting) };
  }

  /** The same agent with nothing trimmed or removed. Few settings bear on that. */
  full({ model, models, others, cache }: Settings): Simulation {
    return this.fullBy(JSON.stringify({ model, models, others, cache }));
  }

  recordedCosts({ models }: Choice): readonly Cost[] {
    return this.recordedCostsBy(JSON.stringify({ models }));
  }

  private readonly recordedCostsBy = remember((json: string) => {
    const choice = JSON.parse(json) as Choice;
    return recordedCosts(
      this.agent,
      this.sizing(choice).sizes,
      this.modelsUnder(choice),
      this.startTimes,
    );
  });

  private readonly fullBy = remember((json: string) =>
    this.simulate({ ...presetSettings("full"), ...(JSON.parse(json) as Partial<Settings>) }),
  );

  private readonly sizingBy = remember((json: string): Sizing => {
    const choice = JSON.parse(json) as Choice;
    const find = catalogueWith(choice.models);
    const [chosen, recorded] = [find(choice.model ?? this.model), find(this.model)];
    const estimates = this.estimatesFor(chosen);
    if (!this.agent.cycles.some(({ usage }) => usage)) return estimatedSizing(estimates);
    if (!isSwapped(chosen, recorded)) {
      return calibratedSizing(
        this.replay({ ...presetSettings("recorded"), ...choice }, estimatedSizing(estimates)),
      );
    }
    // Usage says nothing of another model's count, but the prompt that the log leaves out is still sent.
    const [hidden = 0] = this.sizing({ models: choice.models }).uncompacted.hiddenTokens;
    const converted = Math.round((hidden * chosen.counting.scale) / recorded.counting.scale);
    return estimatedSizing(
      estimates,
      this.agent.cycles.map(() => converted),
    );
  });

  private modelsUnder({ model, models }: Choice): Model[] {
    const find = catalogueWith(models);
    return this.agent.cycles.map((cycle) => find(model ?? cycle.model ?? this.model));
  }

  private replay(settings: Settings, sizing: Sizing): Replay {
    const { sizes } = sizing;
    const { agent, messages } = this;
    const find = catalogueWith(settings.models);
    const requestTokens = sizes.request(this.preamble);
    const windowOf = remember(
      (name?: string) =>
        settings.window ?? defaultWindow(agent, find(settings.model ?? name), find(name)).tokens,
    );
    const { hiddenTokens } = overheadUnder(settings, sizing);
    return replay({
      agent,
      messages,
      settings,
      sizes,
      callAt: ({ model = this.model }, step) => ({
        windowTokens: windowOf(model),
        requestTokens,
        hiddenTokens: hiddenTokens[step] ?? 0,
        reasoning: reasoningKept(
          find(settings.model ?? model),
          find(agent.cycles[step - 1]?.model),
        ),
      }),
    });
  }
}
