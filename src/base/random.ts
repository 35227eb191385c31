export interface Random {
  /** A whole number from `least` to `most`. */
  between: (least: number, most: number) => number;
  pick: <T>(choices: readonly T[]) => T;
}

/** The same numbers for the same seed, by Park and Miller's minimal standard generator. */
export function seeded(seed: number): Random {
  let state = seed;
  const between = (least: number, most: number) => {
    state = (state * 48271) % 2147483647;
    return least + (state % (most - least + 1));
  };
  return {
    between,
    pick: (choices) => choices[between(0, choices.length - 1)] as (typeof choices)[number],
  };
}
