/** What the selected row holds, and why each column has it as it does. */
import { explain } from "../analysis/explain";
import { fateOf } from "../analysis/fate";
import { forgottenByCompaction, forgottenText } from "../analysis/findings/forgotten";
import { formatCount, listOf, plural } from "../base/wording";
import { REPAIRS } from "../engine/rules/repair";
import { isInView, messageAt } from "../engine/view";
import type { Block, Detail, RowDocument, RowId, Subject } from "./protocol";
import { fileOf } from "../transcript/arguments";
import { isCall } from "../transcript/parts";
import { resultOf, type Message } from "../transcript/transcript";
import { blocksAsText, blocksOf } from "./blocks";
import { definitionsDetail } from "./definitions";
import { diffOf, sideOf } from "./edits";
import { INJECTED_NAMES, subjectOf } from "./gist";
import { cycleOf, tokensOf } from "./indexes";
import type { Lane, Stage } from "./stage";
import { summaryDetail } from "./summary-detail";

/** A page lays out this much text at once without a pause. The rest opens in an editor. */
const MOST_CHARACTERS = 200_000;

const HIDDEN_OVERHEAD = `The provider reported more input than this log holds. The difference is usually a system prompt and tool definitions that the log leaves out.
When the prompt grows or shrinks by more than its new messages can explain, that is an unrecorded change. It is added here, not spread over the messages.`;

const TITLES: Record<Subject, string> = {
  hidden: "Hidden overhead",
  tools: "Tool definitions",
  system: "System prompt",
  typed: "Typed message",
  injected: "Message added by the agent's program",
  ...INJECTED_NAMES,
  reply: "Reply",
  call: "Call",
  result: "Result",
  compaction: "The run's own compaction",
  rewrite: "A result as the run rewrote it",
  rewind: "Rewind",
};

export function detailOf(row: RowId, stage: Stage): Detail {
  const detail = wholeDetail(row, stage);
  return { ...detail, blocks: detail.blocks.map(shorten) };
}

function wholeDetail(row: RowId, stage: Stage): Detail {
  const { session, lanes } = stage;
  if (row.kind === "summary") return summaryDetail(lanes.find(({ name }) => name === row.column));
  if (row.kind === "tools") return definitionsDetail(stage, row.column);
  if (row.kind === "repair")
    return {
      title: "Not in the transcript",
      facts: [REPAIRS[row.repair].reason],
      reasons: [],
      blocks: [{ text: REPAIRS[row.repair].text }],
    };
  if (row.kind === "hidden")
    return {
      title: TITLES.hidden,
      facts: ["sent with every call"],
      reasons: [],
      blocks: [{ text: HIDDEN_OVERHEAD }],
    };

  const message = session.transcript.messages[row.index];
  if (!message) throw new RangeError(`There is no message ${row.index + 1}.`);
  const result = resultOf(message);
  const cycle = cycleOf(session, message.answers ?? message);
  const tokens = tokensOf(stage, [message.index]);
  const facts = [
    `message ${formatCount(message.index + 1)}`,
    cycle && `cycle ${formatCount(cycle)}`,
    session.transcript.agents.length > 1 && message.author,
    result?.isError && "an error",
    message.rewound && "on a branch that was rewound",
    tokens !== undefined && plural(tokens, "token"),
  ];
  return {
    title: titleOf(message),
    facts: facts.filter((fact) => typeof fact === "string"),
    reasons: lanes.map((lane) => ({
      column: lane.name,
      fate: fateOf(lane.entryOf(message.index), lane.step),
      text: explain(message, lane.replay, lane.step),
      differs: differs(message, lane),
    })),
    blocks: blocksOf(message.parts),
    forgotten: message.compaction
      ? forgottenText(forgottenByCompaction(message, session.transcript.messages))
      : undefined,
  };
}

function titleOf(message: Message): string {
  const subject = subjectOf(message);
  const tools = new Set(message.parts.filter(isCall).map(({ tool }) => tool));
  if (subject === "call") return `Call to ${listOf([...tools])}`;
  const { tool } = resultOf(message) ?? {};
  return tool && subject === "result" ? `${tool} result` : TITLES[subject];
}

/** An edit is named after its file, so that the editor colours its language. */
export function documentOf(row: RowId, stage: Stage): RowDocument {
  const message = row.kind === "message" ? stage.session.transcript.messages[row.index] : undefined;
  const edits = message?.parts.filter(isCall).filter((call) => diffOf(call).length > 0) ?? [];
  const { title, blocks } = wholeDetail(row, stage);
  const name = message ? `Message ${message.index + 1}` : title;
  const [first] = edits;
  if (!first) return { name, text: blocksAsText(blocks) };
  const diff = edits.flatMap(diffOf);
  const file = fileOf(first)?.split(/[/\\]/).at(-1);
  return {
    name: file ? `${name}, ${file}` : name,
    before: sideOf(diff, "-"),
    text: sideOf(diff, "+"),
  };
}

/** All the text of a row, or of a message as one column is sent it. */
export function rowText(row: RowId, stage: Stage, sentTo?: string): string {
  const lane = stage.lanes.find(({ name }) => name === sentTo);
  if (!lane || row.kind !== "message") return blocksAsText(wholeDetail(row, stage).blocks);
  const entry = lane.entryOf(row.index);
  if (!entry || !isInView(entry.unit, lane.step)) return "";
  return blocksAsText(blocksOf(messageAt(entry, lane.step, lane.replay.sizes).parts));
}

function differs(message: Message, { entryOf, step }: Lane): boolean {
  const entry = entryOf(message.index);
  if (!entry || step < entry.unit.from) return false;
  return (
    entry.message !== message ||
    step >= Math.min(entry.unit.until, entry.changes[0]?.step ?? Infinity)
  );
}

function shorten(block: Block): Block {
  const omitted = block.text.length - MOST_CHARACTERS;
  return omitted > 0 ? { ...block, text: block.text.slice(0, MOST_CHARACTERS), omitted } : block;
}
