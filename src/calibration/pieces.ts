import { NEVER, type Steps } from "../engine/steps";
import type { Part } from "../transcript/parts";

/** Something in a recorded prompt whose size is to be settled. */
export interface UnsettledPiece {
  readonly part?: Part;
  /** Framing, and what the engine adds, is taken as estimated. */
  readonly isFraming: boolean;
  /** The first step whose prompt no longer holds it. */
  readonly until: number;
  tokens: number;
}

/** An agent's prompts as the pieces that arrive and leave at each step. */
export function piecesByStep({ history, outcomes, sizes }: Steps) {
  const arriving = outcomes.map((): UnsettledPiece[] => []);
  const leaving = outcomes.map((): UnsettledPiece[] => []);
  const add = (from: number, piece: UnsettledPiece) => {
    if (from >= piece.until) return;
    arriving[from]?.push(piece);
    leaving[piece.until]?.push(piece);
  };
  const addPart = (part: Part | undefined, from: number, until: number) =>
    part && add(from, { part, isFraming: false, until, tokens: sizes.part(part) });
  for (const { from, until, entries } of [...history.inserted, ...history.units]) {
    for (const { message, repair, wholeTokens, changes } of entries) {
      let framing = wholeTokens;
      for (const part of repair ? [] : message.parts) {
        // A change drops the part, or puts another in its place.
        let [form, since]: [Part | undefined, number] = [part, from];
        for (const { part: changed, kind, step } of changes) {
          if (changed !== part) continue;
          addPart(form, since, Math.min(step, until));
          [form, since] = [kind.apply(part, sizes), step];
        }
        addPart(form, since, until);
        framing -= sizes.part(part);
      }
      add(from, { part: undefined, isFraming: true, until, tokens: framing });
    }
  }
  outcomes.forEach(({ call }, step) => {
    const tokens = call.requestTokens - (outcomes[step - 1]?.call ?? call).requestTokens;
    if (tokens !== 0) add(step, { isFraming: true, until: NEVER, tokens });
  });
  const request: UnsettledPiece = {
    isFraming: false,
    until: NEVER,
    tokens: outcomes[0]?.call.requestTokens ?? 0,
  };
  return { request, arriving, leaving };
}
