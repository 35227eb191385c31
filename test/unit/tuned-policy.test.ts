import { expect, test } from "vitest";
import { withEdits } from "../../src/policy/edits";
import { editsTo, pointsOf } from "../../src/analysis/tuning/candidates";
import { toolLoop, user } from "../support/chat";
import { inspect } from "../support/inspection";

const own = { placeholder: "gone", tools: { look: { afterCycles: 7, batch: 2 }, plan: false } };
const policy = { model: "gpt-4o", trim: own };

function tune() {
  const tools = ["look", "shot", "plan"];
  const { worker } = inspect(
    [user("go"), ...toolLoop(24, 400, (cycle) => tools[cycle % 3])],
    policy,
  );
  for (let { tried } = worker.tune(true); tried < 200;) ({ tried } = worker.tune(false));
  const tunedUnder = (policy) => worker.preview(JSON.stringify(policy), "p.json").tuned;
  return { tunedUnder, tuning: tunedUnder(policy).tuning };
}

test("a tuned policy keeps the user's own rules, and any point can follow any other", () => {
  const { tuning, tunedUnder } = tune();
  const points = [...pointsOf(tuning).entries()].reverse();
  expect(points.length).toBeGreaterThan(1);
  let current = policy;
  for (const [at, point] of points) {
    current = withEdits(current, editsTo(point, tuning, current));
    expect(current.trim).toMatchObject(own);
    expect(tunedUnder(current).previewed).toBe(at);
  }
  expect(current).toEqual(policy);
});

test("the figures of a search are withdrawn while an agent's settings are none of its own", () => {
  const { tunedUnder } = tune();
  expect(tunedUnder({ ...policy, model: "gpt-4o-mini" })).toBe("outdated");
  expect(tunedUnder({ ...policy, protect: [{ role: "user" }] })).toBe("outdated");
  expect(tunedUnder({ ...policy, agents: { other: { replays: "main" } } }).previewed).toBe(0);
});
