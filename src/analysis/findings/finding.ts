import type { JsonPath } from "../../base/error";
import type { PolicyEdit } from "../../policy/edits";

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
