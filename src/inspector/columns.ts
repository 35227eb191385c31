import { rememberWeakly } from "../base/remember";
import type { Outcome } from "../engine/steps";
import { isRecorded, trimUnder } from "../policy/strategies";
import type { Column } from "./protocol";
import { accuracyOf, showsRecord, type Replay } from "../replay/replay";

/**
 * Sets what happened beside what a policy would do. A policy file leads, and needs the record only
 * where the run managed its own history. Without a file, the record leads.
 */
export function withRecords(agents: readonly Replay[], hasFile: boolean): Replay[] {
  return agents.flatMap((replay) => {
    const isWanted =
      replay.kind === "agent" && !isRecorded(replay.asked) && (!hasFile || replay.wasManaged);
    if (!isWanted) return [replay];
    return hasFile ? [replay, replay.recorded] : [replay.recorded, replay];
  });
}

/** A policy that trims each result as it falls due does so at nearly every call, which is no event. */
function isStop(outcome: Outcome | undefined): boolean {
  if (!outcome?.trimmedNow || outcome.removedNow > 0) return Boolean(outcome?.removedNow);
  const due = trimUnder(outcome.call.settings, "due");
  return !due || due.batch > 1;
}

export const columnOf = rememberWeakly((replay: Replay): Column => {
  const { name, kind, model, window, agent, outcomes } = replay;
  return {
    name,
    kind,
    agent: agent.name,
    model,
    window,
    settings: replay.settings,
    showsRecord: showsRecord(replay),
    accuracy: accuracyOf(replay),
    callCount: outcomes.length,
    firstCycle: agent.cycles[0]?.number ?? 1,
    lastCycle: agent.cycles.at(-1)?.number ?? 1,
    stopCycles: new Int32Array(
      agent.cycles.filter((_, step) => isStop(outcomes[step])).map(({ number }) => number),
    ),
  };
});
