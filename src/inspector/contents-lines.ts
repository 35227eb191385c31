/** A line of the Contents tab in words, with the rows that it leads to. */
import type { TopicLine } from "../analysis/contents/lines";
import { toolsCalledBy } from "../analysis/contents/rules";
import { callOf } from "../analysis/contents/topics";
import { isUnlogged, type Piece } from "../analysis/spending/pieces";
import { splitPath } from "../base/paths";
import { excerpt, formatCount, plural } from "../base/wording";
import { changesAt } from "../engine/view";
import type { Replay } from "../replay/replay";
import { tellingArgument } from "../transcript/arguments";
import { textOf } from "../transcript/parts";
import { labelOfTool } from "./actions";
import type { ContentItem, ContentLine } from "./contents-protocol";
import type { RowId } from "./screen";

const MOST_ITEMS = 50;
const ITEM_CHARACTERS = 160;
const NOUNS = { text: "message", definitions: "tool", calls: "call", results: "result" };

/** A piece, with the tokens of all the line's pieces in the same message. */
interface LineItem {
  readonly piece: Piece;
  tokens: number;
}

export function describeLine(
  line: TopicLine,
  replay: Replay,
  step: number,
  isOpened: boolean,
): ContentLine {
  const { key, category, name, subject } = line.topic;
  const [folder, file] = subject && subject === line.pieces[0]?.file ? splitPath(subject) : [];
  const items = itemsOf(line);
  const largest = items.reduce((most, item) => (item.tokens > most.tokens ? item : most));
  return {
    key,
    category,
    name: labelOfTool(name),
    subject: file ?? subject,
    folder,
    note: noteOn(line, items, replay, step),
    tokens: line.tokens,
    isProtected: items.every(
      ({ piece: { entry } }) => entry && !entry.repair && step < entry.protectedUntil,
    ),
    row: rowOf(largest.piece, replay),
    itemCount: items.length,
    items: isOpened
      ? items
          .sort((a, b) => b.tokens - a.tokens)
          .slice(0, MOST_ITEMS)
          .map((item) => describeItem(item, replay))
      : undefined,
  };
}

function itemsOf({ topic, pieces }: TopicLine): LineItem[] {
  const items: LineItem[] = [];
  for (const piece of pieces) {
    const last = items.at(-1);
    if (last && topic.kind === "text" && last.piece.entry === piece.entry)
      last.tokens += piece.tokens;
    else items.push({ piece, tokens: piece.tokens });
  }
  return items;
}

function noteOn(
  { topic: { kind, category, subject }, tokens, members }: TopicLine,
  items: readonly LineItem[],
  { agent }: Replay,
  step: number,
): string {
  if (category === "hidden")
    return tokens < 0
      ? "less was sent than the log holds"
      : "prompt, tools or other text that the log lacks";
  const counted = plural(items.length, `${members.length > 1 ? "small " : ""}${NOUNS[kind]}`);
  const countOf = (holds: (piece: Piece) => unknown) =>
    items.filter(({ piece }) => holds(piece)).length;

  if (kind === "definitions") {
    const called = countOf(({ definition }) => toolsCalledBy(agent).has(definition?.name));
    if (items.length > 1) return `${counted}, ${called || "none"} called`;
    return called ? "definition" : "definition, never called";
  }
  if (kind === "text") return items.length > 1 ? counted : "";
  const trimmed = countOf(
    ({ entry }) => entry && changesAt(entry, step).some(({ kind }) => kind.fate === "trimmed"),
  );
  if (subject && items.length === 1) return trimmed > 0 ? "trimmed" : "";
  return trimmed > 0 ? `${counted}, ${formatCount(trimmed)} trimmed` : counted;
}

function rowOf(piece: Piece, { name: column }: Replay): RowId {
  if (!piece.entry) return isUnlogged(piece) ? { kind: "hidden" } : { kind: "tools", column };
  const { repair, source } = piece.entry;
  if (repair === "summary") return { kind: "summary", column };
  // Any other message that the engine added stands right after its source.
  return { kind: "message", index: source?.index ?? 0 };
}

function describeItem({ piece, tokens }: LineItem, replay: Replay): ContentItem {
  const { part, definition } = piece;
  const call = callOf(piece, replay);
  const text = call ? `${labelOfTool(call.tool)} ${tellingArgument(call)}` : part && textOf(part);
  return {
    row: rowOf(piece, replay),
    text: excerpt(definition?.name ?? text ?? "", ITEM_CHARACTERS),
    tokens: Math.round(tokens),
  };
}
