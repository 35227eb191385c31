/** Writes a policy as another program's settings, and says what is lost on the way. */
import { presetSettings, type Settings } from "../presets";
import { settingsFor } from "../resolve";
import type { Policy } from "../schema";
import { departureUnder, isManaged } from "../strategies";
import { toClaudeCode, toCodex } from "./agents";
import { toAnthropic, toLangChain } from "./apis";
import { summarises, type Feature } from "./target";

export const TARGETS = {
  anthropic: toAnthropic,
  langchain: toLangChain,
  "claude-code": toClaudeCode,
  codex: toCodex,
};

export interface Exported {
  readonly text: string;
  /** One sentence for each setting that is left out, and for each way in which another differs. */
  readonly notes: readonly string[];
}

export function exportPolicy(policy: Policy, to: keyof typeof TARGETS, agent?: string): Exported {
  const settings = inForce(settingsFor(policy, agent));
  const expressed = new Map<Feature, string[]>();
  const text = TARGETS[to](settings, (feature, ...differences) =>
    expressed.set(feature, [
      ...(expressed.get(feature) ?? []),
      ...differences.filter((each) => each !== false),
    ]),
  );
  const notes = featuresOf(settings).flatMap(
    ([feature, meaning]) =>
      expressed.get(feature)?.map((difference) => `${feature} differs in ${to}: ${difference}.`) ??
      `${feature} cannot be expressed in ${to}: ${meaning}.`,
  );
  if (agent === undefined && Object.keys(policy.agents ?? {}).length > 0)
    notes.push("agents cannot be expressed at once: export each of them with --agent.");
  return { text, notes };
}

/** A strategy that manages nothing leaves the settings for history idle. */
function inForce(settings: Settings): Settings {
  const { protect, tools } = presetSettings("full");
  const idle = { trim: false, clear: false, maxResultTokens: false, protect, tools } as const;
  return isManaged(settings) ? settings : { ...settings, ...idle };
}

/** The features that this policy uses, each with what it does. */
function featuresOf(settings: Settings): [Feature, string][] {
  const { trim, clear, maxResultTokens, window, model, protect, tools, others, cache } = settings;
  // Rolling only to avoid an overflow leaves the making of room to the program.
  const isLastResort = settings.keepCompactions && settings.rolling.high === 1;
  const features: [Feature, unknown, string][] = [
    ["trim", trim, "replacing old results with a placeholder"],
    ["clear", clear, "clearing old results past a trigger"],
    ["maxResultTokens", maxResultTokens !== false, "cutting the middle out of large results"],
    [
      "rolling",
      departureUnder(settings) === "rolled-off" && !isLastResort,
      "dropping old turns as the view fills",
    ],
    ["summary", summarises(settings), "summarising old turns"],
    ["window", window, "a window of the policy's own"],
    ["model", model, "the choice of model"],
    ["protect", protect.length > 0, "messages that always stay"],
    ["tools", Object.keys(tools).length > 0, "bound parameters and shaped results"],
    ["others", others !== "text", "what an agent sees of other agents"],
    ["cache.ttl", cache.ttl, "the cache's lifetime"],
    ["cache.breakpoints", cache.breakpoints !== "stable", "where the cache is marked"],
  ];
  return features.flatMap(([feature, isUsed, meaning]) => (isUsed ? [[feature, meaning]] : []));
}
