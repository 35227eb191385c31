import { remember, rememberWeakly } from "../base/remember";
import { textOf, type Part, type ResultPart } from "../transcript/parts";
import type { Utterance } from "../transcript/transcript";
import { capContent, cappedTokens } from "./cap";
import type { Meter, Sizes } from "./sizes";

/** Sizes that remember every answer, so that a change of policy counts nothing again. */
export function measureWith(meter: Meter): Sizes {
  const sum = (parts: readonly Part[]) => parts.reduce((tokens, each) => tokens + part(each), 0);
  const part: Sizes["part"] = rememberWeakly((part: Part) => {
    if (part.kind === "reasoning" && part.reportedTokens) return part.reportedTokens;
    if (part.kind === "result") return sum(part.content);
    if (part.kind === "call") return meter.arguments(part.args);
    if (part.kind === "opaque" && part.file) return meter.file(part.file);
    return part.kind === "image" ? meter.image(part) : meter.text(textOf(part));
  });
  const scale = { part, text: meter.text };
  // A capped result is in many views, and finding where to cut it takes some counting.
  const cuts = rememberWeakly((result: ResultPart) =>
    remember((limit: number) => capContent(result, limit, scale)),
  );
  return {
    scale: 1,
    part,
    request: rememberWeakly(meter.request),
    message: rememberWeakly((message: Utterance) => meter.framing(message) + sum(message.parts)),
    text: remember(meter.text),
    capped: (result, limit) => cappedTokens(result, limit, scale),
    cap: (result, limit) => cuts(result)(limit),
  };
}
