/**
 * Charges each piece of content for every call that carried it. A cache serves the start of a prompt,
 * so the pieces at its end are those that pay the fresh price.
 */
import type { Charge } from "./charges";
import { unloggedPiece, type Piece } from "./pieces";

/** What a piece cost in a stretch of calls on one day. */
export interface Carriage {
  readonly piece: Piece;
  /** The first step of that stretch. */
  readonly step: number;
  tokens: number;
  cost: number;
}

/** `days` has the day of each step that is counted. The carriages add up to the input of those steps. */
export function carry(
  pieces: readonly Piece[],
  charges: readonly (Charge | undefined)[],
  days: readonly (string | undefined)[],
): Carriage[] {
  const slotOf = (piece: Piece): Slot => ({ piece, carriage: undefined });
  const arriving = charges.map((): Slot[] => []);
  for (const piece of pieces) arriving[piece.from]?.push(slotOf(piece));
  const prompt = slotOf(unloggedPiece("Prompt and tools"));
  const unlogged = slotOf(unloggedPiece("Not in the log"));
  const carriages: Carriage[] = [];
  let inView: Slot[] = [];
  let [promptTokens, loggedBefore, unloggedBefore] = [Infinity, Infinity, 0];

  charges.forEach((charge, step) => {
    inView = inView.filter(({ piece }) => piece.until > step);
    for (const slot of arriving[step] ?? [])
      if (slot.piece.content === "Prompt and tools") inView.unshift(slot);
      else inView.push(slot);
    if (!charge?.usage.inputTokens) return;

    const { usage, readTokens, readRate, freshRate } = charge;
    const logged = inView.reduce((sum, { piece }) => sum + piece.tokens, 0);
    const hidden = Math.max(usage.inputTokens - logged, 0);
    // A prompt that the log leaves out shows best while the conversation is short.
    if (logged < loggedBefore / 2) promptTokens = Math.min(promptTokens, hidden);
    promptTokens = Math.min(promptTokens, usage.inputTokens);
    const unloggedTokens = Math.max(hidden - promptTokens, 0);
    const arrived = Math.max(unloggedTokens - unloggedBefore, 0);
    [loggedBefore, unloggedBefore] = [logged, unloggedTokens];
    if (days[step] === undefined) return;

    let freshLeft = usage.inputTokens - readTokens;
    const pay = (slot: Slot, tokens: number) => {
      if (tokens === 0) return;
      if (!slot.carriage || days[slot.carriage.step] !== days[step])
        carriages.push((slot.carriage = { piece: slot.piece, step, tokens: 0, cost: 0 }));
      const fresh = Math.min(tokens, freshLeft);
      freshLeft -= fresh;
      slot.carriage.tokens += tokens;
      slot.carriage.cost += fresh * freshRate + (tokens - fresh) * readRate;
    };
    // Where the run sent less than its log holds, each piece is taken to be that much smaller.
    const scale = Math.min((usage.inputTokens - promptTokens) / logged, 1);
    pay(unlogged, arrived);
    for (let at = inView.length - 1, slot; (slot = inView[at]); at--)
      pay(slot, slot.piece.tokens * scale);
    pay(unlogged, unloggedTokens - arrived);
    pay(prompt, promptTokens);
  });
  return carriages;
}

interface Slot {
  readonly piece: Piece;
  carriage: Carriage | undefined;
}
