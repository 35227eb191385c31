import { asString, dig, type JsonObject } from "../../base/json";
import { isCall, joinText, type Part } from "../../transcript/parts";
import { MAIN_AGENT } from "../../transcript/transcript";
import { AgentNames } from "../shared/agent-names";
import { readBlocks } from "../anthropic/content";

const SPAWNING_TOOLS = new Set(["Task", "Agent"]);

/** Tells which agent a Claude Code record belongs to, and names each sub-agent after its task. */
export class SubAgents {
  private readonly byAgentId = new Map<string, string>();
  /** Version 1 gives sub-agents no id, so they are traced through their parent links. */
  private readonly byUuid = new Map<unknown, string>();
  /** Descriptions of the tasks not yet started, by prompt. */
  private readonly tasks = new Map<string, string[]>();
  private readonly names = new AgentNames();

  noteTasks(parts: readonly Part[]): void {
    for (const { tool, raw } of parts.filter(isCall)) {
      if (!SPAWNING_TOOLS.has(tool)) continue;
      const prompt = asString(dig(raw, "input", "prompt"));
      const description = asString(dig(raw, "input", "description"));
      if (prompt && description)
        this.tasks.set(prompt, [...(this.tasks.get(prompt) ?? []), description]);
    }
  }

  agentOf(record: JsonObject): string {
    if (record.isSidechain !== true) return MAIN_AGENT;
    const id = asString(record.agentId);
    const known = id
      ? this.byAgentId.get(id)
      : this.byUuid.get(record.parentUuid ?? record.logicalParentUuid);
    const name = known ?? this.nameNewAgent(record, id);
    if (id) this.byAgentId.set(id, name);
    else this.byUuid.set(record.uuid, name);
    return name;
  }

  /** A sub-agent's first message is the prompt of the call that started it. */
  private nameNewAgent(first: JsonObject, id: string | undefined): string {
    const prompt = joinText(readBlocks(dig(first, "message", "content")));
    return this.names.take(this.tasks.get(prompt)?.shift() ?? (id ? `agent-${id}` : "sub-agent"));
  }
}
