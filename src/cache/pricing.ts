/** Prices, corrected by the costs that a log states. What a log says a call cost comes before our table. */
import { remember } from "../base/remember";
import type { FindModel, Model } from "../models/catalogue";
import { costOf } from "../models/prices";
import type { Cycle, InnerUsage, Transcript } from "../transcript/transcript";

export interface Pricing {
  readonly cost: typeof costOf;
  /** Whether the log says what this model costs. */
  isLogged(model: Model): boolean;
}

export const LIST_PRICES: Pricing = { cost: costOf, isLogged: () => false };

/** A policy's own prices come before the log's. Agents write a cost of 0 where they know no price. */
export const loggedCost = ({ cost }: InnerUsage, { prices }: Model) =>
  (!prices && cost) || undefined;

export function pricingOf(log: Pick<Transcript, "cycles" | "totals">, find: FindModel): Pricing {
  const ratioOf = remember((model: Model) => {
    const isOwn = (name?: string) => find(name).id === model.id;
    const calls = log.cycles.filter((cycle) => cycle.usage && isOwn(cycle.model));
    const total = log.totals.find((total) => isOwn(total.model));
    // A total hides which prices its calls had, so it corrects only a price that is assumed.
    const isTelling = total && model.assumedFrom && !calls.some(({ usage }) => usage?.tier);
    return ratioByCalls(calls, model) ?? (isTelling ? ratioByTotal(total, model) : null);
  });
  return {
    cost(billed, model, time) {
      const cost = costOf(billed, model, time);
      return cost && cost * (ratioOf(model) ?? 1);
    },
    isLogged: (model) => ratioOf(model) !== null,
  };
}

function ratioByCalls(calls: readonly Cycle[], model: Model): number | undefined {
  let [logged, listed] = [0, 0];
  for (const { usage, reply } of calls) {
    const cost = usage && loggedCost(usage, model);
    if (!cost) continue;
    logged += cost;
    listed += costOf(usage, model, reply?.time) ?? 0;
  }
  return listed > 0 ? logged / listed : undefined;
}

function ratioByTotal(total: InnerUsage, model: Model): number | null {
  const [logged, listed] = [loggedCost(total, model), costOf({ ...total, isSum: true }, model)];
  return logged && listed ? logged / listed : null;
}
