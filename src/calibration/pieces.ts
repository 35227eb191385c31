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
  const add = (from: number, piece: Piece) => {
    if (from >= piece.until) return;
    arriving[from]?.push(piece);
    leaving[piece.until]?.push(piece);
  };
  for (const { from, until, entries } of [...history.inserted, ...history.units]) {
    for (const { message, repair, wholeTokens, changes } of entries) {
      let framing = wholeTokens;
      for (const part of repair ? [] : message.parts) {
        // A change drops the part, or puts another in its place.
        const forms = [
          { step: from, shaped: part },
          ...changes.filter((each) => each.part === part),
        ];
        forms.forEach(({ step, shaped }, at) => {
          const end = Math.min(until, forms[at + 1]?.step ?? NEVER);
          if (shaped)
            add(step, { part: shaped, isFraming: false, until: end, tokens: sizes.part(shaped) });
        });
        framing -= sizes.part(part);
      }
      add(from, { part: undefined, isFraming: true, until, tokens: framing });
    }
  }
  outcomes.forEach(({ call }, step) => {
    const tokens = call.requestTokens - (outcomes[step - 1]?.call ?? call).requestTokens;
    if (tokens !== 0) add(step, { isFraming: true, until: NEVER, tokens });
  });
  const request: Piece = {
    isFraming: false,
    until: NEVER,
    tokens: outcomes[0]?.call.requestTokens ?? 0,
  };
  return { request, arriving, leaving };
}
