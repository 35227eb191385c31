import { calcPrice, findProvider } from "@pydantic/genai-prices";
import { merge } from "../base/merge";
import { remember, rememberByValue, rememberWeakly } from "../base/remember";
import { versionedName, makersName, nearestRelative } from "./names";
import { DEFAULT_RULES, MODEL_RULES } from "./rules";
import type { ModelOverride, ModelRules } from "./schema";

export interface Model extends Readonly<ModelRules> {
  /** Every spelling of one model has the same id. It is empty when no model is named. */
  readonly id: string;
  /** A name that the price data knows it by, if there is one. */
  readonly listedAs?: string;
  /** For a model that is newer than the price data: the relative that it is taken to be like. */
  readonly assumedFrom?: string;
  readonly isWindowAssumed: boolean;
}

export type FindModel = (name: string | undefined) => Model;

/** The built-in table with a policy's `models` over it. Equal overrides give the very same models. */
export const catalogueOf = rememberWeakly(({ models = {} }: { models?: Overrides }) =>
  catalogueWith(models),
);

/** Whether a policy has put another model in the place of a recorded one. */
export const isSwapped = (chosen: Model, recorded: Model) =>
  recorded.id !== "" && chosen.id !== recorded.id;

type Overrides = Record<string, ModelOverride>;

const catalogueWith = rememberByValue((models: Overrides): FindModel => {
  const overrides = Object.entries(models);
  return remember((name: string = "") => {
    const listed = builtIn(name);
    const own = overrides
      .filter(([pattern]) =>
        [name, name.slice(name.lastIndexOf("/") + 1), listed.id].some((spelling) =>
          matches(pattern, spelling),
        ),
      )
      .map(([, rules]) => rules);
    if (own.length === 0) return listed;
    const like = own.findLast(({ like }) => like)?.like;
    const base = like ? { ...builtIn(like), id: listed.id } : listed;
    const isWindowAssumed = base.isWindowAssumed && !own.some(({ window }) => window);
    return own.reduce<Model>((model, rules) => merge(model, rules), { ...base, isWindowAssumed });
  });
});

function matches(pattern: string, name: string): boolean {
  const literal = (text: string) => text.replace(/\W/g, "\\$&");
  return new RegExp(`^${pattern.split("*").map(literal).join(".*")}$`, "i").test(name);
}

const builtIn = remember((name: string): Model => {
  const spelling = makersName(name);
  const match = name ? calcPrice({}, spelling)?.model : undefined;
  const assumedFrom = name ? closerRelative(spelling, match?.id) : undefined;
  const listed = assumedFrom ? calcPrice({}, assumedFrom)?.model : match;
  const id = (!assumedFrom && match?.id) || spelling;
  const rows = MODEL_RULES.filter(
    ([pattern]) => pattern.test(id) || pattern.test(assumedFrom ?? ""),
  );
  return rows.reduce<Model>((model, [, rules]) => merge(model, rules), {
    ...DEFAULT_RULES,
    id,
    listedAs: listed && (assumedFrom ?? spelling),
    assumedFrom,
    isWindowAssumed: assumedFrom !== undefined,
    window: listed?.context_window,
  });
});

/** The price data matches some names by their start, and so may take a new version for an old one. */
function closerRelative(name: string, match: string | undefined): string | undefined {
  const versionOf = (id: string) => versionedName(id)?.version ?? NaN;
  if (match && !(versionOf(name) > versionOf(match))) return undefined;
  const known = findProvider({ modelId: name })?.models.map(({ id }) => id) ?? [];
  return nearestRelative(name, known);
}
