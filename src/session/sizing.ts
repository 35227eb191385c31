/** How an agent's prompts are sized: offline, from the usage in its log, or as a recording says. */
import { calibrate, type Overhead } from "../calibration/calibrate";
import { calibratedSizes } from "../calibration/sizes";
import type { Replay } from "../engine/replay";
import type { Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";

export interface Sizing {
  readonly sizes: Sizes;
  /** The offline counts that `sizes` corrects. */
  readonly estimates: Sizes;
  readonly isCalibrated: boolean;
  /** For the run as it happened, and for any policy. */
  readonly recorded: Overhead;
  readonly uncompacted: Overhead;
}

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

/** Takes the agent's replay under `recorded`, with estimated sizes. */
export function calibratedSizing(recorded: Replay): Sizing {
  const calibration = calibrate(recorded);
  if (!calibration) return estimatedSizing(recorded.sizes);
  return {
    ...calibration,
    estimates: recorded.sizes,
    sizes: calibratedSizes(recorded.sizes, calibration),
    isCalibrated: true,
  };
}

export function overheadUnder({ strategy }: Settings, sizing: Sizing): Overhead {
  return strategy === "recorded" ? sizing.recorded : sizing.uncompacted;
}
