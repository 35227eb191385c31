/** Works out the facts of each of an agent's calls from its log. */
import type { Ttl } from "../cache/simulate";
import type { ReasoningKept } from "../engine/reasoning";
import type { Model } from "../models/catalogue";
import { modelWindow, recordedWindow, type Window } from "../models/window";
import type { Agent, Message } from "../transcript/transcript";

/** The model that the agent called most. Its way of counting serves for the whole run. */
export function usualModel({ cycles }: Agent): string | undefined {
  const calls = new Map<string, number>();
  for (const { model } of cycles) if (model) calls.set(model, (calls.get(model) ?? 0) + 1);
  return [...calls].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/** Whether a policy has put another model in the place of a recorded one. */
export function isSwapped(chosen: Model, recorded: Model): boolean {
  return recorded.id !== "" && chosen.id !== recorded.id;
}

export function defaultWindow(agent: Agent, chosen: Model, recorded: Model): Window {
  // What the log says of the window was said of the model in it.
  return isSwapped(chosen, recorded) && chosen.window
    ? modelWindow(chosen)
    : recordedWindow(agent, chosen);
}

/** Reasoning goes back only to the model that produced it. */
export function reasoningKept(receiver: Model, producer: Model): ReasoningKept {
  return isSwapped(receiver, producer) ? "none" : receiver.reasoning;
}

/** When each call started: as its last input arrived, or else as its reply did. 0 if the log has no times. */
export function startTimes({ cycles }: Agent, messages: readonly Message[]): number[] {
  let next = 0;
  let time = cycles.find(({ reply }) => reply?.time)?.reply?.time ?? 0;
  return cycles.map(({ messagesBefore, reply }) => {
    while ((messages[next]?.index ?? Infinity) < messagesBefore) next++;
    const last = messages[next - 1];
    return (time = (last?.role === "assistant" ? undefined : last?.time) ?? reply?.time ?? time);
  });
}

/** For each call, the first of the unbroken stretch of calls that are set up just as it is. */
export function stretchesOf({ cycles }: Agent): number[] {
  let first = 0;
  return cycles.map(({ model, tools, sent }, step) => {
    // Which reasoning is sent depends on the model of the call before, too.
    const [before, earlier] = [cycles[step - 1], cycles[step - 2]];
    const isAlike =
      earlier &&
      model === before?.model &&
      model === earlier.model &&
      tools === before?.tools &&
      !sent &&
      !before?.sent &&
      !earlier.sent;
    return isAlike ? first : (first = step);
  });
}

export function recordedTtl({ cycles }: Agent): Ttl {
  return cycles.some(({ usage }) => usage?.cacheWriteHourTokens) ? "1h" : "5m";
}
