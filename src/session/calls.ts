/** Works out the model and window of each of an agent's calls. */
import { findModel } from "../models/catalogue";
import { modelWindow, recordedWindow, type Window } from "../models/window";
import type { ReasoningKept } from "../engine/reasoning";
import type { Settings } from "../policy/presets";
import type { Agent } from "../transcript/transcript";

type Choice = Pick<Settings, "model" | "window">;

/** The model that the agent called most. Its way of counting serves for the whole run. */
export function usualModel({ cycles }: Agent): string | undefined {
  const calls = new Map<string, number>();
  for (const { model } of cycles) if (model) calls.set(model, (calls.get(model) ?? 0) + 1);
  return [...calls].sort((a, b) => b[1] - a[1])[0]?.[0];
}

export function windowFor(
  agent: Agent,
  recordedModel: string | undefined,
  { model, window }: Choice,
): Window {
  if (window) return { tokens: window, source: "policy" };
  const chosen = findModel(model ?? recordedModel);
  // What the log says of the window was said of another model.
  const isSwapped = recordedModel !== undefined && chosen.id !== findModel(recordedModel).id;
  return isSwapped && chosen.window ? modelWindow(chosen) : recordedWindow(agent, chosen);
}

/** Reasoning goes back only to the model that produced it, which made the step before. */
export function reasoningFor({ cycles }: Agent, step: number, { model }: Choice): ReasoningKept {
  const receiver = findModel(model ?? cycles[step]?.model);
  const producer = cycles[step - 1]?.model;
  return producer !== undefined && findModel(producer).id !== receiver.id
    ? "none"
    : receiver.reasoning;
}
