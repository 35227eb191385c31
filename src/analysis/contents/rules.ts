/** The rules that might shrink a line. Only a replay can tell whether one does. */
import { rememberWeakly } from "../../base/remember";
import { formatCount, formatShort, plural } from "../../base/wording";
import type { PolicyEdit } from "../../policy/edits";
import { PRESETS, type Settings, type TrimSettings } from "../../policy/presets";
import type { Replay } from "../../replay/replay";
import { isCall } from "../../transcript/parts";
import type { Agent } from "../../transcript/transcript";
import type { TopicLine } from "./lines";

export interface Shrinker {
  readonly label: string;
  /** A sentence that says all that it does, which may be more than to shrink one line. */
  readonly effect: string;
  /** The paths are within the column's settings. */
  readonly edits: readonly PolicyEdit[];
}

/** A smaller cap would cut most files that an agent reads. */
const CAPS = [16_000, 8000, 4000, 2000];
const SOONER_CYCLES = 2;

export const toolsCalledBy = rememberWeakly(
  ({ cycles }: Agent) =>
    new Set(cycles.flatMap(({ reply }) => reply?.parts.filter(isCall).map(({ tool }) => tool))),
);

export function rulesFor(line: TopicLine, { agent, asked }: Replay): Shrinker[] {
  const { kind, name } = line.topic;
  if (kind === "definitions") return hiding(line, agent);
  if (kind === "calls") return emptying(asked);
  return kind === "results" ? [...trimming(name, asked), ...capping(line)] : [];
}

function hiding({ pieces }: TopicLine, agent: Agent): Shrinker[] {
  const unused = pieces
    .flatMap(({ definition }) => definition?.name ?? [])
    .filter((name) => !toolsCalledBy(agent).has(name));
  if (unused.length === 0) return [];
  const label = unused.length === pieces.length ? "Hide" : `Hide ${unused.length} unused`;
  const effect = `Hides ${plural(unused.length, "tool")} that this agent never calls in this run.`;
  const edits = unused.map((name) => ({ path: ["tools", "each", name, "hide"], value: true }));
  return [{ label, effect, edits }];
}

function emptying({ trim }: Settings): Shrinker[] {
  if (!trim || trim.arguments) return [];
  const effect = "Empties the arguments of any call whose result is trimmed.";
  const edits = [{ path: ["trim", "arguments"], value: true }];
  return [{ label: "Trim arguments", effect, edits }];
}

function trimming(tool: string, { trim }: Settings): Shrinker[] {
  if (!trim) {
    // The whole of `trim` is written, since a part of it would inherit the rest from wherever it stands.
    const edits = [{ path: ["trim"], value: PRESETS["cache-aware"].trim }];
    return [{ label: "Trim", effect: "Trims any tool's old results when that pays.", edits }];
  }
  if (afterCyclesOf(tool, trim) <= SOONER_CYCLES) return [];
  const effect = `Lets results of ${tool} be trimmed after ${plural(SOONER_CYCLES, "call")}.`;
  const edits = [{ path: ["trim", "tools", tool, "afterCycles"], value: SOONER_CYCLES }];
  return [{ label: "Trim sooner", effect, edits }];
}

/** It is 0 for a tool that the policy never trims, which is a choice to respect. */
function afterCyclesOf(tool: string, { tools, afterCycles }: TrimSettings): number {
  const own = Object.hasOwn(tools, tool) ? tools[tool] : undefined;
  return own === false ? 0 : (own?.afterCycles ?? afterCycles);
}

function capping({ pieces }: TopicLine): Shrinker[] {
  const cap = CAPS.find((cap) => pieces.some(({ tokens }) => tokens >= cap * 1.5));
  if (!cap) return [];
  const effect = `Keeps only the head and tail of any result over ${formatCount(cap)} tokens.`;
  const edits = [{ path: ["maxResultTokens"], value: cap }];
  return [{ label: `Cap at ${formatShort(cap)}`, effect, edits }];
}
