/** What fills one view, by topic. */
import { groupBy, sumOf } from "../../base/collections";
import { remember, rememberWeakly } from "../../base/remember";
import type { Entry } from "../../engine/steps";
import { entriesAt } from "../../engine/view";
import type { Replay } from "../../replay/replay";
import { entryPieces, requestPieces, unloggedPiece, type Piece } from "../spending/pieces";
import { topicsIn, type Topic } from "./topics";

/** A topic with less than this share of the view is counted under its group. */
const LEAST_SHARE = 0.01;

export interface TopicLine {
  readonly topic: Topic;
  /** Hidden overhead is negative where the run sent less than its log holds. */
  readonly tokens: number;
  readonly pieces: readonly Piece[];
  /** Its own topic, or those that it groups. */
  readonly members: readonly Topic[];
}

/** A step changes little of a view, so each entry is taken apart once. */
const piecesIn = rememberWeakly((replay: Replay) => {
  const topicOf = topicsIn(replay);
  return remember((entry: Entry) =>
    entryPieces(entry, replay, undefined).map((piece) => ({ piece, topic: topicOf(piece) })),
  );
});

/** A line for every topic, however small. Their tokens add up to the view's. */
export function topicsAt(replay: Replay, step: number): TopicLine[] {
  const { call, byCategory } = replay.outcomes[step] ?? {};
  if (!call || !byCategory) return [];
  const lines = new Map<Topic, TopicLine & { tokens: number; pieces: Piece[] }>();
  function add(piece: Piece, topic: Topic): void {
    if (piece.tokens === 0 || step < piece.from || piece.until <= step) return;
    let line = lines.get(topic);
    if (!line) lines.set(topic, (line = { topic, tokens: 0, pieces: [], members: [topic] }));
    line.tokens += piece.tokens;
    line.pieces.push(piece);
  }

  const hidden = { ...unloggedPiece("Not in the log"), tokens: byCategory.hidden };
  for (const piece of [hidden, ...requestPieces(call, replay, step, step + 1)])
    add(piece, topicsIn(replay)(piece));
  const piecesOf = piecesIn(replay);
  for (const entry of entriesAt(replay.history, step))
    for (const { piece, topic } of piecesOf(entry)) add(piece, topic);
  return [...lines.values()];
}

/** The lines of a view, the largest first, with the small topics grouped. */
export function linesAt(replay: Replay, step: number): TopicLine[] {
  const leastTokens = (replay.outcomes[step]?.tokens ?? 0) * LEAST_SHARE;
  const groups = groupBy(
    topicsAt(replay, step),
    ({ tokens, topic }) => (tokens < leastTokens && topic.group) || topic,
  );
  return Array.from(groups, ([topic, lines]) => ({
    topic: (lines.length === 1 && lines[0]?.topic) || topic,
    tokens: Math.round(sumOf(lines, ({ tokens }) => tokens)),
    pieces: lines.flatMap(({ pieces }) => pieces),
    members: lines.map(({ topic }) => topic),
  })).sort((a, b) => b.tokens - a.tokens);
}
