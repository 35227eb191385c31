/** Some logs have usage only for the whole run. It is shared among the calls, so that the simulation adds up to it. */
import { sumOf } from "../base/collections";
import type { Steps } from "../engine/steps";
import { catalogueOf } from "../models/catalogue";
import type { Agent, Cycle, InnerUsage, Transcript, Usage } from "../transcript/transcript";

export const hasOnlyTotals = ({ totals, cycles }: Transcript) =>
  totals.length > 0 && !cycles.some(({ usage }) => usage);

/** Takes each agent's steps as recorded, with estimated sizes. What the estimates miss is shared evenly. */
export function shareTotals(totals: readonly InnerUsage[], agents: readonly Steps[]): Agent[] {
  const idOf = ({ model }: { model?: string }) => catalogueOf({})(model).id;
  const calls = agents.flatMap(({ agent, outcomes }) =>
    agent.cycles.flatMap((cycle, step) =>
      cycle.reply ? [{ cycle, tokens: outcomes[step]?.tokens ?? 0 }] : [],
    ),
  );
  const shares = new Map<Cycle, Usage>();
  for (const id of new Set(totals.map(idOf))) {
    const own = calls.filter(({ cycle }) => idOf(cycle) === id);
    const sum = (key: keyof Usage & `${string}Tokens`) =>
      sumOf(totals, (total) => (idOf(total) === id ? (total[key] ?? 0) : 0));
    const missing = sum("inputTokens") - sumOf(own, ({ tokens }) => tokens);
    for (const { cycle, tokens } of own) {
      // A total that is too small is of only some of the calls, as when a run was killed.
      const inputTokens = tokens + Math.max(Math.round(missing / own.length), 0);
      const partOf = (key: Parameters<typeof sum>[0]) =>
        Math.round((inputTokens * sum(key)) / sum("inputTokens"));
      shares.set(cycle, {
        inputTokens,
        cacheReadTokens: partOf("cacheReadTokens"),
        cacheWriteTokens: partOf("cacheWriteTokens"),
        outputTokens: Math.round(sum("outputTokens") / own.length),
      });
    }
  }
  return agents.map(({ agent }) => ({
    ...agent,
    cycles: agent.cycles.map((cycle) => ({ ...cycle, share: shares.get(cycle) })),
  }));
}
