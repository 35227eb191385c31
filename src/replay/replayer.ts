import { isSameJson } from "../base/json";
import { once, rememberByValue, rememberWeakly } from "../base/remember";
import { billOf, recordedCosts } from "../cache/bill";
import { leavesCacheUnused, luckOf } from "../cache/luck";
import { pricingOf } from "../cache/pricing";
import { simulateCache, type CacheSetting } from "../cache/simulate";
import { calibrate, estimatedSizing, overheadUnder, type Sizing } from "../calibration/calibrate";
import type { SummaryRequest } from "../engine/steps";
import { catalogueOf, isSwapped, type FindModel, type Model } from "../models/catalogue";
import { defaultWindow } from "./window";
import { PRESETS, presetSettings, type Settings } from "../policy/presets";
import { isRecorded } from "../policy/strategies";
import type { Sizes } from "../tokens/sizes";
import {
  usageOf,
  type Agent,
  type Message,
  type Summary,
  type ToolDefinition,
  type Transcript,
} from "../transcript/transcript";
import { RecordedCalls } from "./calls";
import { Driver, type Script } from "./driver";
import type { EstimatesFor } from "./estimates";
import type { Replay } from "./replay";
import { sourceOf, type Source } from "./source";
import { NO_TOOLS } from "./tooling";

export interface Services {
  readonly estimatesFor: EstimatesFor;
  /** A summary that a model has already written for this very request. */
  readonly findSummary?: (request: SummaryRequest, sizes: Sizes) => Summary | undefined;
}

type Log = Pick<Transcript, "messages" | "cycles" | "request" | "totals">;

/** The settings that decide which models are called. */
type Choice = Pick<Settings, "model" | "models">;

/** Whom a replay is for. */
type Column = Pick<Replay, "name" | "kind">;

const pricingIn = rememberWeakly((log: Log) =>
  rememberWeakly((find: FindModel) => pricingOf(log, find)),
);

/** Equal settings as the very same object, by which a driver knows that they have not changed. */
const recordedUnder = rememberByValue((choice: Choice): Settings => ({
  ...presetSettings("recorded"),
  ...choice,
}));
const intern = rememberByValue((settings: Settings) => settings);

/** Replays one agent of a transcript. It keeps all that stays the same from one policy to the next. */
export class Replayer {
  readonly source: Source;
  private readonly messages: readonly Message[];
  private readonly calls: RecordedCalls;
  /** The latest replay for each column. */
  private readonly latest = new Map<string, { key: string; sourced: unknown; replay: Replay }>();
  /** By what each is used for. */
  private drivers = new Map<unknown, { settings: Settings; driver: Driver }>();

  /** `earlier` is for the same agent before its transcript grew. Its steps are taken over. */
  constructor(
    readonly agent: Agent,
    private readonly log: Log,
    private readonly services: Services,
    earlier?: Replayer,
  ) {
    this.messages = log.messages.filter(({ audience }) => audience?.includes(agent.name) ?? true);
    this.source = sourceOf(agent, this.messages, log.messages);
    this.calls = new RecordedCalls(agent, this.source, this.messages, log.request);
    if (earlier) [this.drivers, earlier.drivers] = [earlier.drivers, this.drivers];
  }

  /** Sizes as the recorded model counts. */
  readonly ownSizing = once(() => this.sizingOf({}));
  /** The same before any usage corrects them. */
  readonly ownEstimates = once(() =>
    this.services.estimatesFor(catalogueOf({})(this.source.model), this.source.dialect),
  );

  /** `sourced` are the tools in the policy's source files. */
  replay(column: Column, asked: Settings, sourced = NO_TOOLS): Replay {
    const key = JSON.stringify([column.kind, asked]);
    const latest = this.latest.get(column.name);
    if (latest?.key === key && latest.sourced === sourced) return latest.replay;
    const before = this.drivers.get(column.name)?.settings;
    const settings = before && isSameJson(before, asked) ? before : asked;
    const replay = this.create(column, settings, sourced, column.name);
    this.latest.set(column.name, { key, sourced, replay });
    return replay;
  }

  /** A driver of its own that has made the run as recorded, such as a live agent goes on with. */
  recorded(): Driver {
    const driver = new Driver(this.script(recordedUnder({}), this.ownSizing()));
    driver.finish();
    return driver;
  }

  /** Makes every replay start again, as it must once a model has written summaries. */
  forget(): void {
    this.latest.clear();
    this.drivers.clear();
  }

  /** A replay that has a `use` is kept, so that it can go on when the transcript grows. */
  private create(
    column: Column,
    asked: Settings,
    sourced: readonly ToolDefinition[],
    use?: unknown,
  ): Replay {
    const { agent, source } = this;
    const choice = { model: asked.model, models: asked.models };
    const sizing = this.sizingOf(choice);
    const script = this.script(asked, sizing, sourced);
    const steps = this.drive(script, asked, use);
    const find = catalogueOf(asked);
    const model = asked.model ?? source.model;
    const cacheSetting = {
      ...this.cacheSetting(asked, script, sizing),
      luck: this.luckOf(choice) || undefined,
    };
    // Every setting bears on it, except those that only a managed view has.
    const unmanaged = {
      ...PRESETS.full,
      window: undefined,
      maxResultTokens: undefined,
      protect: [],
      tools: {},
      expect: {},
    };
    const full = once(() => this.fullOf(sourced)(intern({ ...asked, ...unmanaged })));
    const costs = once(() => this.recordedCostsOf({ models: asked.models }));
    return {
      ...script,
      ...steps,
      ...column,
      asked,
      model,
      window: asked.window
        ? { tokens: asked.window, source: "policy" }
        : defaultWindow(agent, find(model), find(source.model)),
      request: this.log.request,
      wasManaged: source.wasManaged,
      sizing,
      cacheSetting,
      bill: billOf(steps, cacheSetting),
      get recordedCosts() {
        return costs();
      },
      get full() {
        return full();
      },
      under: (settings) => this.create(column, settings, sourced),
    };
  }

  private script(asked: Settings, sizing: Sizing, sourced = NO_TOOLS): Script {
    const { agent, messages, services } = this;
    const { sizes } = sizing;
    const { callAt, settings } = this.calls.under(asked, sizing, sourced);
    const findSummary: Script["findSummary"] = (request, step) =>
      (callAt(step).isSent && agent.cycles[step]?.sent?.summary) ||
      services.findSummary?.(request, sizes);
    return { agent, messages, sizes, settings, callAt, findSummary };
  }

  private drive(script: Script, settings: Settings, use: unknown) {
    const driver = this.drivers.get(use)?.driver.resume(script) ?? new Driver(script);
    if (use !== undefined) this.drivers.set(use, { settings, driver });
    return driver.finish();
  }

  private cacheSetting(asked: Settings, { settings }: Script, sizing: Sizing): CacheSetting {
    const findModel = catalogueOf(settings);
    return {
      findModel,
      pricing: pricingIn(this.log)(findModel),
      unrecordedTokens: overheadUnder(asked, sizing).unrecordedTokens,
      defaultTtl: this.source.ttl,
      isUnused: isRecorded(settings) && leavesCacheUnused(this.agent),
      sharedTokens: sizing.isCalibrated ? (usageOf(this.agent.cycles[0])?.cacheReadTokens ?? 0) : 0,
    };
  }

  private readonly fullOf = rememberWeakly((sourced: readonly ToolDefinition[]) =>
    rememberWeakly((settings: Settings) =>
      this.create(
        { name: this.agent.name, kind: "what-if" },
        settings,
        sourced,
        sourced === NO_TOOLS ? settings : undefined,
      ),
    ),
  );

  private readonly recordedCostsOf = rememberByValue((choice: Choice) => {
    const findModel = catalogueOf(choice);
    const callAt = (step: number) => ({
      model: findModel(this.agent.cycles[step]?.model ?? this.source.model),
      time: this.calls.times[step] ?? 0,
    });
    const tariff = { findModel, pricing: pricingIn(this.log)(findModel) };
    return recordedCosts(this.agent, this.sizingOf(choice).sizes, callAt, tariff);
  });

  private readonly luckOf = rememberByValue((choice: Choice) => {
    const [settings, sizing, find] = [
      recordedUnder(choice),
      this.sizingOf(choice),
      catalogueOf(choice),
    ];
    const isBestEffort = ({ cache }: Model) => cache.kind === "prefix" || cache.kind === "messages";
    if (
      !sizing.isCalibrated ||
      !this.agent.cycles.some(({ model }) => isBestEffort(find(choice.model ?? model)))
    )
      return false;
    const script = this.script(settings, sizing);
    const steps = this.drive(script, settings, `luck\n${JSON.stringify(choice)}`);
    return (
      luckOf(
        this.agent.cycles,
        simulateCache(steps, { ...this.cacheSetting(settings, script, sizing), isUnused: false }),
      ) ?? false
    );
  });

  private readonly sizingOf: (choice: Choice) => Sizing = rememberByValue(
    (choice: Choice): Sizing => {
      const { agent, source, services } = this;
      const find = catalogueOf(choice);
      const [chosen, recorded] = [find(choice.model ?? source.model), find(source.model)];
      const estimatesFor = (model: Model) => services.estimatesFor(model, source.dialect);
      const hasUsage = agent.cycles.some(usageOf);

      if (isSwapped(chosen, recorded)) {
        // Usage says nothing of another model's count, but the prompt that the log leaves out is still sent.
        const [hidden = 0] = hasUsage
          ? this.sizingOf({ models: choice.models }).uncompacted.hiddenTokens
          : [];
        const converted = Math.round((hidden * chosen.counting.scale) / recorded.counting.scale);
        return estimatedSizing(
          estimatesFor(chosen),
          agent.cycles.map(() => converted),
        );
      }
      if (source.sizing)
        return source.sizing(estimatesFor(catalogueOf(source.settings[0] ?? {})(source.model)));
      const estimated = estimatedSizing(estimatesFor(chosen));
      const settings = recordedUnder(choice);
      return hasUsage
        ? calibrate(this.drive(this.script(settings, estimated), settings, settings))
        : estimated;
    },
  );
}
