/** Writes a policy as another program's settings, and says what is lost on the way. */
import { presetSettings, type Settings } from "../presets";
import { settingsFor } from "../resolve";
import type { Policy } from "../schema";
import { isManaged } from "../strategies";
import { toClaudeCode, toCodex } from "./agents";
import { toAnthropic, toLangChain } from "./apis";
import { featuresOf } from "./target";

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
  const expressed = new Map<string, string[]>();
  const text = TARGETS[to](settings, (feature, ...differences) =>
    expressed.set(feature, [
      ...(expressed.get(feature) ?? []),
      ...differences.filter((each) => each !== false),
    ]),
  );
  const used = Object.entries(featuresOf(settings)).filter(([, meaning]) => meaning);
  const notes = used.flatMap(
    ([feature, meaning]) =>
      expressed.get(feature)?.map((difference) => `${feature} differs in ${to}: ${difference}.`) ??
      `${feature} cannot be expressed in ${to}: ${meaning}.`,
  );
  if (agent === undefined && Object.keys(policy.agents ?? {}).length > 0)
    notes.push("agents cannot be expressed at once: export each of them with --agent.");
  return { text, notes };
}

/** Under a strategy that manages nothing, the settings for history have no effect, and so are switched off. */
function inForce(settings: Settings): Settings {
  const { protect, tools } = presetSettings("full");
  const idle = { trim: false, clear: false, maxResultTokens: false, protect, tools } as const;
  return isManaged(settings) ? settings : { ...settings, ...idle };
}
