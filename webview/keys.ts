import type { StepCommand } from "../src/inspector/protocol";
import { act } from "./host";
import { closeDetails } from "./state/frame";
import { step } from "./state/stepping";
import { zoomBy } from "./state/zoom";

/** Each step command's key, and how a tooltip writes it. */
export const KEYS: Record<StepCommand, { key: string; label: string }> = {
  first: { key: "Home", label: "Home" },
  previousBurst: { key: "[", label: "[" },
  previous: { key: "ArrowLeft", label: "←" },
  play: { key: " ", label: "Space" },
  next: { key: "ArrowRight", label: "→" },
  nextBurst: { key: "]", label: "]" },
  last: { key: "End", label: "End" },
};

/** Plain keys are handled here, since a VS Code binding would also fire while typing in a field. */
export function handleKey(event: KeyboardEvent): void {
  // Some layouts need AltGr or Option to type a bracket.
  const isShortcut =
    event.metaKey ||
    (event.ctrlKey && !event.altKey) ||
    (event.altKey && !"[]".includes(event.key));
  const target = event.target as Element;
  if (isShortcut || event.defaultPrevented || target.closest("input, select, vscode-dropdown"))
    return;
  if (event.key === "Escape") return closeDetails();
  if (target.closest(".detail-content")) return;
  if (event.key === " " && target.closest("button, summary, vscode-button, vscode-checkbox"))
    return;

  const command = (Object.keys(KEYS) as StepCommand[]).find((name) => KEYS[name].key === event.key);
  if (command) step(command);
  else if (event.key === "g") act("askForCycle");
  else if (event.key === "+" || event.key === "=") zoomBy(1 / 2);
  else if (event.key === "-") zoomBy(2);
  else return;
  event.preventDefault();
}
