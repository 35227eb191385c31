/** What an agent's calls are known from: another program's log, or one of our own recordings. */
import { addTo } from "../base/collections";
import { remember, rememberWeakly } from "../base/remember";
import type { Ttl } from "../cache/terms";
import { estimatedSizing, type Sizing } from "../calibration/calibrate";
import { correctedSizes } from "../calibration/corrections";
import type { Settings } from "../policy/presets";
import { settingsFor } from "../policy/resolve";
import type { Sizes } from "../tokens/sizes";
import type { Part } from "../transcript/parts";
import type { Agent, Dialect, Message, Sent, Setup, Utterance } from "../transcript/transcript";

import { NO_MESSAGES } from "./tooling";

export interface Source {
  /** The model that the agent is counted as for the whole run. */
  readonly model: string | undefined;
  readonly dialect: Dialect | undefined;
  /** It applies where the policy names none. */
  readonly ttl: Ttl;
  /** Whether the run managed its own history, so that what happened differs from `full`. */
  readonly wasManaged: boolean;
  /** The messages in which a bound secret may be found. */
  readonly exposed: readonly Message[];
  /** Whether definitions that it leaves out were still sent, as part of the hidden overhead. */
  readonly mayHideTools: boolean;
  /** The settings that were in force at each step, and the sizes that were used, if it has them. */
  readonly settings: readonly Settings[];
  readonly sizing?: (estimates: Sizes) => Sizing;
}

/** `messages` are those that the agent may see, out of `all`. */
export function sourceOf(
  agent: Agent,
  messages: readonly Message[],
  all: readonly Message[],
): Source {
  const first = agent.cycles[0]?.sent;
  return first ? recordingSource(agent, first.setup, all) : logSource(agent, messages, all);
}

/** A pending cycle was never sent, and goes by the call before it. */
export function sentAt({ cycles }: Agent, step: number): Sent | undefined {
  return cycles[step]?.sent ?? cycles[step - 1]?.sent;
}

function logSource(
  { name, cycles }: Agent,
  messages: readonly Message[],
  all: readonly Message[],
): Source {
  const calls = new Map<string, number>();
  for (const { model } of cycles) if (model) addTo(calls, model, 1);
  const lastCall = cycles.at(-1)?.messagesBefore ?? 0;
  const isOwnEdit = ({ compaction, replaces, role, handedOn, index, author = name }: Message) =>
    compaction ||
    (role === "tool" && replaces !== undefined) ||
    (handedOn && author !== name && index < lastCall);
  return {
    model: [...calls].sort((a, b) => b[1] - a[1])[0]?.[0],
    dialect: all[0]?.dialect,
    ttl: cycles.some(({ usage }) => usage?.cacheWriteHourTokens) ? "1h" : "5m",
    wasManaged: messages.some(isOwnEdit),
    exposed: all,
    mayHideTools: true,
    settings: [],
  };
}

/** The very same settings each time, so that the engine sees no change. */
export const settingsIn = rememberWeakly(({ policy }: Setup) =>
  remember((agent: string) => settingsFor(policy, agent)),
);

function recordingSource(agent: Agent, first: Setup, all: readonly Message[]): Source {
  return {
    model: first.model,
    dialect: first.request.dialect,
    ttl: agent.cycles[0]?.sent?.ttl ?? "5m",
    wasManaged: true,
    exposed: NO_MESSAGES,
    mayHideTools: false,
    settings: agent.cycles.map((_, step) =>
      settingsIn(sentAt(agent, step)?.setup ?? first)(agent.name),
    ),
    sizing: (estimates) => recordedSizing(agent, all, estimates),
  };
}

/** The sizes that were used live, so that a later release replays to the same views. */
function recordedSizing(agent: Agent, messages: readonly Message[], estimates: Sizes): Sizing {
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
  const hiddenTokens = agent.cycles.map((_, step) => sentAt(agent, step)?.sizes.hidden ?? 0);
  return {
    ...estimatedSizing(estimates, hiddenTokens),
    sizes: correctedSizes(estimates, { scale: 1, partTokens, messageTokens }),
    isCalibrated: agent.cycles.some(({ usage }) => usage),
  };
}
