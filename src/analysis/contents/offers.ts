/** Tries rules on a column, and offers for each line the best that does shrink it. */
import { sumOf } from "../../base/collections";
import type { Cost } from "../../base/cost";
import { merge } from "../../base/merge";
import { once, rememberWeakly } from "../../base/remember";
import type { PolicyEdit } from "../../policy/edits";
import type { Settings } from "../../policy/presets";
import { isManaged } from "../../policy/strategies";
import type { Replay } from "../../replay/replay";
import { editsOf } from "../findings/harm";
import { topicsAt, type TopicLine } from "./lines";
import { rulesFor, type Shrinker } from "./rules";

/** Each rule takes a replay, so only the largest lines are tried. */
const MOST_LINES_TRIED = 20;
/** A rule that leaves more than this share of a line is not worth offering. */
const MOST_LEFT = 0.9;

export interface Offer extends Shrinker {
  /** The size of the line under the rule. */
  readonly tokens: number;
  /** What the rule adds to the agent's whole run, as simulated. */
  readonly extraCost: Cost;
  readonly extraBlindEdits: number;
}

/** What a policy does with a line, and what more it could do. */
export interface Prospect {
  readonly tokens: number;
  readonly offer: Offer | undefined;
}

interface Trial {
  readonly replay: Replay;
  readonly blindEdits: () => number;
}

const trialOf = (replay: Replay): Trial => ({
  replay,
  blindEdits: once(() => editsOf(replay).filter(({ isBlind }) => isBlind).length),
});

/** Trials are kept for the next cycle, which tries much the same rules. Only the last used stay, since a replay is large. */
const trialsOn = rememberWeakly((replay: Replay) => ({
  base: trialOf(replay),
  byEdits: new Map<string, Trial>(),
}));

function edited(settings: Settings, { path, value }: PolicyEdit): Settings {
  const change = path.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value);
  return merge(settings, change);
}

/**
 * `replay` is the column that a policy can change. The lines may be those of the record beside it.
 * Yields after each replay and each bill, so that a caller may pause.
 */
export function* weighing(
  lines: readonly TopicLine[],
  replay: Replay,
  step: number,
): Generator<unknown, Prospect[]> {
  const { base, byEdits } = trialsOn(replay);
  const unused = new Set(byEdits.keys());
  const tokensByTopic = rememberWeakly(
    (trial: Trial) =>
      new Map(topicsAt(trial.replay, step).map(({ topic, tokens }) => [topic, tokens])),
  );
  const sizeIn = (trial: Trial, { members }: TopicLine) =>
    Math.round(sumOf(members, (topic) => tokensByTopic(trial).get(topic) ?? 0));

  function tryOut({ edits }: Shrinker): Trial {
    const key = JSON.stringify(edits);
    const trial = byEdits.get(key) ?? trialOf(replay.under(edits.reduce(edited, replay.asked)));
    byEdits.set(key, trial);
    unused.delete(key);
    return trial;
  }

  function* bestOffer(line: TopicLine, mostTokens: number): Generator<unknown, Offer | undefined> {
    const offers: Offer[] = [];
    for (const rule of rulesFor(line, replay)) {
      const trial = tryOut(rule);
      const tokens = sizeIn(trial, line);
      yield;
      if (tokens >= mostTokens) continue;
      const [before, after] = [replay.bill.total, trial.replay.bill.total];
      yield;
      const extraCost = before === null || after === null ? null : after - before;
      const extraBlindEdits = trial.blindEdits() - base.blindEdits();
      yield offers.push({ ...rule, tokens, extraCost, extraBlindEdits });
    }
    return offers.sort(
      (a, b) => a.extraBlindEdits - b.extraBlindEdits || (a.extraCost ?? 0) - (b.extraCost ?? 0),
    )[0];
  }

  const prospects: Prospect[] = [];
  for (const [rank, line] of lines.entries()) {
    const tokens = sizeIn(base, line);
    const mostTokens = Math.min(tokens, line.tokens) * MOST_LEFT;
    const isTried = rank < MOST_LINES_TRIED && tokens > 0 && isManaged(replay.asked);
    prospects.push({ tokens, offer: isTried ? yield* bestOffer(line, mostTokens) : undefined });
  }
  for (const key of unused) byEdits.delete(key);
  return prospects;
}
