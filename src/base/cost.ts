/** Dollars, or null where no price is known. */
export type Cost = number | null;

/** One unknown cost makes the total unknown. */
export function totalOf(costs: readonly Cost[]): Cost {
  return costs.reduce<Cost>(
    (total, cost) => (total === null || cost === null ? null : total + cost),
    0,
  );
}
