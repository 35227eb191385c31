import { forgottenAt, forgottenText } from "../analysis/findings/forgotten";
import { formatCount, plural } from "../base/wording";
import type { Detail } from "./protocol";
import type { Lane } from "./stage";

/** The summary in a column's current view, who wrote it, and which messages it stands for. */
export function summaryDetail(lane: Lane | undefined): Detail {
  const madeAt =
    lane?.replay.outcomes.findLastIndex(({ summary }, step) => summary && step <= lane.step) ?? -1;
  const { summary, byCategory } = lane?.replay.outcomes[madeAt] ?? {};
  if (!lane || !summary)
    return { title: "Summary", facts: ["there is none at this cycle"], reasons: [], blocks: [] };

  const author =
    summary.origin === "model"
      ? `written by ${summary.model ?? "a model"}`
      : "extractive, not model-written";
  const failure = summary.failure ? ` The summariser failed: ${summary.failure}.` : "";
  const text = `Stands for messages ${summarisedRanges(lane)}.${failure}`;
  return {
    title: "Summary",
    facts: [
      author,
      `made at cycle ${formatCount(lane.replay.agent.cycles[madeAt]?.number ?? 0)}`,
      plural(byCategory?.summary ?? 0, "token"),
    ],
    reasons: [{ column: lane.name, fate: "summary", text, differs: false }],
    blocks: [{ text: summary.text }],
    forgotten: forgottenText(forgottenAt(lane.replay, madeAt)),
  };
}

/** Such as "4–40, 43". Messages that the agent never sees do not break a range. */
function summarisedRanges({ replay, entryOf, step }: Lane): string {
  const ranges: [number, number][] = [];
  let open: [number, number] | undefined;
  for (const { index } of replay.messages) {
    const entry = entryOf(index);
    if (!entry) continue;
    if (entry.unit.until > step || entry.unit.removal?.fate !== "summarised") open = undefined;
    else if (open) open[1] = index + 1;
    else ranges.push((open = [index + 1, index + 1]));
  }
  return ranges.map(([from, to]) => (from === to ? from : `${from}–${to}`)).join(", ");
}
