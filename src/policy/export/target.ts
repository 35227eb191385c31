/** What every program that a policy is exported to needs to know of it. */
import { formatCount } from "../../base/wording";
import { catalogueOf } from "../../models/catalogue";
import { DEFAULT_CLEAR } from "../clear";
import type { ClearSettings } from "../clear-schema";
import type { Settings } from "../presets";
import { budgetOf, isShare, markOf } from "../resolve";
import { departureUnder } from "../strategies";

/** The settings that do something to a request. Each that the policy uses has a phrase for what it does. */
export function featuresOf(settings: Settings) {
  const { trim, clear, maxResultTokens, window, model, protect, tools, others, cache } = settings;
  // Rolling only to avoid an overflow leaves the making of room to the program.
  const isLastResort = settings.keepCompactions && settings.rolling.high === 1;
  const rolls = departureUnder(settings) === "rolled-off" && !isLastResort;
  return {
    trim: trim && "replacing old results with a placeholder",
    clear: clear && "clearing old results past a trigger",
    maxResultTokens: maxResultTokens !== false && "cutting the middle out of large results",
    rolling: rolls && "dropping old turns as the view fills",
    summary: summarises(settings) && "summarising old turns",
    window: window && "a window of the policy's own",
    model: model && "the choice of model",
    protect: protect.length > 0 && "messages that always stay",
    tools: Object.keys(tools).length > 0 && "bound parameters and shaped results",
    others: others !== "text" && "what an agent sees of other agents",
    "cache.ttl": cache.ttl && "the cache's lifetime",
    "cache.breakpoints": cache.breakpoints !== "stable" && "where the cache is marked",
  };
}

type Feature = keyof ReturnType<typeof featuresOf>;

/** A target calls this for each feature that it supports, with the ways in which its own version differs. */
export type Express = (feature: Feature, ...differences: (string | false)[]) => void;

/** Gives the text of its settings. */
export type Target = (settings: Settings, express: Express) => string;

export const summarises = (settings: Settings) => departureUnder(settings) === "summarised";

/** A share is known in tokens only if the policy names a window or a model. */
export function markInTokens(mark: number, settings: Settings): number | undefined {
  if (mark === 0 || !isShare(mark)) return mark;
  const window = settings.window ?? catalogueOf(settings)(settings.model).window;
  return window && Math.round(markOf(mark, budgetOf(window, settings)));
}

const NO_WINDOW = 'it is a share of the budget. Give the policy a "window", or use tokens';

/** The size at which the policy summarises, within what the target allows. */
export function summaryMark(
  settings: Settings,
  express: Express,
  { least = 1, most = Infinity } = {},
): number | undefined {
  if (!summarises(settings)) return undefined;
  const wanted = markInTokens(settings.rolling.high, settings);
  const mark = wanted && Math.min(Math.max(wanted, least), most);
  express(
    "summary",
    mark === undefined && `its own trigger applies, since rolling.high is unknown: ${NO_WINDOW}`,
    mark !== wanted && `the nearest trigger that it allows is ${formatCount(mark ?? 0)} tokens`,
    settings.summary.when === "every-cycle" && "it summarises at a trigger, not at every cycle",
    "it writes its own summary, and decides how much to keep",
  );
  return mark;
}

/** `clear`, or else the clearing that comes nearest to `trim`. Protected tools are left out of it. */
export function clearingOf(settings: Settings, express: Express): ClearSettings | undefined {
  const { clear, trim, protect } = settings;
  const clearing = clear || (trim && nearestTo(trim, settings, express));
  if (!clearing) return undefined;
  const tools = protect.flatMap(({ tool, ...rest }) =>
    tool && Object.keys(rest).length === 0 ? tool : [],
  );
  if (tools.length > 0)
    express(
      "protect",
      tools.length < protect.length && "only the rules that name just a tool hold",
    );
  return { ...clearing, except: [...new Set([...clearing.except, ...tools])] };
}

function nearestTo(
  trim: Exclude<Settings["trim"], false>,
  settings: Settings,
  express: Express,
): ClearSettings {
  const { when, afterCycles, batch, above, tools, placeholder } = trim;
  const rules = Object.entries(tools);
  const mark = markInTokens(above, settings);
  // Without a threshold, clearing would break the cache at every call.
  const trigger = mark || DEFAULT_CLEAR.trigger;
  express(
    "trim",
    `it clears past a trigger, here ${formatCount(trigger)} tokens, and keeps ${afterCycles} results where the policy counts calls`,
    mark === undefined && `trim.above is left out: ${NO_WINDOW}`,
    when === "it-pays" &&
      "waiting until it pays and keeping what is in use cannot be expressed, so expect more blind edits",
    when === "due" && batch > 1 && "it has no batches",
    rules.some(([, rule]) => rule) && "it has no timing for single tools",
  );
  return {
    ...DEFAULT_CLEAR,
    trigger,
    keep: afterCycles,
    except: rules.flatMap(([tool, rule]) => (rule ? [] : tool)),
    arguments: trim.arguments,
    placeholder: placeholder.includes("{what}") ? DEFAULT_CLEAR.placeholder : placeholder,
  };
}
