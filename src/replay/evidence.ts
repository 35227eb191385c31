import type { Cost } from "../base/cost";
import { once, rememberWeakly } from "../base/remember";
import { recordedCosts } from "../cache/bill";
import { leavesCacheUnused, luckOf } from "../cache/luck";
import { pricingOf } from "../cache/pricing";
import { simulateCache, type CacheSetting } from "../cache/simulate";
import { calibrate, estimatedSizing, overheadUnder, type Sizing } from "../calibration/calibrate";
import type { Steps } from "../engine/steps";
import { catalogueOf, isSwapped, type FindModel, type Model } from "../models/catalogue";
import { presetSettings, type Settings } from "../policy/presets";
import { isRecorded } from "../policy/strategies";
import { usageOf, type Agent, type Transcript } from "../transcript/transcript";
import type { EstimatesFor } from "./estimates";
import type { Source } from "./source";

/** The settings that decide which models are called. */
export type ModelChoice = Pick<Settings, "model" | "models">;

export type Log = Pick<Transcript, "messages" | "cycles" | "request" | "totals">;

/** What an agent's log shows of how it was counted, cached and charged, for one choice of models. */
export interface Evidence {
  readonly sizing: Sizing;
  /** `asked` are the settings asked for, and `used` those that the last call has. */
  cacheSetting(asked: Settings, used: Settings): CacheSetting;
  /** What the usage in the log cost, at each step. */
  readonly recordedCosts: () => readonly Cost[];
}

export interface EvidenceInput {
  readonly agent: Agent;
  readonly source: Source;
  readonly log: Log;
  /** When each call started. */
  readonly times: readonly number[];
  readonly estimatesFor: EstimatesFor;
  /** The agent's steps as recorded, with these sizes. `use` says what they are wanted for. */
  stepsWith(sizing: Sizing, use: string): Steps;
  /** The evidence for the models that were recorded. */
  ownEvidence(): Evidence;
}

const pricingIn = rememberWeakly((log: Log) =>
  rememberWeakly((find: FindModel) => pricingOf(log, find)),
);

export function evidenceOf(choice: ModelChoice, input: EvidenceInput): Evidence {
  const { agent, source, log, times } = input;
  const sizing = sizingOf(choice, input);
  const modelAt = (step: number) =>
    catalogueOf(choice)(choice.model ?? agent.cycles[step]?.model ?? source.model);

  const bestCase = (asked: Settings, used: Settings): CacheSetting => ({
    findModel: catalogueOf(used),
    pricing: pricingIn(log)(catalogueOf(used)),
    unrecordedTokens: overheadUnder(asked, sizing).unrecordedTokens,
    defaultTtl: source.ttl,
    isUnused: false,
    sharedTokens: sizing.isCalibrated ? (usageOf(agent.cycles[0])?.cacheReadTokens ?? 0) : 0,
  });

  const isBestEffort = ({ cache }: Model) => cache.kind === "prefix" || cache.kind === "messages";
  const hasLuck =
    sizing.isCalibrated && agent.cycles.some((_, step) => isBestEffort(modelAt(step)));
  const steps = hasLuck ? input.stepsWith(sizing, "luck") : undefined;
  const luck =
    steps &&
    luckOf(
      agent.cycles,
      simulateCache(steps, bestCase(presetSettings("recorded"), steps.settings)),
    );

  return {
    sizing,
    cacheSetting: (asked, used) => ({
      luck,
      ...bestCase(asked, used),
      isUnused: isRecorded(used) && leavesCacheUnused(agent),
    }),
    recordedCosts: once(() => {
      const findModel = catalogueOf(choice);
      const callAt = (step: number) => ({ model: modelAt(step), time: times[step] ?? 0 });
      return recordedCosts(agent, sizing.sizes, callAt, {
        findModel,
        pricing: pricingIn(log)(findModel),
      });
    }),
  };
}

function sizingOf(choice: ModelChoice, input: EvidenceInput): Sizing {
  const { agent, source } = input;
  const find = catalogueOf(choice);
  const [chosen, recorded] = [find(choice.model ?? source.model), find(source.model)];
  const estimatesFor = (model: Model) => input.estimatesFor(model, source.dialect);
  const hasUsage = agent.cycles.some(usageOf);

  if (isSwapped(chosen, recorded)) {
    // Usage says nothing of another model's count, but the prompt that the log leaves out is still sent.
    const [hidden = 0] = hasUsage ? input.ownEvidence().sizing.uncompacted.hiddenTokens : [];
    const converted = Math.round((hidden * chosen.counting.scale) / recorded.counting.scale);
    return estimatedSizing(
      estimatesFor(chosen),
      agent.cycles.map(() => converted),
    );
  }
  if (source.sizing)
    return source.sizing(estimatesFor(catalogueOf(source.settings[0] ?? {})(source.model)));
  const estimated = estimatedSizing(estimatesFor(chosen));
  return hasUsage ? calibrate(input.stepsWith(estimated, "calibration")) : estimated;
}
