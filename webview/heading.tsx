import { sumOf } from "../src/base/collections";
import { totalOf } from "../src/base/cost";
import { formatCost, formatCount, plural } from "../src/base/wording";
import type { TranscriptInfo } from "../src/inspector/protocol";
import { agentAccounts } from "./state/books";
import { agentColumns } from "./state/inspector";

/** Which run this is, and what it cost in all. */
export function Heading({ transcript }: { transcript: TranscriptInfo }) {
  const { title = "Untitled run", project, formatName, cycleCount } = transcript;
  const agents = agentColumns.value;
  const subAgents = agents.filter(({ isSubAgent }) => isSubAgent).length;
  const compactions = sumOf(agentAccounts.value, ({ digest }) => digest.ownCompactions);
  const facts = [
    project,
    formatName,
    transcript.model,
    plural(cycleCount, "cycle"),
    agents.length - subAgents > 1 && `${formatCount(agents.length - subAgents)} agents`,
    subAgents > 0 && plural(subAgents, "sub-agent"),
    compactions > 0 && plural(compactions, "compaction"),
  ];
  return (
    <div class="heading">
      <h1 class="clip">{title}</h1>
      <span class="facts muted clip">{facts.filter(Boolean).join(" · ")}</span>
      {agentAccounts.value.length > 0 && <Total note={transcript.loggedTotal} />}
    </div>
  );
}

function Total({ note = "" }: { note?: string }) {
  const accounts = agentAccounts.value;
  const recorded = totalOf(accounts.map(({ costs }) => costs.recordedCost));
  const cost = recorded ?? totalOf(accounts.map(({ baseCost }) => baseCost));
  if (cost === null)
    return (
      <span class="run-cost muted" title="A model has no known price.">
        price unknown
      </span>
    );
  const source =
    recorded === null
      ? "Simulated, since the log lacks the usage of some calls."
      : "From the usage in the log.";
  return (
    <span class="run-cost" title={`All agents, as it happened. ${source} ${note}`}>
      <b>{formatCost(cost)}</b>{" "}
      <span class="muted">{recorded === null ? "simulated" : "recorded"}</span>
    </span>
  );
}
