import { sumOf } from "../base/collections";
import { type Cost, totalOf } from "../base/cost";
import type { Bill } from "../cache/bill";
import type { CacheSetting } from "../cache/simulate";
import type { Sizing } from "../calibration/calibrate";
import type { Steps } from "../engine/steps";
import { describeAssumed } from "./assumed";
import type { Window } from "./window";
import { withoutClearing } from "../policy/clear";
import type { Settings } from "../policy/presets";
import { isRecorded } from "../policy/strategies";
import type { Accuracy } from "../tokens/sizes";
import type { RequestFields } from "../transcript/transcript";
import { viewAt, type View } from "../writers/view";
import type { Script } from "./driver";
import { sentAt } from "./source";

/** One agent's run under one policy: a column in the editor. */
export interface Replay extends Steps, Script, OnDemand {
  readonly name: string;
  readonly kind: "agent" | "what-if" | "recorded";
  /** The settings that were asked for. Under `recorded`, a recording is replayed with its own instead. */
  readonly asked: Settings;
  readonly model: string | undefined;
  readonly window: Window;
  readonly request: RequestFields | undefined;
  /** Whether the run managed this agent's history itself, so that what happened differs from `full`. */
  readonly wasManaged: boolean;
  readonly sizing: Sizing;
  readonly cacheSetting: CacheSetting;
  /** The same agent under other settings. */
  readonly under: (settings: Settings) => Replay;
}

/** The parts of a replay that are worked out on first use. A literal's getters would keep it from dying young. */
export class OnDemand {
  constructor(private readonly compute: { [Key in keyof OnDemand]: () => OnDemand[Key] }) {}

  get bill(): Bill {
    return this.compute.bill();
  }

  /** What the usage in the log cost, at each step. */
  get recordedCosts(): readonly Cost[] {
    return this.compute.recordedCosts();
  }

  /** The same agent with nothing trimmed or removed. */
  get full(): Replay {
    return this.compute.full();
  }

  /** The same agent as it happened. */
  get recorded(): Replay {
    return this.compute.recorded();
  }
}

/** What the agent is sent at one step. */
export function viewOf(replay: Replay, step: number): View {
  const { agent, outcomes, cacheSetting } = replay;
  const [cycle, outcome] = [agent.cycles[step], outcomes[step]];
  if (!cycle || !outcome) throw new RangeError(`${agent.name} has no call number ${step + 1}.`);
  const conceal = outcome.call.shape?.conceal ?? ((value) => value);
  const request = sentAt(agent, step)?.setup.request ?? replay.request;
  const isCleared = request && outcome.call.settings.providerEdits && outcome.trimmed > 0;
  return {
    ...viewAt(replay, step, outcome, {
      defaultTtl: cacheSetting.defaultTtl,
      retrieved: cycle.sent?.retrieved,
    }),
    model: outcome.call.settings.model ?? cycle.model,
    tools: conceal(outcome.call.tools),
    request: conceal(isCleared ? withClearingDone(request) : request),
  };
}

const withClearingDone = ({ dialect, fields, body }: RequestFields): RequestFields => ({
  dialect,
  fields: withoutClearing(fields),
  body: body && withoutClearing(body),
});

/** Whether its views are those that were sent, so that the log's usage is true of it. */
export const showsRecord = ({ kind, asked }: Replay) =>
  kind !== "what-if" && isRecorded(asked) && asked.model === undefined;

/** How the agent's messages are sized. */
export function accuracyOf({ sizing }: Replay): Accuracy {
  return sizing.isCalibrated ? "calibrated" : "estimated";
}

/** A view's total is exact where it is the very prompt that the provider reported on. */
export function accuracyAt(replay: Replay, step: number): Accuracy {
  const outcome = replay.outcomes[step];
  const isReported =
    outcome?.trimmed === 0 && outcome.tokens === replay.agent.cycles[step]?.usage?.inputTokens;
  return isReported && replay.sizing.isCalibrated ? "exact" : accuracyOf(replay);
}

export const tokensSentIn = ({ outcomes }: Steps) => outcomes.at(-1)?.tokensSent ?? 0;

/** One agent's bill for the whole run. All but `recordedCost` are simulated. */
export interface Costs {
  cost: Cost;
  fullCost: Cost;
  /** It is null unless every call that was made reports its usage. */
  recordedCost: Cost;
  /** The share of all input that was read from the cache. Null if the cache is not simulated. */
  cacheShare: number | null;
}

export function costsOf(replay: Replay): Costs {
  const { agent, outcomes, bill } = replay;
  const made = replay.recordedCosts.filter((_, step) => agent.cycles[step]?.reply);
  const read = sumOf(bill.cache, ({ readTokens }) => readTokens);
  const isCached = outcomes.some(({ call }) => call.model.cache.kind !== "none");
  return {
    cost: bill.total,
    fullCost: replay.full.bill.total,
    recordedCost: made.length > 0 ? totalOf(made) : null,
    cacheShare: isCached ? read / tokensSentIn(replay) : null,
  };
}

/** What is assumed of an agent's models, for want of anything in the log or the price data. */
export function describeAssumptions({
  model,
  window,
  outcomes,
  cacheSetting,
}: Replay): string | undefined {
  const { findModel, pricing } = cacheSetting;
  const usual = findModel(model);
  const models = new Set([usual]);
  for (const { call } of outcomes) if (call.model.id !== usual.id) models.add(call.model);
  const notices = [...models].map((each) =>
    describeAssumed(each, each === usual ? window : undefined, pricing.isLogged(each)),
  );
  return [...new Set(notices)].filter(Boolean).join(" ") || undefined;
}
