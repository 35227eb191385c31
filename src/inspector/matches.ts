/** Marks the cells that hold the text searched for. */
import type { Finder } from "../analysis/finder";
import type { Entry } from "../engine/steps";
import { isInView, messageAt } from "../engine/view";
import type { Row } from "./protocol";
import { recordedDefinitions } from "./definitions";
import { entryIn, type Slot } from "./layout";
import type { Lane, Stage } from "./stage";

export function markMatches(row: Row, slot: Slot, stage: Stage, finder: Finder): Row {
  const { inTranscript, inLane } = countersFor(slot, stage, finder);
  return {
    ...row,
    transcript: { ...row.transcript, matches: inTranscript },
    cells: row.cells.map((cell, at) => {
      const lane = stage.lanes[at];
      return { ...cell, matches: lane && inLane(lane) };
    }),
  };
}

function countersFor(
  slot: Slot,
  stage: Stage,
  { inMessage, inTools }: Finder,
): { inTranscript: number; inLane: (lane: Lane) => number } {
  const holds = (entry: Entry | undefined, { step, replay }: Lane) =>
    !!entry && isInView(entry.unit, step) && inMessage(messageAt(entry, step, replay.sizes));

  if (typeof slot === "number" || slot.kind === "fold") {
    const indexes = typeof slot === "number" ? [slot] : [...slot.indexes];
    const { messages } = stage.session.transcript;
    const found = indexes.flatMap((index) => messages[index] ?? []).filter(inMessage);
    return {
      inTranscript: found.length,
      inLane: (lane) => found.filter(({ index }) => holds(lane.entryOf(index), lane)).length,
    };
  }
  if (slot.kind === "repair")
    return {
      inTranscript: 0,
      inLane: (lane) => Number(holds(entryIn(slot, lane), lane)),
    };
  if (slot.kind === "hidden") return { inTranscript: 0, inLane: () => 0 };
  return {
    inTranscript: Number(inTools(recordedDefinitions(stage))),
    inLane: ({ replay, step }) => Number(inTools(replay.outcomes[step]?.call.tools ?? [])),
  };
}
