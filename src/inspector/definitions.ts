/** The tool definitions at the cycle on screen. They differ by agent, and may from call to call. */
import { formatCount } from "../base/wording";
import type { Detail } from "./protocol";
import {
  firstToolsOf,
  type Agent,
  type Cycle,
  type ToolDefinition,
} from "../transcript/transcript";
import { toolBlocks } from "./blocks";
import type { Stage } from "./stage";

type Definitions = readonly ToolDefinition[];

function offeredAt(cycle: Cycle | undefined, agent: Agent | undefined): Definitions {
  const stated = cycle?.sent?.setup.tools ?? cycle?.tools;
  return stated ?? (agent ? firstToolsOf(agent) : []);
}

/** The tool definitions of the agent that makes this call. */
export function recordedDefinitions({ session, cycle }: Stage): Definitions {
  return offeredAt(
    cycle,
    session.transcript.agents.find(({ name }) => name === cycle.agent),
  );
}

export function definitionsDetail(stage: Stage, column: string | undefined): Detail {
  const lane = stage.lanes.find(({ name }) => name === column);
  const cycle = lane ? lane.replay.agent.cycles[lane.step] : stage.cycle;
  const whose = lane ? `in the column ${lane.name}` : `as recorded for ${stage.cycle.agent}`;
  return {
    title: "Tool definitions",
    facts: [whose, cycle ? `cycle ${formatCount(cycle.number)}` : "no call yet"],
    reasons: [],
    blocks: toolBlocks(
      lane ? (lane.replay.outcomes[lane.step]?.call.tools ?? []) : recordedDefinitions(stage),
    ),
  };
}
