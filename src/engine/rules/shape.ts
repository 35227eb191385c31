/** A message is shaped once, as it enters. The cap comes last, so that no result can flush the history. */
import { rememberWeakly } from "../../base/remember";
import { plural } from "../../base/wording";
import type { Settings } from "../../policy/presets";
import { isManaged } from "../../policy/strategies";
import { SMALLEST_CAP_TOKENS } from "../../policy/schema";
import type { Content, Part, ResultPart } from "../../transcript/parts";
import type { Rule } from "../plan";
import type { ChangeKind } from "../steps";

export const shape: Rule = (settings, history, sizes) => {
  if (!isManaged(settings)) return undefined;
  return {
    plan(plan) {
      const { shape } = plan.call;
      const limitTokens = capOf(settings, plan.budgetTokens);
      for (const entry of history.unsent) {
        if (entry.unit.isAbandoned || (!shape && entry.tokens <= limitTokens)) continue;
        for (const part of entry.message.parts) {
          const shaped = shape?.(part) ?? part;
          const tokens = sizes.part(shaped);
          if (shaped !== part)
            plan.change(entry, part, shapedTo(shaped), sizes.part(part) - tokens);
          if (shaped.kind !== "result" || shaped.isFixed) continue;
          if (entry.protections > 0 || tokens <= limitTokens) continue;
          const kind = cappedTo(shaped, limitTokens, settings);
          plan.change(entry, part, kind, tokens - sizes.capped(shaped, limitTokens));
        }
      }
    },
  };
};

function capOf({ maxResultTokens }: Settings, budgetTokens: number): number {
  if (maxResultTokens === false) return Infinity;
  return maxResultTokens ?? Math.max(Math.floor(budgetTokens / 4), SMALLEST_CAP_TOKENS);
}

const shapedTo = (shaped: Part): ChangeKind => ({
  name: "shape",
  fate: "shaped",
  verb: "was shaped",
  loss: "the rules for tools removed it",
  explain: (cycle) => `Shaped from cycle ${cycle} by the policy's rules for tools.`,
  apply: () => shaped,
});

const cappedTo = (result: ResultPart, limitTokens: number, settings: Settings): ChangeKind => ({
  name: "cap",
  fate: "capped",
  verb: "was capped",
  loss: "the cap cut it",
  explain: (cycle) =>
    `Capped to ${plural(limitTokens, "token")} from cycle ${cycle} by maxResultTokens${settings.maxResultTokens ? "" : " (a quarter of the budget)"}.`,
  apply: (_, sizes) => withContent(result)(sizes.cap(result, limitTokens)),
});

/** The very same part each time, so that what is remembered of it holds in every view. */
const withContent = rememberWeakly((result: ResultPart) =>
  rememberWeakly((content: readonly Content[]): Part => ({ ...result, content, edited: true })),
);
