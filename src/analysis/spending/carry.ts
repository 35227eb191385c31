/**
 * Charges each piece of content for every call that carried it. A cache serves the start of a prompt,
 * so the pieces at its end are those that pay the fresh price.
 */
import type { Charge } from "./charges";
import { unloggedPiece, type Piece } from "./pieces";

/** What it cost to send a piece in a stretch of calls on one day. */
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
  const slotOf = (piece: Piece): PromptSlot => ({ piece, carriage: undefined });
  const arriving = charges.map((): PromptSlot[] => []);
  const leaving = charges.map((): PromptSlot[] => []);
  for (const slot of pieces.map(slotOf)) {
    arriving[slot.piece.from]?.push(slot);
    leaving[slot.piece.until]?.push(slot);
  }
  const prompt = slotOf(unloggedPiece("Prompt and tools"));
  const unlogged = slotOf(unloggedPiece("Not in the log"));
  const carriages: Carriage[] = [];
  /** The pieces in the order of the prompt. Those that have left are swept out now and then. */
  let slots: PromptSlot[] = [];
  let unopened: PromptSlot[] = [];
  let [logged, left, day] = [0, 0, undefined as string | undefined];
  let [promptTokens, loggedBefore, unloggedBefore] = [Infinity, Infinity, 0];

  // A call charges one rate for every token but those at its fresh end. The meter adds up what one token
  // has cost so far, and is read when a piece arrives and when it leaves, so no call visits the whole view.
  const meter = { tokens: 0, cost: 0 };
  function readMeter({ piece, carriage }: PromptSlot, sign: number): void {
    if (!carriage) return;
    carriage.tokens += sign * piece.tokens * meter.tokens;
    carriage.cost += sign * piece.tokens * meter.cost;
  }
  function open(slot: PromptSlot, step: number): Carriage {
    carriages.push((slot.carriage = { piece: slot.piece, step, tokens: 0, cost: 0 }));
    readMeter(slot, -1);
    return slot.carriage;
  }
  function close(slot: PromptSlot): void {
    readMeter(slot, 1);
    slot.carriage = undefined;
  }

  charges.forEach((charge, step) => {
    const isInView = ({ piece }: PromptSlot) => piece.until > step;
    for (const slot of leaving[step] ?? []) {
      close(slot);
      logged -= slot.piece.tokens;
      left++;
    }
    if (left > slots.length / 2) [slots, left] = [slots.filter(isInView), 0];
    for (const slot of arriving[step] ?? []) {
      if (slot.piece.content === "Prompt and tools") slots.unshift(slot);
      else slots.push(slot);
      unopened.push(slot);
      logged += slot.piece.tokens;
    }
    if (!charge?.usage.inputTokens) return;

    const { usage, readTokens, readRate, freshRate } = charge;
    const hidden = Math.max(usage.inputTokens - logged, 0);
    // The size of a system prompt that the log leaves out is best judged while the conversation is short.
    if (logged < loggedBefore / 2) promptTokens = Math.min(promptTokens, hidden);
    promptTokens = Math.min(promptTokens, usage.inputTokens);
    const unloggedTokens = Math.max(hidden - promptTokens, 0);
    const arrived = Math.max(unloggedTokens - unloggedBefore, 0);
    [loggedBefore, unloggedBefore] = [logged, unloggedTokens];
    if (days[step] === undefined) return;

    if (days[step] !== day) {
      [prompt, unlogged, ...slots].forEach(close);
      [day, unopened] = [days[step], slots];
    }
    // Where the run sent less than its log holds, each piece is taken to be that much smaller.
    const scale = logged > 0 ? Math.min((usage.inputTokens - promptTokens) / logged, 1) : 0;
    for (const slot of unopened) if (isInView(slot) && slot.piece.tokens !== 0) open(slot, step);
    unopened = [];
    const rate = readTokens > 0 ? readRate : freshRate;
    meter.tokens += scale;
    meter.cost += scale * rate;

    let freshLeft = readTokens > 0 ? usage.inputTokens - readTokens : 0;
    const payFresh = (carriage: Carriage, tokens: number) => {
      const fresh = Math.min(tokens, freshLeft);
      freshLeft -= fresh;
      carriage.cost += fresh * (freshRate - rate);
    };
    const payUnlogged = (slot: PromptSlot, tokens: number) => {
      if (tokens === 0) return;
      const carriage = slot.carriage ?? open(slot, step);
      carriage.tokens += tokens;
      carriage.cost += tokens * rate;
      payFresh(carriage, tokens);
    };
    payUnlogged(unlogged, arrived);
    for (let at = slots.length - 1, slot; freshLeft > 0 && (slot = slots[at]); at--)
      if (slot.carriage) payFresh(slot.carriage, slot.piece.tokens * scale);
    payUnlogged(unlogged, unloggedTokens - arrived);
    payUnlogged(prompt, promptTokens);
  });
  slots.forEach(close);
  return carriages;
}

interface PromptSlot {
  readonly piece: Piece;
  carriage: Carriage | undefined;
}
