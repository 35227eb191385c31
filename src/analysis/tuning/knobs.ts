/**
 * The settings that tuning may turn, and the values that it tries for each. Every candidate extends
 * `cache-aware`, and every size is in tokens, so that none means more on one window than on another.
 * Rolling and summaries are not searched: no replay can measure what losing whole turns would do.
 */
import { omit, type JsonObject } from "../../base/json";
import type { PolicyEdit } from "../../policy/edits";
import { DEFAULT_TRIM, PRESETS, type Settings } from "../../policy/presets";
import { isShare, sectionFor, settingsFor } from "../../policy/resolve";
import type { AgentPolicy, Policy, TrimPolicy } from "../../policy/schema";

const START = "cache-aware";
const START_TRIM = PRESETS[START].trim || DEFAULT_TRIM;

/** No value is so harsh that the agent would lose what it is plainly working on. */
const TRIM_VALUES = {
  when: ["it-pays", "it-pays", "due"],
  afterCycles: [5, 6, 8, 10, 15, 20, 30],
  batch: [1, 5, 10, 20, 40],
  keepNamed: [2, 4, 8, 15, 30, 60],
  keepEdited: [4, 8, 15, 30, 60, 120],
  above: [0, 0, 30_000, 50_000, 75_000, 100_000, 150_000],
  arguments: [false, true],
} as const;
/** A cap hides text before it has been read once. Lower ones look harmless on a few runs, and blind the agent on others. */
const CAPS = [undefined, 16_000];
/** 0 never trims that tool. */
const TOOL_DEPTHS = [0, 10, 20, 40];

/** Under this, a low mark could be too small to be written in tokens. */
const SMALLEST_HIGH_TOKENS = 500;

type TrimKnobs = Pick<TrimPolicy, keyof typeof TRIM_VALUES>;
const TRIM_KNOBS = Object.keys(TRIM_VALUES) as (keyof TrimKnobs)[];

/** What differs from the preset. */
export interface Knobs {
  readonly trim: TrimKnobs;
  readonly cap: Settings["maxResultTokens"];
  readonly tools: Readonly<Record<string, number>>;
  /** How far a burst goes back, as a share of the high mark. */
  readonly low?: number;
}

export const UNTURNED: Knobs = { trim: {}, cap: undefined, tools: {} };

export const turnsIn = ({ trim, cap, low, tools }: Knobs) =>
  Object.keys(trim).length +
  Object.keys(tools).length +
  [cap, low].filter((each) => each !== undefined).length;

/** The nearest to these settings that the knobs can come. */
export function knobsOf({ trim, maxResultTokens: cap }: Settings): Knobs {
  const own = trim ? { ...trim, above: isShare(trim.above) ? 0 : trim.above } : {};
  return { trim: tidied(own), cap, tools: {} };
}

/** Leaves out what the preset has anyway, and what has no effect at this timing. */
function tidied(trim: TrimKnobs): TrimKnobs {
  const idle = trim.when === "due" ? ["keepNamed", "keepEdited"] : ["batch"];
  return Object.fromEntries(
    TRIM_KNOBS.filter(
      (key) => !idle.includes(key) && (trim[key] ?? START_TRIM[key]) !== START_TRIM[key],
    ).map((key) => [key, trim[key]]),
  );
}

/** A policy that bursts back to back may pass if each burst makes more room. */
export const deeperBursts = (knobs: Knobs): Knobs[] =>
  [0.5, 0.25].map((low) => ({ ...knobs, low }));

/** Every neighbour with one knob turned. */
export function neighboursOf(knobs: Knobs, tools: readonly string[]): Knobs[] {
  const trims = TRIM_KNOBS.flatMap((key) =>
    TRIM_VALUES[key].map((value) => ({ trim: tidied({ ...knobs.trim, [key]: value }) })),
  );
  const depths = tools.flatMap((tool) => {
    const others = omit(knobs.tools, [tool]) as Knobs["tools"];
    return [others, ...TOOL_DEPTHS.map((depth) => ({ ...others, [tool]: depth }))];
  });
  return [...trims, ...CAPS.map((cap) => ({ cap })), ...depths.map((tools) => ({ tools }))].map(
    (turned) => ({ ...knobs, ...turned }),
  );
}

const TUNED_KEYS = ["extends", "strategy", "rolling", "trim", "clear", "maxResultTokens"];

/**
 * The edits that set these knobs: for one agent, or for all and in each section that would hide
 * them. What else the user wrote under `trim`, such as the rules for tools, stays as it is.
 */
export function editsFor(knobs: Knobs, policy: Policy, agent?: string): PolicyEdit[] {
  const hiding = Object.entries(policy.agents ?? {}).filter(
    ([, section]) => !section.replays && TUNED_KEYS.some((key) => key in section),
  );
  return (agent === undefined ? [undefined, ...hiding.map(([name]) => name)] : [agent]).flatMap(
    (name) => {
      const now = settingsFor(policy, name);
      const section = name === undefined ? policy : sectionFor(policy, name);
      // A preset in an agent's section would also undo what the user wrote for all agents.
      const written = { ...(policy.trim || {}), ...(section?.trim || {}) };
      const own: JsonObject = now.trim ? now.trim.tools : (written.tools ?? {});
      const tuned = Object.entries(knobs.tools)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([tool, depth]) => [tool, depth > 0 && { afterCycles: depth }] as const);
      const tools = { ...Object.fromEntries(tuned), ...own };
      const trim = { ...omit(written, TRIM_KNOBS), ...knobs.trim, ...unlessEmpty("tools", tools) };
      const settings: AgentPolicy = {
        extends: START,
        strategy: undefined,
        rolling: marksFor(knobs, now),
        clear: undefined,
        reserve: now.reserve === PRESETS[START].reserve ? section?.reserve : now.reserve,
        maxResultTokens: knobs.cap,
        trim: undefined,
        ...unlessEmpty("trim", trim),
      };
      return Object.entries(settings).map(([key, value]) => ({
        path: name === undefined ? [key] : ["agents", name, key],
        value,
      }));
    },
  );
}

/** It rolls only where it must: at the budget, or at a size that the user has set in tokens. */
function marksFor({ low }: Knobs, { rolling, expect }: Settings): AgentPolicy["rolling"] {
  const high = Math.min(
    isShare(rolling.high) ? Infinity : rolling.high,
    expect.maxTokens ?? Infinity,
  );
  if (high === Infinity || high < SMALLEST_HIGH_TOKENS)
    return low === undefined ? undefined : { low };
  return { high, low: Math.round(high * (low ?? PRESETS[START].rolling.low)) };
}

const unlessEmpty = (key: string, value: object) =>
  Object.keys(value).length > 0 && { [key]: value };
