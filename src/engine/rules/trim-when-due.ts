/** Old results give way to a placeholder as soon as they are due. */
import { trimUnder } from "../../policy/strategies";
import type { Rule } from "../plan";
import type { ChangeKind } from "../steps";
import type { OpenEntry } from "../units";
import { createTrimmer } from "./placeholder";

/** The results that one setting is yet to trim, oldest first. Those before `first` are done with. */
interface Queue {
  readonly afterCycles: number;
  readonly batch: number;
  readonly explain: ChangeKind["explain"];
  readonly entries: Readonly<OpenEntry>[];
  first: number;
}

export const trimWhenDue: Rule = (settings, history, sizes) => {
  const trim = trimUnder(settings, "due");
  if (!trim) return undefined;
  const { afterCycles, batch, above, tools } = trim;
  const trimmer = createTrimmer(trim, sizes);
  const general = createQueue("trim", afterCycles, batch);
  const byTool = new Map<string | undefined, Queue | false>(
    Object.entries(tools).map(([tool, own]) => [
      tool,
      own && createQueue(`trim.tools.${tool}`, own.afterCycles ?? afterCycles, own.batch ?? 1),
    ]),
  );
  const queues = [general, ...byTool.values()].filter((queue) => queue !== false);
  const isWaiting = (entry: OpenEntry) => trimmer.savingOf(entry) > 0;

  /** The position of the next result that may be trimmed. Protected ones keep their place, as they may be released. */
  function seek(queue: Queue, from: number): number {
    const { entries } = queue;
    let at = from;
    for (let entry; (entry = entries[at]) && !(isWaiting(entry) && entry.protections === 0); at++) {
      if (isWaiting(entry)) continue;
      for (let to = at; to > queue.first; to--) entries[to] = entries[to - 1] as OpenEntry;
      queue.first++;
    }
    return at;
  }

  return {
    track(entry) {
      const result = entry.blueprint.trimmable;
      if (result === undefined) return;
      const queue = (byTool.size > 0 ? byTool.get(result.tool) : undefined) ?? general;
      if (queue) queue.entries.push(entry);
    },

    plan(plan) {
      if (plan.tokens <= plan.mark(above)) return;
      for (const queue of queues) {
        // The oldest must have waited out the batch. Then all that are due go with it.
        let ageNeeded = queue.afterCycles + queue.batch - 1;
        for (let at = queue.first, entry; (entry = queue.entries[(at = seek(queue, at))]); at++) {
          if (history.clock - entry.unit.clock < ageNeeded) break;
          ageNeeded = queue.afterCycles;
          trimmer.trim(plan, entry, queue.explain);
        }
      }
    },

    next() {
      let first;
      for (const queue of queues) {
        const entry = queue.entries[seek(queue, queue.first)];
        if (entry && entry.position < (first?.position ?? Infinity)) first = entry;
      }
      return first;
    },
  };
};

function createQueue(setting: string, afterCycles: number, batch: number): Queue {
  const batches = batch === 1 ? "" : `, in batches of ${batch}`;
  const explain = (cycle: string) =>
    `Trimmed from cycle ${cycle} by ${setting}.afterCycles = ${afterCycles}${batches}.`;
  return { afterCycles, batch, explain, entries: [], first: 0 };
}
