/** What each strategy does. Other code asks these questions, and never compares a strategy's name. */
import type { Settings, TrimSettings } from "./presets";
import type { Strategy } from "./schema";

interface HasStrategy {
  readonly strategy: Strategy;
}

/** How units leave a view under each. */
const DEPARTURES = {
  recent: "rolled-off",
  "first-and-recent": "rolled-off",
  summary: "summarised",
  recorded: "compacted",
  full: undefined,
} as const satisfies Record<Strategy, unknown>;

export const departureUnder = ({ strategy }: HasStrategy) => DEPARTURES[strategy];

/** Whether it shows the run as it happened, with the run's own edits. */
export const isRecorded = ({ strategy }: HasStrategy) => strategy === "recorded";

/** Whether it shapes, trims and removes at all. */
export const isManaged = ({ strategy }: HasStrategy) =>
  strategy !== "full" && strategy !== "recorded";

export const keepsFirstTyped = ({ strategy }: HasStrategy) => strategy === "first-and-recent";

/** Whether the run's own compactions and rewrites are in force. */
export const followsRun = (settings: Settings) =>
  isRecorded(settings) || (isManaged(settings) && settings.keepCompactions);

/** The settings for trimming, if it is on and is timed in this way. */
export function trimUnder(settings: Settings, when: TrimSettings["when"]): TrimSettings | false {
  const { trim } = settings;
  return isManaged(settings) && trim && trim.when === when && trim;
}
