/** Rule 2: a message is shaped once, as it enters. The cap comes last, so that no result can flush the history. */
import type { Settings } from "../policy/presets";
import { SMALLEST_CAP_TOKENS } from "../policy/schema";
import type { Sizes } from "../tokens/sizes";
import type { Shape } from "../tools/shape";
import type { History } from "./history";
import type { Change } from "./lifetimes";

export function capOf(
  { maxResultTokens }: Pick<Settings, "maxResultTokens">,
  budgetTokens: number,
): number {
  if (maxResultTokens === false) return Infinity;
  return maxResultTokens ?? Math.max(Math.floor(budgetTokens / 4), SMALLEST_CAP_TOKENS);
}

export function planShapes(
  { unsent, step }: History,
  shape: Shape | undefined,
  limitTokens: number,
  sizes: Sizes,
): Change[] {
  const changes: Change[] = [];
  for (const entry of unsent) {
    if (entry.unit.isAbandoned || (!shape && entry.tokens <= limitTokens)) continue;
    for (const part of entry.message.parts) {
      const shaped = shape?.(part) ?? part;
      if (shaped !== part)
        changes.push({
          entry,
          part,
          rule: "shape",
          step,
          savedTokens: sizes.part(part) - sizes.part(shaped),
          shaped,
        });
      if (shaped.kind !== "result" || entry.protections > 0 || sizes.part(shaped) <= limitTokens)
        continue;
      const savedTokens = sizes.part(shaped) - sizes.capped(shaped, limitTokens);
      changes.push({ entry, part, rule: "cap", step, savedTokens, shaped, limitTokens });
    }
  }
  return changes;
}
