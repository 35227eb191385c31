/** One agent's prompt cache. Each agent has its own, so agents that interleave never disturb each other. */
import type { Steps } from "../engine/steps";
import type { FindModel } from "../models/catalogue";
import { breakpointsAt } from "./breakpoints";
import type { Luck } from "./luck";
import type { Pricing } from "./pricing";
import { PREAMBLE, Prompt, type PromptEdit, type EditCause } from "./prompt";
import { breakpointStore, prefixStore, type Lookup, type Store } from "./stores";
import { lifetimeMs, type Ttl } from "./terms";

export type MissCause =
  EditCause | NonNullable<Lookup["failure"]> | "first" | "model" | "no-breakpoints" | "provider";

export interface CacheUse {
  readonly readTokens: number;
  readonly writeTokens: number;
  /** Why less than the previous prompt was read, if it was. */
  readonly miss: MissCause | undefined;
  /** The first difference from the previous prompt, where that is the cause. */
  readonly edit: PromptEdit | undefined;
}

/** What the simulation needs to know beyond the steps. */
export interface CacheSetting {
  /** At each step. */
  readonly unrecordedTokens: readonly number[];
  /** The run as recorded neither read nor wrote its cache. */
  readonly isUnused: boolean;
  /** Where the policy names none. */
  readonly defaultTtl: Ttl;
  readonly findModel: FindModel;
  readonly pricing: Pricing;
  /** At each step, where the log says what a best-effort cache really served. */
  readonly luck?: readonly Luck[];
  /** A prefix that the first call already found cached: other runs keep it warm. */
  readonly sharedTokens: number;
}

/** A hit that is smaller than this share of the best case is called a miss. */
const FAIR_SHARE = 0.9;

export const UNCACHED: CacheUse = {
  readTokens: 0,
  writeTokens: 0,
  miss: undefined,
  edit: undefined,
};

export function simulateCache(steps: Steps, setting: CacheSetting): CacheUse[] {
  const { history, outcomes } = steps;
  const { unrecordedTokens, defaultTtl } = setting;
  const firstModel = outcomes[0]?.call.model;
  const prompt = new Prompt(steps, firstModel?.cache.kind ?? "none");
  let store: Store | undefined;

  return outcomes.map((outcome, step): CacheUse => {
    const edit = prompt.advance(step, outcome.tokens, unrecordedTokens[step] ?? 0);
    const { model, time } = outcome.call;
    if (model.cache.kind === "none" || setting.isUnused) return UNCACHED;
    const { kind } = model.cache;
    const isNewModel = model.id !== outcomes[step - 1]?.call.model.id;
    if (isNewModel || !store) {
      const life = lifetimeMs(model, outcome.call.settings.cache.ttl ?? defaultTtl);
      store = (kind === "prefix" ? prefixStore : breakpointStore)(prompt, model.cache, life);
    }

    const breakpoints: number[] = [];
    if (kind !== "prefix") {
      const { afterSystem, after } = breakpointsAt(history, step, outcome);
      if (after.length === 0) return { ...UNCACHED, miss: "no-breakpoints" };
      if (afterSystem) breakpoints.push(PREAMBLE);
      for (const { position } of after) breakpoints.push(position);
    }
    const lookup = store.request({
      breakpoints,
      editedAt: edit?.position,
      tokens: outcome.tokens,
      time,
    });

    // The first call may find a whole conversation cached, as a fork does. Later ones share only its start.
    const sharedEnd =
      step === 0 && outcome.removed === 0 ? Infinity : prompt.tokensThrough(PREAMBLE);
    const sharedTokens =
      model.id === firstModel?.id ? Math.min(setting.sharedTokens, sharedEnd) : 0;
    const readTokens = Math.min(Math.max(lookup.readTokens, sharedTokens), outcome.tokens);
    const failure = lookup.failure === "expired" ? lookup.failure : (edit?.cause ?? lookup.failure);
    const miss = step === 0 ? "first" : isNewModel ? "model" : failure;
    const bestCase: CacheUse = {
      readTokens,
      writeTokens: Math.max(lookup.writtenThroughTokens - readTokens, 0),
      miss,
      edit: miss === edit?.cause ? edit : undefined,
    };
    const luck = kind !== "blocks" && setting.luck?.[step];
    if (!luck) return bestCase;
    return withLuck(
      bestCase,
      luck,
      edit ? prompt.tokensThrough(edit.position - 1) : outcome.tokens,
    );
  });
}

/** Nothing past the first `unchangedTokens` can be read, however lucky the call. */
function withLuck(best: CacheUse, luck: Luck, unchangedTokens: number): CacheUse {
  const readTokens = Math.min(
    Math.round(best.readTokens * luck.share) + luck.extraTokens,
    Math.max(unchangedTokens, best.readTokens),
  );
  const writeTokens = luck.paysForWrites ? best.writeTokens + best.readTokens - readTokens : 0;
  const hasOutlived = best.miss === "expired" && readTokens > best.readTokens;
  const miss = hasOutlived
    ? undefined
    : (best.miss ?? (luck.share < FAIR_SHARE ? "provider" : undefined));
  return { ...best, readTokens, writeTokens: best.writeTokens && Math.max(writeTokens, 0), miss };
}
