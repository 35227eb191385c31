/** A capped result needs room for its marker. */
export const SMALLEST_CAP_TOKENS = 16;

/** The cap on one result, where the policy names none. */
export const defaultCapOf = (budgetTokens: number) =>
  Math.max(Math.floor(budgetTokens / 4), SMALLEST_CAP_TOKENS);
