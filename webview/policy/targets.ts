/** Where in a policy an action on one column has to write, so that it changes that column. */
import type { JsonPath } from "../../src/base/error";
import { asArray, dig, omit } from "../../src/base/json";
import { merge } from "../../src/base/merge";
import type { PolicyChange } from "../../src/policy/changes";
import { DEFAULT_TRIM, PRESETS } from "../../src/policy/presets";
import { lineageOf, sectionFor } from "../../src/policy/resolve";
import type { AgentPolicy } from "../../src/policy/schema";
import type { Column, Preview } from "../../src/inspector/protocol";

type Scene = Pick<Preview, "policy" | "columns">;

/** The column's own section, unless what all agents share reaches no other column. */
export function sectionPathOf({ name }: Column, { policy, columns }: Scene): JsonPath {
  const isAlone = columns.filter(({ kind }) => kind !== "recorded").length === 1;
  return isAlone && !sectionFor(policy, name) ? [] : ["agents", name];
}

/** `changes` have paths within a column's settings. */
export function forColumn(
  column: Column,
  scene: Scene,
  changes: readonly PolicyChange[],
): PolicyChange[] {
  return changes.map((change) => ({
    was: asArray(dig(column.settings, ...change.path)),
    ...change,
    path: [...sectionPathOf(column, scene), ...change.path],
  }));
}

/** Where a setting is written that the column inherits, and so cannot drop for itself alone. */
export function inheritedFrom(
  column: Column,
  scene: Scene,
  path: JsonPath,
): { path: JsonPath; owner: string } | undefined {
  if (sectionPathOf(column, scene).length === 0) return undefined;
  const sources = lineageOf(scene.policy, column.name)
    .slice(0, -1)
    .map((owner) => ({ path: ["agents", owner, ...path], owner }));
  return [{ path, owner: "all agents" }, ...sources].findLast(
    (source) => dig(scene.policy, ...source.path) !== undefined,
  );
}

/** A what-if with the column's settings. The copy of a what-if does not depend on it. */
export function duplication(
  { name, agent, kind }: Column,
  { policy, columns }: Scene,
): { name: string; change: PolicyChange } {
  const stem = `${name.replace(/, what if(?: \d+)?$/, "")}, what if`;
  const isTaken = (copy: string) =>
    columns.some(({ name }) => name === copy) || sectionFor(policy, copy);
  let copy = stem;
  for (let count = 2; isTaken(copy); count++) copy = `${stem} ${count}`;
  const sections: Record<Column["kind"], AgentPolicy | undefined> = {
    agent: { replays: name },
    recorded: { replays: agent, extends: "recorded" },
    "what-if": sectionFor(policy, name),
  };
  return { name: copy, change: { path: ["agents", copy], value: sections[kind] } };
}

/** Removes a what-if. Those that replay it take over its settings. */
export function removal({ name }: Column, { policy }: Scene): PolicyChange[] {
  const removed = sectionFor(policy, name) ?? {};
  const heirs = Object.entries(policy.agents ?? {}).filter(([, { replays }]) => replays === name);
  return [
    ...heirs.map(([heir, own]) => {
      // A preset replaces what came before it, and trimming starts afresh where it was off.
      const base = own.extends ? omit(removed, Object.keys(PRESETS[own.extends])) : { ...removed };
      const wasOff = (removed.trim ?? (removed.extends && PRESETS[removed.extends].trim)) === false;
      if (own.trim && !own.extends && wasOff) base.trim = DEFAULT_TRIM;
      return { path: ["agents", heir], value: merge(base, omit(own, ["replays"]), ["bind"]) };
    }),
    { path: ["agents", name] },
  ];
}
