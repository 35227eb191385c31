/**
 * Sizes an agent's messages from the usage that its log reports. Growth between two reported calls
 * belongs to the messages that arrived between them, so far as they can explain it. The rest is
 * hidden: the system prompt and tools that the log leaves out, and any later unrecorded change.
 */
import { sumOf } from "../base/collections";
import type { Steps } from "../engine/steps";
import type { Settings } from "../policy/presets";
import { followsRun } from "../policy/strategies";
import type { Sizes } from "../tokens/sizes";
import type { Part } from "../transcript/parts";
import { usageOf } from "../transcript/transcript";
import { piecesByStep, type UnsettledPiece } from "./pieces";
import { correctedSizes } from "./corrections";

/** How far a count may stray from its estimate: text varies this much in density. */
const LEEWAY = 0.3;
/** Stored reasoning is often only a summary of what is sent. */
const REASONING_LEEWAY = 1.8;
/** Reasoning that is stored only in encrypted form could be about this long. */
const OPAQUE_REASONING_TOKENS = 8000;
/** Room for framing and short notes that a log leaves out. */
const SLACK_TOKENS = 50;
/** With fewer spans than this, one jump could pass for a denser tokenizer. */
const SPANS_TO_SCALE = 3;

/** At each step. */
export interface Overhead {
  /** Negative where the run sent less than the log holds. */
  readonly hiddenTokens: readonly number[];
  /** The change in the prompt that its messages cannot explain. */
  readonly unrecordedTokens: readonly number[];
}

/** How an agent's prompts are sized. */
export interface Sizing {
  readonly sizes: Sizes;
  /** The offline counts that `sizes` corrects. */
  readonly estimates: Sizes;
  readonly isCalibrated: boolean;
  readonly recorded: Overhead;
  /** The overhead less what the run's own compactions added or dropped, for a policy that does not keep them. */
  readonly uncompacted: Overhead;
}

export const overheadUnder = (settings: Settings, sizing: Sizing) =>
  followsRun(settings) ? sizing.recorded : sizing.uncompacted;

export function estimatedSizing(sizes: Sizes, hiddenTokens: readonly number[] = []): Sizing {
  const overhead = { hiddenTokens, unrecordedTokens: [] };
  return {
    sizes,
    estimates: sizes,
    isCalibrated: false,
    recorded: overhead,
    uncompacted: overhead,
  };
}

/** Takes the steps of an agent that has usage, under `recorded` and with estimated sizes. */
export function calibrate(recorded: Steps): Sizing {
  const { cycles } = recorded.agent;
  const firstReported = cycles.findIndex(usageOf);
  const scale = fitScale(recorded);
  const { request, arriving, leaving } = piecesByStep(recorded);
  const hiddenTokens: number[] = [];
  const unrecordedTokens: number[] = [];
  const partTokens = new Map<Part, number>();
  let unsettled: UnsettledPiece[] = [];
  let hidden = 0;
  let visible = 0;

  function arrive(piece: UnsettledPiece): void {
    if (!piece.isFraming) piece.tokens = Math.round(piece.tokens * scale);
    visible += piece.tokens;
    unsettled.push(piece);
  }
  arrive(request);
  cycles.forEach((cycle, step) => {
    const usage = usageOf(cycle);
    for (const piece of arriving[step] ?? []) arrive(piece);
    for (const piece of leaving[step] ?? []) visible -= piece.tokens;

    let unrecorded = 0;
    if (usage) {
      const pieces = unsettled.filter(({ until, isFraming }) => until > step && !isFraming);
      const excess = usage.inputTokens - hidden - visible;
      const isExplained =
        step === firstReported
          ? explainsFirst(excess, pieces, recorded)
          : explains(excess, pieces, hidden);
      if (isExplained) visible += spread(excess, pieces);
      for (const { part, tokens } of pieces) if (part) partTokens.set(part, tokens);
      if (step > firstReported && !isExplained) unrecorded = excess;
      hidden = usage.inputTokens - visible;
      unsettled = [];
    }
    hiddenTokens.push(hidden);
    unrecordedTokens.push(unrecorded);
  });
  hiddenTokens.fill(hiddenTokens[firstReported] ?? 0, 0, firstReported);
  const overhead = { hiddenTokens, unrecordedTokens };
  return {
    sizes: correctedSizes(recorded.sizes, { scale, partTokens, requestTokens: request.tokens }),
    estimates: recorded.sizes,
    isCalibrated: true,
    recorded: overhead,
    uncompacted: withoutCompactions(overhead, recorded),
  };
}

function withoutCompactions(overhead: Overhead, { agent, outcomes }: Steps): Overhead {
  let compacted = false;
  let offset = 0;
  const unrecordedTokens = [...overhead.unrecordedTokens];
  const hiddenTokens = overhead.hiddenTokens.map((hidden, step) => {
    compacted ||= (outcomes[step]?.removedNow ?? 0) > 0;
    if (compacted && usageOf(agent.cycles[step])) {
      offset += unrecordedTokens[step] ?? 0;
      unrecordedTokens[step] = 0;
      compacted = false;
    }
    return Math.max(hidden - offset, 0);
  });
  return { hiddenTokens, unrecordedTokens };
}

/** The ratio of reported to estimated growth that is typical, weighing long spans more. */
function fitScale({ agent, outcomes }: Steps): number {
  const reported = agent.cycles.flatMap(({ usage }, step) =>
    usage ? [{ tokens: usage.inputTokens, estimate: outcomes[step]?.tokens ?? 0 }] : [],
  );
  const spans = reported
    .slice(1)
    .map(({ tokens, estimate }, before) => {
      const growth = estimate - (reported[before]?.estimate ?? 0);
      return { growth, ratio: (tokens - (reported[before]?.tokens ?? 0)) / growth };
    })
    // No tokenizer is this far from ours, so such a span holds something else.
    .filter(({ growth, ratio }) => growth > 0 && ratio >= 0.4 && ratio <= 3)
    .sort((a, b) => a.ratio - b.ratio);
  if (spans.length < SPANS_TO_SCALE) return 1;
  // The median is weighted by the square root of growth, so that no single span outvotes the others.
  let weightLeft = sumOf(spans, ({ growth }) => Math.sqrt(growth)) / 2;
  const ratio = spans.find(({ growth }) => (weightLeft -= Math.sqrt(growth)) <= 0)?.ratio ?? 1;
  // It is rounded so that one more call seldom changes it, and with it every size in the run.
  return Math.round(ratio * 100) / 100;
}

/** How much larger than its estimate, or with a negative sign how much smaller, a piece could be. */
function leewayOf({ part, tokens }: UnsettledPiece, sign: number): number {
  if (part?.kind !== "reasoning" || sign < 0) return tokens * LEEWAY;
  return part.text ? tokens * REASONING_LEEWAY : OPAQUE_REASONING_TOKENS;
}

const totalTokens = (pieces: readonly UnsettledPiece[]) => sumOf(pieces, ({ tokens }) => tokens);

const totalLeeway = (pieces: readonly UnsettledPiece[], sign: number) =>
  sumOf(pieces, (piece) => leewayOf(piece, sign));

function explains(excess: number, pieces: readonly UnsettledPiece[], hidden: number): boolean {
  const isWithinLeeway = Math.abs(excess) <= totalLeeway(pieces, excess) + SLACK_TOKENS;
  // Nothing hidden can have gone where nothing was hidden, so then the messages were smaller.
  return isWithinLeeway || (hidden + excess < 0 && totalTokens(pieces) + excess >= 0);
}

/** If a log lacks its system prompt or tools, those explain any excess at the first call, and its messages do not. */
function explainsFirst(
  excess: number,
  pieces: readonly UnsettledPiece[],
  { agent, messages }: Steps,
): boolean {
  const hasTools = agent.tools.length > 0;
  const hasPrompt = messages.some(({ role }) => role === "system");
  // With both, nothing is known to be missing, so the count is taken to be off, even by half.
  if (hasTools && hasPrompt) return excess <= totalTokens(pieces) + SLACK_TOKENS;
  const isWhole = hasPrompt && !messages.some(({ role }) => role === "tool");
  return excess <= 0 || ((isWhole || hasTools) && explains(excess, pieces, 0));
}

/** Shares `excess` among the pieces, most to the least certain, and returns how much they took. */
function spread(excess: number, pieces: readonly UnsettledPiece[]): number {
  let leeway = totalLeeway(pieces, excess);
  let left = excess;
  for (const piece of pieces) {
    const own = leewayOf(piece, excess);
    if (own === 0) continue;
    const share = Math.max(Math.round(left * Math.min(own / leeway, 1)), -piece.tokens);
    piece.tokens += share;
    left -= share;
    leeway = Math.max(leeway - own, Number.EPSILON);
  }
  return excess - left;
}
