import { formatCount, listOf, plural } from "../../base/wording";
import type { Outcome, Steps } from "../../engine/steps";
import { largestPinned, tokensAt } from "../../engine/view";
import { isManaged } from "../../policy/strategies";

const MOST_CULPRITS = 3;

/** Why a view is larger than the policy asks for, if it is, naming the messages responsible. */
export function describeShortfall({ history, outcomes }: Steps, step: number): string | undefined {
  const outcome = outcomes[step];
  if (!outcome || !(outcome.overBudget || outcome.lowOutOfReach)) return undefined;
  const { settings } = outcome.call;
  if (!isManaged(settings)) {
    return `${headline(outcome)} The strategy "${settings.strategy}" makes no room.`;
  }
  const messages = largestPinned(history, step, MOST_CULPRITS).map((entry) => ({
    name: `message ${(entry.source?.index ?? 0) + 1}`,
    tokens: tokensAt(entry, step),
  }));
  const culprits = [
    ...messages,
    { name: "the tool definitions", tokens: outcome.call.requestTokens },
    { name: "the hidden overhead", tokens: outcome.byCategory.hidden },
  ]
    .sort((a, b) => b.tokens - a.tokens)
    .filter(
      ({ tokens }, rank, [largest]) =>
        rank < MOST_CULPRITS && tokens * 20 >= (largest?.tokens ?? 0),
    )
    .map(({ name, tokens }) => `${name} (${plural(tokens, "token")})`);
  return `${headline(outcome)} The largest of what must stay: ${listOf(culprits)}.`;
}

function headline({ tokens, overflow, overBudget, call, budgetTokens }: Outcome): string {
  const size = plural(tokens, "token");
  if (overflow) return `Overflow: ${size} in a window of ${formatCount(call.windowTokens)}.`;
  if (overBudget) return `Over budget: ${size} against ${formatCount(budgetTokens)}.`;
  return "The low mark is out of reach.";
}
