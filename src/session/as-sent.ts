/** What one of our own recordings says an agent was really sent. */
import { rememberWeakly } from "../base/remember";
import { calibratedSizes } from "../calibration/sizes";
import type { Settings } from "../policy/presets";
import { settingsFor } from "../policy/resolve";
import type { Sizes } from "../tokens/sizes";
import { withoutSecrets } from "../tools/rules";
import type { Part } from "../transcript/parts";
import type { Agent, Message, Sent, Setup, Utterance } from "../transcript/transcript";
import { estimatedSizing, type Sizing } from "./sizing";

/** A pending cycle was never sent, and goes by the call before it. */
export function sentAt({ cycles }: Pick<Agent, "cycles">, step: number): Sent | undefined {
  return cycles[step]?.sent ?? cycles[step - 1]?.sent;
}

/** The settings in force at each step. Empty for a log that is not ours. */
export function sentSettings(agent: Pick<Agent, "name" | "cycles">): Settings[] {
  const settingsOf = rememberWeakly(({ policy }: Setup) => settingsFor(policy, agent.name));
  return agent.cycles.flatMap((_, step) => {
    const sent = sentAt(agent, step);
    return sent ? [settingsOf(sent.setup)] : [];
  });
}

/** How many steps, from the first, these settings give the views that were really sent. */
export function stepsAsSent(settings: Settings, sent: readonly Settings[]): number {
  // Neither of these changes a view.
  const keyOf = rememberWeakly((each: Settings) =>
    JSON.stringify(withoutSecrets({ ...each, cache: undefined, expect: undefined })),
  );
  const first = sent.findIndex((each) => keyOf(each) !== keyOf(settings));
  return first < 0 ? sent.length : first;
}

/** The sizes that were used live, so that a later release replays to the same views. */
export function sentSizing(
  agent: Pick<Agent, "cycles">,
  messages: readonly Message[],
  estimates: Sizes,
): Sizing {
  const messageTokens = new Map<Utterance, number>();
  const partTokens = new Map<Part, number>();
  for (const { sent } of agent.cycles) {
    for (const [number, [total = 0, ...ofParts]] of Object.entries(sent?.sizes.messages ?? {})) {
      const message = messages[Number(number) - 1];
      if (!message) continue;
      messageTokens.set(message, total);
      message.parts.forEach((part, at) => partTokens.set(part, ofParts[at] ?? 0));
    }
  }
  const sizes = calibratedSizes(estimates, { scale: 1, partTokens, messageTokens });
  const hiddenTokens = agent.cycles.map((_, step) => sentAt(agent, step)?.sizes.hidden ?? 0);
  return {
    ...estimatedSizing(estimates, hiddenTokens),
    sizes,
    isCalibrated: agent.cycles.some(({ usage }) => usage),
  };
}
