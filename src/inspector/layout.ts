/** Decides which rows the grid has: long stretches of messages with like fates fold into one. */
import type { Entry } from "../engine/steps";
import { isInView } from "../engine/view";
import type { FrameQuery } from "./protocol";
import { stretchFrom } from "./stretches";
import type { Lane, Stage } from "./stage";
import { threadsOf } from "./threads";

const SHORTEST_FOLD = 5;
/** The messages just before a call never fold, since they are what it answers. */
const RECENT_MESSAGES = 12;

export interface Fold {
  readonly kind: "fold";
  readonly key: string;
  readonly indexes: Int32Array;
  readonly open: boolean;
  /** How many sub-agents deep it stands. */
  readonly depth: number;
  /** The sub-agent whose work it holds, if that is what it is. */
  readonly agent?: string;
}

/** A message that the engine added. Columns that add the same one in the same place share its row. */
export interface RepairSlot {
  readonly kind: "repair";
  readonly lane: Lane;
  readonly entry: Entry;
  /** The entries that the other columns have for this row. */
  readonly alike: Map<Lane, Entry>;
}

export const entryIn = (slot: RepairSlot, lane: Lane) =>
  lane === slot.lane ? slot.entry : slot.alike.get(lane);

/** A number is the index of a message. */
export type Slot = number | Fold | { kind: "tools" | "hidden" } | RepairSlot;

export interface Layout {
  readonly slots: readonly Slot[];
  /** The first row after the call. */
  readonly nowRow: number;
  /** The keys of the folds that were opened to show the message sought. */
  readonly opened?: string[];
}

/** The indexes of the messages as they are listed: those before the call, those up to the next, and the rest. */
function listed({ session, cycle }: Stage, nextCall: number): Int32Array {
  const { order, lineages } = threadsOf(session.transcript);
  if (lineages.size === 0) return order;
  const now = cycle.messagesBefore;
  const list = new Int32Array(order.length);
  let [past, later] = [0, nextCall];
  for (const index of order)
    list[index < now ? past++ : index < nextCall ? index : later++] = index;
  return list;
}

export function layOut(stage: Stage, unfolded: FrameQuery["unfolded"], sought = -1): Layout {
  const { transcript } = stage.session;
  const { lineages, lineageAt } = threadsOf(transcript);
  const { number, agent: caller, messagesBefore: now } = stage.cycle;
  const nextCall = Math.max(
    Math.min(
      transcript.cycles[number]?.messagesBefore ?? transcript.messages.length,
      now + SHORTEST_FOLD,
    ),
    now,
  );
  const list = listed(stage, nextCall);
  const calling = lineages.get(caller) ?? [];
  const repairs = repairSlots(stage.lanes);
  const summaryPlaces = [...repairs].flatMap(([after, added]) =>
    added.some(({ entry }) => entry.repair === "summary") ? after + 1 : [],
  );
  const slots: Slot[] = [...preambleSlots(stage), ...(repairs.get(-1) ?? [])];
  let nowRow: number | undefined;
  let opened: string[] | undefined;

  // Below, `from`, `to` and `at` are places in the list, and `depth` is that of the thread being laid out.
  const subAgentAt = (at: number, depth: number) =>
    lineages.size > 0 ? lineageAt(list[at] ?? -1)[depth] : undefined;
  const endOfItem = (at: number, limit: number, depth: number) => {
    const agent = subAgentAt(at++, depth);
    while (agent !== undefined && at < limit && subAgentAt(at, depth) === agent) at++;
    return at;
  };

  /** Says whether it is open. */
  function addFold(key: string, from: number, to: number, depth: number, agent?: string): boolean {
    const indexes = list.subarray(from, to);
    const isAtWork = agent !== undefined && agent === calling[depth] && from < now;
    const isOpen = unfolded === "all" || isAtWork || unfolded.includes(key);
    if (!isOpen && sought >= 0 && indexes.includes(sought)) opened = [...(opened ?? []), key];
    const open = isOpen || opened?.at(-1) === key;
    slots.push({ kind: "fold", key, indexes, open, depth, agent });
    if (!open) slots.push(...(repairs.get(list[to - 1] ?? NaN) ?? []));
    return open;
  }

  function addMessages(from: number, to: number, depth: number): void {
    for (let at = from, end; at < to; at = end) {
      end = endOfItem(at, to, depth);
      const [index = 0, agent] = [list[at], subAgentAt(at, depth)];
      if (agent === undefined) slots.push(index, ...(repairs.get(index) ?? []));
      else if (addFold(`agent:${index}`, at, end, depth, agent))
        (at < now ? addThread : addMessages)(at, end, depth + 1, agent);
    }
  }

  function addStretch(from: number, to: number, depth: number, key: string): void {
    const isOneItem = endOfItem(from, to, depth) === to;
    if (
      unfolded === "all" ||
      to - from < SHORTEST_FOLD ||
      isOneItem ||
      addFold(key, from, to, depth)
    )
      addMessages(from, to, depth);
  }

  /** What a thread holds before the call. Its last messages stay unfolded, as does a sub-agent at work. */
  function addThread(from: number, to: number, depth: number, agent?: string): void {
    let recent = to;
    for (let own = 0; own < RECENT_MESSAGES && recent > from;)
      if (subAgentAt(--recent, depth) === undefined) own++;
    for (let at = from; at < recent && depth < calling.length; at++)
      if (subAgentAt(at, depth) === calling[depth]) recent = Math.max(at - 1, from);
    // Neither a result nor a sub-agent is parted from its call.
    const followsCall = (at: number) =>
      subAgentAt(at, depth) ?? transcript.messages[list[at] ?? -1]?.answers;
    while (recent > from && followsCall(recent)) recent--;
    if (unfolded === "all") recent = from;

    const isNested = (at: number) => subAgentAt(at, depth) !== undefined;
    for (let start = from, end; start < recent; start = end) {
      const stretch = stretchFrom(stage, list, start, recent, isNested, summaryPlaces);
      end = stretch.end;
      // Opening what has just left must not open the longer fold that starts there at other cycles.
      addStretch(
        start,
        end,
        depth,
        `fold:${list[start]}${stretch.hasJustGone ? `@${number}` : ""}`,
      );
    }
    addMessages(recent, to, depth);
    if (agent !== calling.at(-1)) return;
    nowRow = slots.length;
    for (let index = now; index < nextCall; index++)
      slots.push(index, ...(repairs.get(index) ?? []));
  }

  addThread(0, now, 0);
  if (nowRow === undefined) {
    nowRow = slots.length;
    addMessages(now, nextCall, 0);
  }
  addStretch(nextCall, list.length, 0, "fold:later");
  return { slots, nowRow, opened };
}

function preambleSlots({ session, lanes }: Stage): Slot[] {
  const hasHidden = lanes.some(({ replay, step }) => replay.outcomes[step]?.byCategory.hidden);
  const hasTools =
    session.transcript.agents.some(({ tools }) => tools.length > 0) ||
    lanes.some(({ replay }) => replay.asked.tools.sources?.length);
  return [
    ...(hasHidden ? [{ kind: "hidden" } as const] : []),
    ...(hasTools ? [{ kind: "tools" } as const] : []),
  ];
}

/** The messages that the engine added to each view, by the index of the message they follow. */
function repairSlots(lanes: readonly Lane[]): Map<number, RepairSlot[]> {
  const slots = new Map<number, RepairSlot[]>();
  for (const lane of lanes) {
    for (const entry of lane.replay.history.repairs.filter(({ unit }) =>
      isInView(unit, lane.step),
    )) {
      const after = entry.source?.index ?? messageAfter(entry, lane) - 1;
      const there = slots.get(after) ?? [];
      const shared = there.find(
        (slot) =>
          entry.repair !== "summary" && slot.entry.repair === entry.repair && !entryIn(slot, lane),
      );
      if (shared) shared.alike.set(lane, entry);
      else slots.set(after, [...there, { kind: "repair", lane, entry, alike: new Map() }]);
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
