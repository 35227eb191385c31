/** Fills in the rows that are on screen. */
import { changedAt, fateOf } from "../analysis/fate";
import { formatCount, listOf, plural } from "../base/wording";
import { categoryOf, seenFrom, viewpointOf } from "../engine/admit";
import type { Departure } from "../engine/steps";
import { isInView, messageAt, tokensAt } from "../engine/view";
import type { Cell, Row } from "./protocol";
import type { Message } from "../transcript/transcript";
import { headcountOf } from "./census";
import { recordedDefinitions } from "./definitions";
import { gistOf, gistsIn, speakerOf, subjectOf } from "./gist";
import { cycleOf, tokensOf } from "./indexes";
import { entryIn, type RepairSlot, type Fold, type Slot } from "./layout";
import type { Lane, Stage } from "./stage";
import { threadsOf } from "./threads";

const NOTHING: Cell = { fate: "unseen", text: "" };

export function fillRow(slot: Slot, stage: Stage): Row {
  if (typeof slot === "number") return messageRow(slot, stage);
  if (slot.kind === "fold") return foldRow(slot, stage);
  if (slot.kind === "repair") return repairRow(slot, stage);
  return slot.kind === "tools" ? toolsRow(stage) : hiddenRow(stage);
}

function messageRow(index: number, stage: Stage): Row {
  const { session, lanes } = stage;
  const { messages, agents, project = "" } = session.transcript;
  const message = messages[index];
  if (!message) throw new RangeError(`There is no message ${index + 1}.`);
  const isNote = message.rewindsTo !== undefined;
  const depth = threadsOf(session.transcript).lineageAt(index).length;
  const gist = gistsIn(project)(message);
  const transcript: Cell = {
    fate: message.rewound ? "rewound" : "kept",
    category: isNote ? undefined : categoryOf(message),
    subject: subjectOf(message),
    speaker: agents.length > 1 && depth === 0 ? speakerOf(message) : undefined,
    ...gist,
    label: depth > 0 && message.typed ? "Task" : gist.label,
    tokens: isNote ? undefined : tokensOf(stage, [index]),
  };
  return {
    key: `message:${index}`,
    id: { kind: "message", index },
    number: formatCount(index + 1),
    cycle: cycleOf(session, message),
    depth,
    isLater: index >= stage.cycle.messagesBefore,
    transcript,
    cells: lanes.map((lane) => messageCell(message, transcript, lane, stage)),
  };
}

function messageCell(
  message: Message,
  original: Cell,
  lane: Lane,
  { session, cycle }: Stage,
): Cell {
  const { replay, step, isCalling } = lane;
  if (message === replay.agent.cycles[step]?.reply)
    return { fate: "reply", text: "the reply to this view" };
  const entry = lane.entryOf(message.index);
  const fate = fateOf(entry, step);
  if (message.index >= cycle.messagesBefore) return NOTHING;
  if (!entry)
    return seenFrom(viewpointOf(replay.agent.name, replay.settings), message) === "compaction"
      ? { fate, text: "the run's own compaction is not applied" }
      : NOTHING;
  if (fate === "later") return { fate, text: "not sent yet" };

  const changed = isCalling && changedAt(entry, step);
  const { removal, until } = entry.unit;
  if (removal && until <= step)
    return { fate, changed, text: describeRemoval(removal.fate, [until], lane) };
  const tokens = tokensAt(entry, step);
  const isReplaced = fate === "shaped" || fate === "rewritten" || fate === "trimmed";
  const isForeign = entry.message.name !== undefined && entry.message !== message;
  const { label, text, aside, edit, failed } = isReplaced
    ? gistOf(messageAt(entry, step, replay.sizes), session.transcript.project)
    : isForeign
      ? gistOf(entry.message)
      : original;
  return {
    fate,
    changed,
    category: fate === "trimmed" ? "trimmed" : categoryOf(entry.message),
    subject: isForeign ? "reply" : original.subject,
    ...{ label, text, aside, edit, failed },
    tokens,
    wasTokens: tokens === entry.wholeTokens ? undefined : entry.wholeTokens,
  };
}

const DEPARTURES: Record<Departure, string> = {
  "rolled-off": "rolled off",
  summarised: "summarised",
  compacted: "compacted",
  rewound: "rewound",
  replaced: "replaced",
};

function describeRemoval(departure: Departure, steps: readonly number[], { replay }: Lane): string {
  const verb = DEPARTURES[departure];
  const cycles = steps
    .toSorted((a, b) => a - b)
    .map((step) => formatCount(replay.agent.cycles[step]?.number ?? 0));
  if (cycles.length > 3)
    return `${verb} in ${cycles.length} bursts, cycles ${cycles[0]} to ${cycles.at(-1)}`;
  return `${verb} at cycle${cycles.length > 1 ? "s" : ""} ${listOf(cycles)}`;
}

function foldRow(fold: Fold, stage: Stage): Row {
  const { session, lanes, cycle } = stage;
  const { key, indexes, open, depth, agent } = fold;
  const [first = 0] = indexes;
  // A sub-agent's messages stand out of their order.
  const { lineages, lineageAt } = threadsOf(session.transcript);
  const isInOrder = lineages.size === 0;
  const nested =
    isInOrder || agent !== undefined
      ? 0
      : indexes.filter((index) => lineageAt(index).length > depth).length;
  const aside = nested > 0 ? `${formatCount(nested)} by sub-agents` : undefined;
  const last = isInOrder ? first + indexes.length - 1 : indexes.reduce((a, b) => Math.max(a, b));
  const isLater = first >= cycle.messagesBefore;
  const isRewound = session.transcript.messages[first]?.rewound;
  const count = plural(
    indexes.length,
    isLater ? "later message" : isRewound ? "rewound message" : "message",
  );
  return {
    key,
    open,
    depth,
    isLater,
    number: `${formatCount(first + 1)}–${formatCount(last + 1)}`,
    transcript: {
      fate: "kept",
      ...(agent === undefined
        ? { text: count, aside }
        : { label: agent, text: `sub-agent, ${count}` }),
      tokens: tokensOf(stage, indexes),
    },
    cells: lanes.map((lane) =>
      isLater || (open && agent !== undefined) ? NOTHING : foldCell(fold, lane),
    ),
  };
}

function foldCell({ indexes, open }: Fold, lane: Lane): Cell {
  const { replay, step } = lane;
  const { counts, tokens, gone, bursts, lastGone, first, last } = headcountOf(
    lane.census(),
    indexes,
  );
  if (first < 0) return NOTHING;
  const departure = lane.entryOf(lastGone)?.unit.removal?.fate ?? "rolled-off";
  const present = counts.filter(({ count }) => count > 0);
  if (present.length === 0)
    return {
      fate: departure,
      changed: lane.isCalling && bursts.has(step),
      text: describeRemoval(departure, [...bursts], lane),
    };

  // What the engine added within a closed fold has no row of its own.
  let addedTokens = 0;
  for (const repair of open ? [] : replay.history.repairs) {
    const after = repair.source?.index ?? -1;
    if (after >= first && after <= last && after !== indexes.at(-1) && isInView(repair.unit, step))
      addedTokens += repair.wholeTokens;
  }
  const words = present.map(({ fate, count }) => `${formatCount(count)} ${fate}`);
  if (gone > 0) words.push(`${formatCount(gone)} ${DEPARTURES[departure]}`);
  return {
    fate: "kept",
    category: present.some(({ fate }) => fate === "trimmed") ? "trimmed" : undefined,
    text: words.join(", "),
    tokens: tokens + addedTokens,
  };
}

function toolsRow(stage: Stage): Row {
  const cell = (count: number, tokens?: number): Cell => ({
    fate: "kept",
    category: "system",
    subject: "tools",
    label: "Tools",
    text: plural(count, "definition"),
    tokens,
  });
  return {
    key: "tools",
    id: { kind: "tools" },
    number: "",
    transcript: cell(recordedDefinitions(stage).length),
    cells: stage.lanes.map((lane) => {
      const { call } = lane.replay.outcomes[lane.step] ?? {};
      return call ? cell(call.tools.length, call.requestTokens) : NOTHING;
    }),
  };
}

function hiddenRow({ lanes }: Stage): Row {
  const cells = lanes.map(({ replay, step, isCalling }): Cell => {
    const tokens = replay.outcomes[step]?.byCategory.hidden;
    const change = (isCalling && replay.cacheSetting.unrecordedTokens[step]) || 0;
    if (!tokens) return NOTHING;
    return {
      fate: "kept",
      category: "hidden",
      subject: "hidden",
      text: "Hidden overhead",
      tokens,
      changed: change !== 0,
      wasTokens: change ? tokens - change : undefined,
    };
  });
  return {
    key: "hidden",
    id: { kind: "hidden" },
    number: "",
    transcript: { fate: "unseen", text: "Prompt and tools that the log leaves out" },
    cells,
  };
}

function repairRow(slot: RepairSlot, { lanes }: Stage): Row {
  const { entry, lane: owner } = slot;
  const { unit, repair = "opening" } = entry;
  const cellOf = (lane: Lane): Cell => {
    const own = entryIn(slot, lane);
    if (!own) return NOTHING;
    return {
      fate: repair === "summary" ? repair : "added",
      category: own.category,
      label: repair === "summary" ? "Summary" : "Added",
      ...gistOf(own.message),
      tokens: own.wholeTokens,
      changed: lane.isCalling && own.unit.from === lane.step,
    };
  };
  return {
    key:
      repair === "summary"
        ? `summary:${owner.name}`
        : `repair:${owner.name}:${unit.order}:${unit.entries.indexOf(entry)}`,
    id: repair === "summary" ? { kind: repair, column: owner.name } : { kind: "repair", repair },
    number: "",
    transcript: NOTHING,
    cells: lanes.map(cellOf),
  };
}
