import { calcPrice } from "@pydantic/genai-prices";
import { merge } from "../base/merge";
import { remember } from "../base/remember";
import { DEFAULT_RULES, MODEL_RULES } from "./rules";
import type { ModelOverride, ModelRules } from "./schema";

export interface Model extends Readonly<ModelRules> {
  /** The same for every spelling of one model. Empty when no model is named. */
  readonly id: string;
  /** A name that the price data knows it by, if there is one. */
  readonly listedAs?: string;
}

export type FindModel = (name: string | undefined) => Model;

/** The built-in table with a policy's `models` over it. Equal overrides give the very same models. */
export function catalogueWith(overrides: Record<string, ModelOverride> = {}): FindModel {
  return catalogues(JSON.stringify(overrides));
}

const catalogues = remember((json: string): FindModel => {
  const overrides = Object.entries(JSON.parse(json) as Record<string, ModelOverride>);
  return remember((name: string = "") => {
    const listed = builtIn(name);
    const own = overrides
      .filter(([pattern]) =>
        [name, bare(name), listed.id].some((spelling) => matches(pattern, spelling)),
      )
      .map(([, rules]) => rules);
    const like = own.findLast(({ like }) => like)?.like;
    return own.reduce<Model>(overlay, like ? { ...builtIn(like), id: listed.id } : listed);
  });
});

const overlay = (model: Model, rules: ModelOverride) => merge(model, rules);

/** Routers put their own and the provider's name first: "litellm_proxy/anthropic/claude-…". */
const bare = (name: string) => name.slice(name.lastIndexOf("/") + 1).toLowerCase();

function matches(pattern: string, name: string): boolean {
  const literal = (text: string) => text.replace(/\W/g, "\\$&");
  return new RegExp(`^${pattern.split("*").map(literal).join(".*")}$`, "i").test(name);
}

const builtIn = remember((name: string): Model => {
  const listed = name ? calcPrice({}, bare(name))?.model : undefined;
  // Claude's versions are written with a dot or a dash.
  const id = listed?.id ?? bare(name).replace(/(?<=claude.*\d)\./, "-");
  const rows = MODEL_RULES.filter(([pattern]) => pattern.test(id)).map(([, rules]) => rules);
  return rows.reduce<Model>(overlay, {
    ...DEFAULT_RULES,
    id,
    listedAs: listed && bare(name),
    window: listed?.context_window,
  });
});
