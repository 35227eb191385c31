import { effect, signal, type Signal } from "@preact/signals";
import { vscode } from "../host";

const stored = { ...(vscode.getState() as Record<string, unknown> | undefined) };

/** A signal that survives a hidden tab and a reload of the window. */
export function kept<Value>(key: string, initial: Value): Signal<Value> {
  const state = signal((stored[key] as Value | undefined) ?? initial);
  effect(() => {
    stored[key] = state.value;
    vscode.setState(stored);
  });
  return state;
}
