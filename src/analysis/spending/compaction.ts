/**
 * A run whose agent compacts at another size. Each call adds what it really added, and meets the
 * cache as it really did.
 */
import type { Steps } from "../../engine/steps";
import type { Charge } from "./charges";

/** The medians of twelve compactions by Claude Code: the size of the summary, and how much larger the next prompt was than the run's first. */
const SUMMARY_TOKENS = 3000;
const RESTART_TOKENS = 12_000;

/** An agent that starts again with more than this share of the point would do little but compact. */
const FULLEST_RESTART = 0.85;

/** At each step that would differ: the dollars saved, and how many more compactions it makes. */
export function* compactingAt(
  pointTokens: number,
  { outcomes }: Steps,
  charges: readonly (Charge | undefined)[],
): Generator<{ step: number; saving: number; harms: number }> {
  const sizes = charges.flatMap((charge) => charge?.usage.inputTokens || []);
  const restartTokens = sizes.reduce((a, b) => Math.min(a, b), Infinity) + RESTART_TOKENS;
  const sharedTokens = Math.min(charges[0]?.readTokens ?? 0, restartTokens - RESTART_TOKENS);
  if (restartTokens > pointTokens * FULLEST_RESTART) return;

  let [recordedBefore, before] = [0, 0];
  for (const [step, charge] of charges.entries()) {
    if (!charge?.usage.inputTokens) continue;
    const { usage, readTokens, miss, priceOf } = charge;
    const recorded = usage.inputTokens;
    // The run's own compaction is not needed where an earlier one has made room.
    const isSpared = before !== recordedBefore && (outcomes[step]?.removedNow ?? 0) > 0;
    let tokens = isSpared ? before : before + recorded - recordedBefore;
    if (tokens !== recorded) tokens = Math.max(tokens, restartTokens);
    const stillCached = Math.max(tokens - (recorded - readTokens), 0);
    let read = isSpared ? tokens : miss ? Math.min(readTokens, tokens) : stillCached;
    let saving = priceOf(recorded, readTokens);

    const compacts = tokens >= pointTokens;
    if (compacts) {
      saving -= priceOf(tokens, read, SUMMARY_TOKENS);
      [tokens, read] = [restartTokens, sharedTokens];
    }
    if (tokens !== recorded)
      yield { step, saving: saving - priceOf(tokens, read), harms: +compacts - +isSpared };
    [recordedBefore, before] = [recorded, tokens];
  }
}
