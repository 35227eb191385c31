import { rememberWeakly } from "../base/remember";
import { SMALLEST_CAP_TOKENS } from "../policy/cap";
import type { Sizes } from "../tokens/sizes";
import type { Part, ResultPart } from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";

export interface Corrections {
  /** Reported tokens for each estimated one, for whatever is not listed here. */
  readonly scale: number;
  readonly partTokens: ReadonlyMap<Part, number>;
  readonly messageTokens?: ReadonlyMap<Utterance, number>;
  readonly requestTokens?: number;
}

/** The estimates, corrected by what was learnt from usage. */
export function correctedSizes(
  estimates: Sizes,
  { scale, partTokens, messageTokens, requestTokens }: Corrections,
): Sizes {
  const part = (part: Part) => partTokens.get(part) ?? Math.round(estimates.part(part) * scale);
  /** Text is cut by its estimate, so a limit is first taken back to those terms. */
  const estimated = (result: ResultPart, limit: number) =>
    Math.max(Math.floor((limit * estimates.part(result)) / part(result)), SMALLEST_CAP_TOKENS);
  return {
    scale,
    part,
    request: (preamble) => requestTokens ?? estimates.request(preamble),
    message: rememberWeakly(
      (message: Utterance) =>
        messageTokens?.get(message) ??
        message.parts.reduce(
          (tokens, each) => tokens + part(each) - estimates.part(each),
          estimates.message(message),
        ),
    ),
    text: (text) => Math.round(estimates.text(text) * scale),
    capped: (result, limit) =>
      Math.round(
        (limit * estimates.capped(result, estimated(result, limit))) / estimated(result, limit),
      ),
    cap: (result, limit) => estimates.cap(result, estimated(result, limit)),
  };
}
