import { closest } from "fastest-levenshtein";

/** A sentence that offers the choice most like what was typed. */
export function didYouMean(typed: string, choices: readonly string[]): string {
  const lowered = choices.map((choice) => choice.toLowerCase());
  const nearest = choices[lowered.indexOf(closest(typed.toLowerCase(), lowered))];
  return nearest === undefined ? "" : `Did you mean ${JSON.stringify(nearest)}?`;
}
