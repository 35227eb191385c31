/** The policy's `expect`, for one agent. */
import { formatCost, formatCount, plural } from "../../base/wording";
import { stepAt } from "../../engine/view";
import type { Replay } from "../../replay/replay";
import { fixBy, type Observation } from "./finding";
import { describeSightings, sightingsOf } from "../visibility";

export function* brokenExpectations(replay: Replay): Generator<Observation> {
  const {
    agent,
    outcomes,
    full,
    asked: { expect, protect },
    bill: { total: cost },
  } = replay;
  const { maxTokens = Infinity, maxCost, alwaysVisible = [], neverVisible = [] } = expect;
  const broken = (key: string, step: number, message: string, at: number[] = []): Observation => ({
    rule: `expect.${key}`,
    severity: "error",
    step,
    message,
    path: ["expect", key, ...at],
  });

  const over = outcomes.filter(({ tokens }) => tokens > maxTokens);
  if (over[0])
    yield broken(
      "maxTokens",
      outcomes.indexOf(over[0]),
      `${plural(over.length, "view")} above the expected ${formatCount(maxTokens)} tokens.`,
    );
  if (maxCost !== undefined && (cost === null || cost > maxCost)) {
    yield broken(
      "maxCost",
      outcomes.length - 1,
      `The simulated cost is ${formatCost(cost)}, where at most ${formatCost(maxCost)} is expected.`,
    );
  }

  for (const [at, text] of alwaysVisible.entries()) {
    // It is expected from the call at which it first arrives.
    const [arrival] = sightingsOf(text, full);
    const sightings = sightingsOf(text, replay);
    const [first] = sightings;
    const goneAt =
      arrival && (first && first.from <= arrival.from ? first.end?.cycle : arrival.from);
    if (!goneAt) continue;
    const message = `${JSON.stringify(text)} should always be visible, but is ${describeSightings(sightings)}.`;
    yield {
      ...broken("alwaysVisible", stepAt(agent, goneAt), message, [at]),
      fix: fixBy("Protect it", ["protect"], [...protect, { matching: text, latest: 1 }]),
    };
  }
  for (const [at, text] of neverVisible.entries()) {
    // The text may be a secret, so it is named by its place in the list.
    const sightings = sightingsOf(text, replay);
    if (sightings[0])
      yield broken(
        "neverVisible",
        stepAt(agent, sightings[0].from),
        `Item ${at + 1} of neverVisible is ${describeSightings(sightings)}.`,
        [at],
      );
  }
}
