import type { JsonPath } from "../../base/error";
import { dig } from "../../base/json";
import type { PolicyEdit } from "../../policy/edits";
import type { Policy } from "../../policy/schema";
import type { Replay } from "../../replay/replay";

export interface Finding {
  rule: string;
  /** An error fails `check`. */
  severity: "error" | "warning" | "info";
  agent: string;
  /** The first cycle at which it shows. Repeats are counted in the message. */
  cycle: number;
  message: string;
  /** The simulated dollars that it wastes, where that is known. */
  waste?: number;
  /** Edits to the agent's settings that would mend it. */
  fix?: { label: string; edits: PolicyEdit[] };
  /** The key of the policy that it is about. */
  path?: JsonPath;
}

/** A finding before it is given its agent, at one of that agent's steps. */
export type Observation = Omit<Finding, "agent" | "cycle"> & { step: number };

export const fixBy = (label: string, path: JsonPath, value: unknown) => ({
  label,
  edits: [{ path, value }],
});

/** Where a setting is written: in the agent's own section if that has it, or else among the shared ones. */
export function placeOf(policy: Policy, agent: string, path: JsonPath): JsonPath {
  const depth = path[0] === "protect" ? 1 : 2;
  return dig(policy.agents, agent, ...path.slice(0, depth)) === undefined
    ? path
    : ["agents", agent, ...path];
}

export function attribute(
  replay: Replay,
  policy: Policy,
  { step, path, ...observation }: Observation,
): Finding {
  return {
    ...observation,
    agent: replay.name,
    cycle: replay.agent.cycles[step]?.number ?? 1,
    path: path && placeOf(policy, replay.name, path),
  };
}
