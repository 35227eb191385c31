/** What each piece of one column's content cost, over all the calls that carried it. */
import { addTo } from "../../base/collections";
import type { Cost } from "../../base/cost";
import { billedUsage } from "../../cache/bill";
import { showsRecord, type Replay } from "../../replay/replay";
import { usageOf } from "../../transcript/transcript";
import { carry, type Carriage } from "../spending/carry";
import { chargeAt, type Charge } from "../spending/charges";
import { piecesOf } from "../spending/pieces";
import type { TopicLine } from "./lines";
import { topicsIn, type Topic } from "./topics";

export interface InputCosts {
  /** They add up to the cost of the agent's input. There are none if a call's price is unknown. */
  readonly carriages: readonly Carriage[] | undefined;
  /** Whether the costs are simulated, or follow the usage in the log. */
  readonly isSimulated: boolean;
}

/** Yields often, so that a caller may pause. */
function* costingInput(replay: Replay): Generator<void, InputCosts> {
  const { agent, cacheSetting } = replay;
  const isSimulated = !showsRecord(replay) || !agent.cycles.some(({ usage }) => usage);
  const usageAt = isSimulated
    ? billedUsage(replay, cacheSetting, replay.bill.cache)
    : (step: number) => usageOf(agent.cycles[step]);

  const charges: (Charge | undefined)[] = [];
  for (const step of agent.cycles.keys()) {
    const usage = usageAt(step);
    const charge = usage && chargeAt(replay, step, usage, Infinity);
    if (charge?.cost === null) return { carriages: undefined, isSimulated };
    charges.push(charge);
    yield;
  }
  const pieces = piecesOf(replay, undefined);
  yield;
  const oneStretch = charges.map(() => "");
  return { carriages: carry(pieces, charges, oneStretch), isSimulated };
}

export function inputCostsOf(replay: Replay): InputCosts {
  for (const steps = costingInput(replay); ;) {
    const { value } = steps.next();
    if (value) return value;
  }
}

export interface TopicCosts {
  readonly byTopic: ReadonlyMap<Topic, number> | undefined;
  readonly isSimulated: boolean;
}

export function* costingTopics(replay: Replay): Generator<void, TopicCosts> {
  const { carriages, isSimulated } = yield* costingInput(replay);
  const [byTopic, topicOf] = [new Map<Topic, number>(), topicsIn(replay)];
  for (const { piece, cost } of carriages ?? []) yield addTo(byTopic, topicOf(piece), cost);
  return { byTopic: carriages && byTopic, isSimulated };
}

/** The cost of each line, and last that of all which belongs to none. */
export function costsOfLines(lines: readonly TopicLine[], { byTopic }: TopicCosts): Cost[] {
  const places = new Map<Topic | undefined, number>(lines.map(({ topic }, at) => [topic, at]));
  const costs = new Array<Cost>(lines.length + 1).fill(byTopic ? 0 : null);
  for (const [topic, cost] of byTopic ?? []) {
    const at = places.get(topic) ?? places.get(topic.group) ?? lines.length;
    costs[at] = (costs[at] ?? 0) + cost;
  }
  return costs;
}
