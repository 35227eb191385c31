import { calcPrice } from "@pydantic/genai-prices";
import { remember } from "../base/remember";
import { DEFAULT_RULES, MODEL_RULES, type ModelRules } from "./rules";

export interface Model extends ModelRules {
  /** The same for every spelling of one model. Empty when no model is named. */
  readonly id: string;
  readonly window?: number;
}

export const findModel = remember(describe);

function describe(name: string = ""): Model {
  // Routers put their own and the provider's name first: "litellm_proxy/anthropic/claude-…".
  const bare = name.slice(name.lastIndexOf("/") + 1).toLowerCase();
  const listed = bare ? calcPrice({}, bare)?.model : undefined;
  const id = listed?.id ?? bare;
  const rules = MODEL_RULES.filter(({ match }) => match.test(id));
  return Object.assign({ ...DEFAULT_RULES, id, window: listed?.context_window }, ...rules) as Model;
}
