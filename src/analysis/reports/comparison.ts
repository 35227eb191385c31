import { digest } from "./digest";
import type { Comparison } from "./costs";
import { costsOf, tokensSentIn, type Replay } from "../../replay/replay";
import { lossesOf } from "../findings/review";

export function comparisonOf(replay: Replay): Comparison {
  const { peakTokens, bursts } = digest(replay);
  const { cost, cacheShare } = costsOf(replay);
  return {
    name: replay.name,
    peakTokens,
    tokensSent: tokensSentIn(replay),
    cacheShare,
    cost,
    bursts,
    lostThenNeeded: lossesOf(replay).length,
  };
}
