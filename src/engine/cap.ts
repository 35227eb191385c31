/** Rule 2: a result is capped once, as it enters, so that no single one can flush the history. */
import type { Settings } from "../policy/presets";
import { SMALLEST_CAP_TOKENS } from "../policy/schema";
import type { Sizes } from "../tokens/sizes";
import { resultOf } from "../transcript/transcript";
import type { History } from "./history";
import type { Change } from "./lifetimes";

export function capOf(
  { maxResultTokens }: Pick<Settings, "maxResultTokens">,
  budgetTokens: number,
): number {
  if (maxResultTokens === false) return Infinity;
  return maxResultTokens ?? Math.max(Math.floor(budgetTokens / 4), SMALLEST_CAP_TOKENS);
}

export function planCaps({ unsent, step }: History, limitTokens: number, sizes: Sizes): Change[] {
  const changes: Change[] = [];
  for (const entry of unsent) {
    const part = entry.tokens > limitTokens && entry.protections === 0 && resultOf(entry.message);
    if (!part || sizes.part(part) <= limitTokens) continue;
    const savedTokens = sizes.part(part) - sizes.capped(part, limitTokens);
    changes.push({ entry, part, rule: "cap", step, savedTokens, limitTokens });
  }
  return changes;
}
