import { NEVER } from "../engine/lifetimes";
import type { Replay } from "../engine/replay";
import type { Part } from "../transcript/parts";

/** Something in a recorded prompt whose size is to be settled. */
export interface Piece {
  readonly part?: Part;
  /** Framing, and what the engine adds, is taken as estimated. */
  readonly isFraming: boolean;
  /** The first step whose prompt no longer holds it. */
  readonly until: number;
  tokens: number;
}

/** A replay's prompts as the pieces that arrive and leave at each step. */
export function piecesByStep({ history, outcomes, sizes }: Replay) {
  const arriving = outcomes.map((): Piece[] => []);
  const leaving = outcomes.map((): Piece[] => []);
  for (const { from, until, entries } of [...history.inserted, ...history.units]) {
    const add = (piece: Piece) => {
      arriving[from]?.push(piece);
      leaving[piece.until]?.push(piece);
    };
    for (const { message, repair, wholeTokens, changes } of entries) {
      let framing = wholeTokens;
      for (const part of repair ? [] : message.parts) {
        const droppedAt = changes.find((change) => change.part === part)?.step ?? NEVER;
        add({
          part,
          isFraming: false,
          until: Math.min(until, droppedAt),
          tokens: sizes.part(part),
        });
        framing -= sizes.part(part);
      }
      add({ part: undefined, isFraming: true, until, tokens: framing });
    }
  }
  const request: Piece = {
    isFraming: false,
    until: NEVER,
    tokens: outcomes[0]?.call.requestTokens ?? 0,
  };
  return { request, arriving, leaving };
}
