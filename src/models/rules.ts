/** What providers do, as data. It changes every few months, so no logic may repeat it. */

export type Encoding = "o200k_base" | "cl100k_base";

/**
 * Which of its earlier reasoning a model is sent: that of the current turn, all of it, or all
 * that is still `bound` to the prompt that produced it, which any edit before it undoes.
 */
export type ReasoningRule = "turn" | "all" | "bound";

export interface ModelRules {
  encoding: Encoding;
  reasoning: ReasoningRule;
}

export const DEFAULT_RULES: ModelRules = { encoding: "o200k_base", reasoning: "turn" };

/** Every row whose pattern matches the model's name applies, later rows over earlier ones. */
export const MODEL_RULES: readonly ({ match: RegExp } & Partial<ModelRules>)[] = [
  { match: /^gpt-(3\.5|4(-|$))/, encoding: "cl100k_base" },
  {
    match: /claude-(opus-4[-.][5-9]\b|sonnet-4[-.][6-9]\b|(opus|sonnet)-[5-9]|fable|mythos)/,
    reasoning: "all",
  },
  {
    match: /claude-((opus|sonnet|haiku)-5[-.][5-9]|(fable|mythos)-5[-.][1-9])\b/,
    reasoning: "bound",
  },
];
