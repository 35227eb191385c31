/** What one step would do, by rules 2 to 6 in their order. Making a plan changes nothing. */
import { isManaged, type Settings } from "../policy/presets";
import { budgetOf, markOf } from "../policy/resolve";
import type { Sizes } from "../tokens/sizes";
import type { Shape } from "../tools/shape";
import type { ToolDefinition } from "../transcript/transcript";
import type { Arrival } from "./arrival";
import { planFold, summaryMessage, type Fold } from "./fold";
import type { History } from "./history";
import { dropsReasoning, NEVER, totalSaved, type Change } from "./lifetimes";
import type { Reasoning, ReasoningKept } from "./reasoning";
import { needsOpening, planAdditions, type Addition } from "./repair";
import type { Rewrite } from "./rewind";
import { planRoll, REMOVE_NOTHING } from "./roll";
import { capOf, planShapes } from "./shape";
import type { Trimmer } from "./trim";

/** What the engine needs to know of one model call. */
export interface Call {
  /** A live agent's may differ from one call to the next. */
  readonly settings: Settings;
  readonly windowTokens: number;
  /** What the request costs before its first message. */
  readonly requestTokens: number;
  /** What the provider is sent that the transcript does not hold. */
  readonly hiddenTokens: number;
  /** The definitions that are sent, and what the rules for tools make of each part. */
  readonly tools: readonly ToolDefinition[];
  readonly shape: Shape | undefined;
  readonly reasoning: ReasoningKept;
  /** This view is really sent, so the reasoning in its reply is bound to it, edits and all. */
  readonly isSent: boolean;
}

export interface Plan extends Fold {
  readonly call: Call;
  readonly changes: readonly Change[];
  readonly additions: readonly Addition[];
  /** Where the summary stands after this step, if there is one. */
  readonly summaryOrder: number;
  /** The position after which this step edits the view. */
  readonly editedAt: number;
}

export interface State {
  readonly history: History;
  readonly sizes: Sizes;
  readonly reasoning: Reasoning;
  readonly trimmer: Trimmer | undefined;
  readonly rewrite: Rewrite | undefined;
  readonly opening: Arrival;
}

const EMPTY_SUMMARY = summaryMessage("");

/** Most steps change little, so most lists need no copy. */
const joined = (a: readonly Change[], b: readonly Change[]) =>
  b.length === 0 ? a : a.length === 0 ? b : a.concat(b);

export function planStep(
  { history, sizes, reasoning, trimmer, rewrite, opening }: State,
  call: Call,
): Plan {
  const { settings, windowTokens } = call;
  const budgetTokens = budgetOf(windowTokens, settings);
  const additions = planAdditions(history, sizes);
  const extraTokens = additions.reduce(
    (sum, { arrival }) => sum + arrival.tokens,
    call.requestTokens + call.hiddenTokens,
  );
  const openingTokens = opening.tokens;
  const wholeTokens =
    history.tokens +
    extraTokens +
    (history.summary?.tokens ?? 0) +
    (needsOpening(history) ? openingTokens : 0);

  const isContinued = additions.some(({ unit }) => !unit);
  let changes = reasoning.planExpired(call.reasoning, isContinued);

  let fold: Fold = REMOVE_NOTHING;
  if (isManaged(settings.strategy)) {
    changes = joined(
      changes,
      planShapes(history, call.shape, capOf(settings, budgetTokens), sizes),
    );
    if (trimmer && wholeTokens - totalSaved(changes) > markOf(trimmer.settings.above, budgetTokens))
      changes = joined(changes, trimmer.plan(history.step));

    const highTokens = markOf(settings.rolling.high, budgetTokens);
    const summarises = settings.strategy === "summary";
    if (
      wholeTokens - totalSaved(changes) >= highTokens ||
      (summarises && settings.summary.when === "every-cycle")
    ) {
      const load = { extraTokens, changes, openingTokens };
      const marks = {
        highTokens,
        lowTokens: markOf(settings.rolling.low, budgetTokens),
        budgetTokens,
        windowTokens,
      };
      fold = summarises
        ? planFold(history, load, marks, settings.summary, sizes.message(EMPTY_SUMMARY))
        : planRoll(history, load, marks);
    }
  }

  const { removed, lowOutOfReach } = fold;
  const summary = rewrite
    ? {
        previous: rewrite.previous,
        folded: [...rewrite.folded, ...(fold.summary?.folded ?? [])],
        maxTokens:
          fold.summary?.maxTokens ?? (history.summary?.tokens ?? 0) - sizes.message(EMPTY_SUMMARY),
      }
    : fold.summary;
  const firstRemoved = removed.reduce((order, unit) => Math.min(order, unit.order), NEVER);
  const summaryOrder = Math.min(history.summary?.order ?? NEVER, summary ? firstRemoved : NEVER);
  let editedAt = summary ? summaryOrder : firstRemoved;
  for (const { rule, entry } of changes) {
    if (!dropsReasoning(rule)) editedAt = Math.min(editedAt, entry.unit.order);
  }
  if (call.reasoning === "bound")
    changes = joined(changes, reasoning.planInvalidated(editedAt, removed));
  return { call, changes, additions, removed, lowOutOfReach, summary, summaryOrder, editedAt };
}
