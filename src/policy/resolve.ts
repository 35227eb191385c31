import { merge } from "../base/merge";
import { DEFAULT_CLEAR } from "./clear";
import { DEFAULT_TRIM, PRESETS, presetSettings, type Settings } from "./presets";
import type { AgentPolicy, Policy } from "./schema";

export function sectionFor(policy: Policy, agent: string): AgentPolicy | undefined {
  return policy.agents && Object.hasOwn(policy.agents, agent) ? policy.agents[agent] : undefined;
}

/** The agent's name, after those that it replays: the first is the one whose history it reads. */
export function lineageOf(policy: Policy, agent: string): [string, ...string[]] {
  const lineage: [string, ...string[]] = [agent];
  for (let next; (next = sectionFor(policy, lineage[0])?.replays) && !lineage.includes(next);) {
    lineage.unshift(next);
  }
  return lineage;
}

/** The settings of one agent, or without a name those that all agents start from. */
export function settingsFor(policy: Policy, agent?: string): Settings {
  const sections =
    agent === undefined ? [] : lineageOf(policy, agent).map((name) => sectionFor(policy, name));
  return [policy, ...sections].reduce<Settings>(overlay, presetSettings("bursty"));
}

const NOT_SETTINGS = new Set(["$schema", "version", "extends", "agents", "replays"]);

function overlay(settings: Settings, layer: Policy | AgentPolicy = {}): Settings {
  const base = { ...settings, ...(layer.extends && PRESETS[layer.extends]) };
  // Any trim setting switches trimming back on.
  if (layer.trim && !base.trim) base.trim = DEFAULT_TRIM;
  if (layer.clear && !base.clear) base.clear = DEFAULT_CLEAR;
  const changes = Object.entries(layer).filter(([key]) => !NOT_SETTINGS.has(key));
  // A binding replaces its namesake whole, since merging them would name two sources for one value.
  return merge(base, Object.fromEntries(changes), ["bind"]);
}

/** The window less the reserve. */
export function budgetOf(windowTokens: number, { reserve }: Pick<Settings, "reserve">): number {
  return windowTokens - Math.round(reserve < 1 ? reserve * windowTokens : reserve);
}

/** Up to 1 a mark is a share of the budget, and above that tokens. */
export const isShare = (mark: number) => mark <= 1;

/** A mark in tokens, at most the budget. Rounding first keeps 0.9 x 100 from missing 90. */
export function markOf(mark: number, budgetTokens: number): number {
  if (!isShare(mark)) return Math.min(mark, budgetTokens);
  return Math.round(mark * budgetTokens * 1e6) / 1e6;
}
