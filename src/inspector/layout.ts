/** Decides which rows the grid has: long runs of messages with like fates fold into one. */
import { changedAt } from "../analysis/fate";
import type { Entry } from "../engine/steps";
import { isInView } from "../engine/view";
import type { FrameQuery } from "./protocol";
import type { Lane, Stage } from "./stage";

const SHORTEST_FOLD = 5;
/** The messages just before a call never fold, since they are what it answers. */
const RECENT_MESSAGES = 12;

/** Messages `from` up to but not including `to`. */
export interface Fold {
  readonly kind: "fold";
  readonly key: string;
  readonly from: number;
  readonly to: number;
  readonly open: boolean;
}

/** A number is the index of a message. */
export type Slot =
  number | Fold | { kind: "tools" | "hidden" } | { kind: "repair"; lane: Lane; entry: Entry };

export interface Layout {
  readonly slots: readonly Slot[];
  /** The first row after the call. */
  readonly nowRow: number;
  /** The key of the fold that was opened to show the message sought. */
  readonly opened?: string;
}

export function layOut(stage: Stage, unfolded: FrameQuery["unfolded"], sought = -1): Layout {
  const { messages, cycles, agents } = stage.session.transcript;
  const now = stage.cycle.messagesBefore;
  const repairs = repairSlots(stage.lanes);
  const slots: Slot[] =
    agents.some(({ tools }) => tools.length > 0) ||
    stage.lanes.some(({ replay }) => replay.asked.tools.sources?.length)
      ? [{ kind: "tools" }]
      : [];

  if (stage.lanes.some(({ replay, step }) => replay.outcomes[step]?.call.hiddenTokens))
    slots.unshift({ kind: "hidden" });

  const addMessages = (from: number, to: number) => {
    for (let index = from; index < to; index++) {
      slots.push(index);
      const following = repairs.get(index);
      if (following) slots.push(...following);
    }
  };
  let opened: string | undefined;
  const addRun = (from: number, to: number, key = `fold:${from}`) => {
    if (unfolded === "all" || to - from < SHORTEST_FOLD) return addMessages(from, to);
    if (from <= sought && sought < to && !unfolded.includes(key)) opened = key;
    const open = key === opened || unfolded.includes(key);
    slots.push({ kind: "fold", key, from, to, open });
    if (open) addMessages(from, to);
    else slots.push(...(repairs.get(to - 1) ?? []));
  };

  slots.push(...(repairs.get(-1) ?? []));
  // A fold never hides a summary.
  const hasSummary = (slot: Slot) =>
    typeof slot === "object" && slot.kind === "repair" && slot.entry.repair === "summary";
  const summaryPlaces = [...repairs]
    .filter(([, added]) => added.some(hasSummary))
    .map(([after]) => after + 1);
  const recent = unfolded === "all" ? 0 : Math.max(now - RECENT_MESSAGES, 0);
  for (let from = 0, to; from < recent; from = to)
    addRun(from, (to = endOfRun(stage, from, recent, summaryPlaces)));
  addMessages(recent, now);
  const nowRow = slots.length;

  const nextCall = Math.min(
    cycles[stage.cycle.number]?.messagesBefore ?? messages.length,
    now + SHORTEST_FOLD,
  );
  addMessages(now, nextCall);
  addRun(nextCall, messages.length, "fold:later");
  return { slots, nowRow, opened };
}

const enum Likeness {
  /** Not in this column at all, so it may share a fold with anything. */
  Any,
  Present,
  Protected,
  Gone,
  JustGone,
  /** Stands out, and so never folds. */
  JustChanged,
}

function likeness({ entries, step, isCalling }: Lane, index: number): Likeness {
  const entry = entries[index];
  if (!entry || step < entry.unit.from) return Likeness.Any;
  if (step >= entry.unit.until)
    return isCalling && step === entry.unit.until ? Likeness.JustGone : Likeness.Gone;
  if (isCalling && entry.changes.length > 0 && changedAt(entry, step)) return Likeness.JustChanged;
  return step < entry.protectedUntil ? Likeness.Protected : Likeness.Present;
}

function endOfRun(
  { session, lanes }: Stage,
  from: number,
  limit: number,
  summaryPlaces: number[],
): number {
  const { messages } = session.transcript;
  const run = lanes.map(() => Likeness.Any);
  for (let index = from; index < limit; index++) {
    const { compaction, rewindsTo, rewound } = messages[index] ?? {};
    if (compaction || rewindsTo !== undefined || rewound !== messages[from]?.rewound)
      return Math.max(index, from + 1);
    if (index > from && summaryPlaces.includes(index)) return index;
    for (let column = 0, lane; (lane = lanes[column]); column++) {
      const kind = likeness(lane, index);
      if (kind === Likeness.Any || kind === run[column]) continue;
      if (kind === Likeness.JustChanged || run[column] !== Likeness.Any)
        return Math.max(index, from + 1);
      run[column] = kind;
    }
  }
  return limit;
}

/** The messages that the engine added to each view, by the index of the message they follow. */
function repairSlots(lanes: readonly Lane[]): Map<number, Slot[]> {
  const slots = new Map<number, Slot[]>();
  for (const lane of lanes) {
    for (const entry of lane.replay.history.repairs.filter(({ unit }) =>
      isInView(unit, lane.step),
    )) {
      const after = entry.source?.index ?? messageAfter(entry, lane) - 1;
      slots.set(after, [...(slots.get(after) ?? []), { kind: "repair", lane, entry }]);
    }
  }
  return slots;
}

/** A summary stands before the first message that it replaced, and an opening before the conversation. */
function messageAfter({ unit: { order } }: Entry, { replay: { history }, step }: Lane): number {
  const next =
    history.units[order] ??
    history.units.find((unit) => unit.role !== "system" && isInView(unit, step));
  return next?.entries[0]?.source?.index ?? 0;
}
