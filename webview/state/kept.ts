import { effect, signal, type Signal } from "@preact/signals";
import { isSameJson } from "../../src/base/json";
import { vscode } from "../host";

const stored = { ...(vscode.getState() as Record<string, unknown> | undefined) };

/** A signal that survives a hidden tab and a reload of the window. */
export function kept<Value>(key: string, initial: Value): Signal<Value> {
  const state = signal((stored[key] as Value | undefined) ?? initial);
  effect(() => {
    // Each write is a message to the workbench, which a change of policy would queue behind.
    if (isSameJson(stored[key] ?? initial, state.value)) return;
    stored[key] = state.value;
    vscode.setState(stored);
  });
  return state;
}

const resets: (() => void)[] = [];

/** Like `kept`, for what means nothing in another run, such as a selection. */
export function keptForRun<Value>(key: string, initial: Value): Signal<Value> {
  const state = kept(key, initial);
  resets.push(() => (state.value = initial));
  return state;
}

const run = kept("run", "");

export function enterRun(identity: string): void {
  if (run.value !== identity) for (const reset of resets) reset();
  run.value = identity;
}
