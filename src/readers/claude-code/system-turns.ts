import { dig, type JsonObject } from "../../base/json";
import type { LogRecord } from "../format";

/** Whether an agent's model is sent system messages within the conversation. A log says so only after its first call. */
export class SystemTurns {
  /** An agent was taken to have them, and had not, so its log must be read again. */
  wasMisjudged = false;
  private readonly byAgentId = new Map<unknown, boolean>();
  private readonly guessed = new Set<unknown>();

  lookAhead(records: readonly LogRecord[]): void {
    for (const { value } of records) if (!this.byAgentId.has(value.agentId)) this.note(value);
  }

  note({ attachment, agentId }: JsonObject): void {
    if (dig(attachment, "type") !== "prompt_snapshot" || !dig(attachment, "tools")) return;
    const hasThem = dig(attachment, "systemTurns") === true;
    this.wasMisjudged ||= this.guessed.delete(agentId) && !hasThem;
    this.byAgentId.set(agentId, hasThem);
  }

  applyTo({ agentId, renderedRole }: JsonObject): boolean {
    const known = this.byAgentId.get(agentId);
    if (known === undefined && renderedRole === "system") this.guessed.add(agentId);
    return known ?? true;
  }
}
