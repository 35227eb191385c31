/** The settings that tuning may turn, and the values that it tries for each. */
import { copyJson, isObject, omit } from "../../base/json";
import type { Random } from "../../base/random";
import type { PolicyEdit } from "../../policy/edits";
import { DEFAULT_TRIM, type Settings } from "../../policy/presets";
import { isManaged } from "../../policy/strategies";
import { sectionFor, settingsFor } from "../../policy/resolve";
import type { AgentPolicy, Policy, Strategy } from "../../policy/schema";

export interface Knobs {
  readonly strategy: Strategy;
  /** 0 trims nothing. */
  readonly afterCycles: number;
  readonly batch: number;
  readonly above: number;
  readonly cap: Settings["maxResultTokens"];
  readonly high: number;
  readonly low: number;
  /** Depths by tool. 0 never trims that tool. */
  readonly tools: Readonly<Record<string, number>>;
}

export const DEPTHS = [0, 1, 2, 3, 4, 5, 6, 8, 10, 14, 20, 30];
export const BATCHES = [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40];
const THRESHOLDS = [0, 0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.75];
const CAPS = [undefined, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 8000];
const HIGHS = [0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9];
const LOW_RATIOS = [0.4, 0.5, 0.6, 0.7, 0.8, 0.9];
const STRATEGIES: Strategy[] = ["first-and-recent", "first-and-recent", "recent", "summary"];

export function knobsOf({ strategy, trim, maxResultTokens: cap, rolling }: Settings): Knobs {
  const { afterCycles, batch, above } = trim || { ...DEFAULT_TRIM, afterCycles: 0 };
  return {
    strategy: isManaged({ strategy }) ? strategy : "first-and-recent",
    afterCycles,
    batch,
    above,
    cap,
    ...rolling,
    tools: {},
  };
}

/** A neighbour, with one knob turned at random. */
export function turn(knobs: Knobs, tools: readonly string[], { pick }: Random): Knobs {
  const marks = (high: number) => ({ high, low: Math.round(high * pick(LOW_RATIOS) * 100) / 100 });
  const toolDepth = () =>
    tools.length > 0 ? { tools: { ...knobs.tools, [pick(tools)]: pick(DEPTHS) } } : {};
  const turns: (() => Partial<Knobs>)[] = [
    () => ({ afterCycles: pick(DEPTHS) }),
    () => ({ batch: pick(BATCHES) }),
    () => ({ above: pick(THRESHOLDS) }),
    () => ({ cap: pick(CAPS) }),
    () => marks(pick(HIGHS)),
    () => marks(knobs.high),
    () => ({ strategy: pick(STRATEGIES) }),
    toolDepth,
    toolDepth,
    () => ({
      tools: Object.fromEntries(Object.entries(knobs.tools).filter(() => pick([true, false]))),
    }),
  ];
  return { ...knobs, ...pick(turns)() };
}

const TRIM_KNOBS = ["afterCycles", "batch", "above"];
const TUNED_KEYS = ["extends", "strategy", "rolling", "trim", "maxResultTokens"];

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
      const { trim, maxResultTokens } = settingsFor(policy, name);
      const written = (name === undefined ? policy : sectionFor(policy, name))?.trim || {};
      const { strategy, afterCycles, batch, above, cap, high, low } = knobs;
      const tuned = Object.entries(knobs.tools)
        .filter(([tool]) => !trim || !Object.hasOwn(trim.tools, tool))
        .map(([tool, depth]) => [tool, depth > 0 && { afterCycles: depth, batch }] as const);
      const tools = { ...written.tools, ...Object.fromEntries(tuned) };
      // `false` would take the place of those too.
      const off = Object.keys(omit(written, TRIM_KNOBS)).length > 0 && written;
      const settings: AgentPolicy = {
        strategy,
        rolling: { high, low },
        maxResultTokens: cap ?? (agent === undefined ? undefined : maxResultTokens),
        trim:
          afterCycles > 0
            ? { ...written, afterCycles, batch, above, ...(tuned.length > 0 && { tools }) }
            : off,
      };
      return Object.entries(settings).map(([key, value]) => ({
        path: name === undefined ? [key] : ["agents", name, key],
        value,
      }));
    },
  );
}

export function withEdits(policy: Policy, edits: readonly PolicyEdit[]): Policy {
  const set = (target: unknown, [key, ...rest]: PolicyEdit["path"], value: unknown): unknown => {
    const object = isObject(target) ? target : {};
    return key === undefined ? value : { ...object, [key]: set(object[key], rest, value) };
  };
  return copyJson(
    edits.reduce<unknown>((edited, { path, value }) => set(edited, path, value), policy),
  ) as Policy;
}
