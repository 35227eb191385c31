/** Old results give way to a placeholder. */
import { isManaged } from "../../policy/strategies";
import { textPart, type CallPart } from "../../transcript/parts";
import type { OpenEntry } from "../history";
import type { Plan, Rule } from "../plan";
import { NEVER, type ChangeKind } from "../steps";
import { totalSaved } from "../view";

/** The results that one setting is yet to trim, oldest first. Those before `first` are done with. */
interface Queue {
  readonly afterCycles: number;
  readonly batch: number;
  readonly kind: ChangeKind;
  readonly entries: Readonly<OpenEntry>[];
  first: number;
}

const EMPTY_CALL: CallPart = { kind: "call", id: "", tool: "", args: "{}" };

const EMPTIED: ChangeKind = {
  name: "arguments",
  fate: "reduced",
  verb: "lost its arguments",
  loss: "its call's arguments were emptied",
  explain: (cycle) => `Arguments emptied from cycle ${cycle} by trim.arguments.`,
  apply: (call) => ({ ...call, args: EMPTY_CALL.args, edited: true }),
};

export const trim: Rule = (settings, history, sizes) => {
  if (!isManaged(settings) || !settings.trim) return undefined;
  const {
    afterCycles,
    batch,
    above,
    placeholder,
    arguments: emptiesArguments,
    tools,
  } = settings.trim;
  const placeholderTokens = sizes.text(placeholder);
  const general = createQueue("trim", { afterCycles, batch }, placeholder);
  const byTool = new Map<string | undefined, Queue | false>(
    Object.entries(tools).map(([tool, own]) => [
      tool,
      own && createQueue(`trim.tools.${tool}`, { afterCycles, batch: 1, ...own }, placeholder),
    ]),
  );
  const queues = [general, ...byTool.values()].filter((queue) => queue !== false);

  const savingOf = ({ blueprint, changes }: OpenEntry) =>
    blueprint.trimmableTokens - totalSaved(changes) - placeholderTokens;
  const isWaiting = (entry: OpenEntry) =>
    entry.category !== "trimmed" && entry.unit.until === NEVER && savingOf(entry) > 0;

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

  function emptyArguments(plan: Plan, { unit, role, blueprint }: OpenEntry): void {
    const [entry] = unit.entries;
    const call = blueprint.trimmable?.call;
    if (
      !call ||
      !entry ||
      role !== "tool" ||
      entry.protections > 0 ||
      call.args === EMPTY_CALL.args
    )
      return;
    // Only shaping can have changed the call, and that comes first.
    const isShaped = entry.changes[0]?.step === unit.from;
    const saved = isShaped ? totalSaved(entry.changes.filter(({ part }) => part === call)) : 0;
    plan.change(entry, call, EMPTIED, sizes.part(call) - saved - sizes.part(EMPTY_CALL));
  }

  return {
    track(entry) {
      const result = entry.blueprint.trimmable;
      const queue = result && ((byTool.size > 0 ? byTool.get(result.tool) : undefined) ?? general);
      if (queue) queue.entries.push(entry);
    },

    plan(plan) {
      if (plan.tokens <= plan.mark(above)) return;
      for (const queue of queues) {
        // The oldest must have waited out the batch. Then all that are due go with it.
        let ageNeeded = queue.afterCycles + queue.batch - 1;
        for (let at = queue.first, entry; (entry = queue.entries[(at = seek(queue, at))]); at++) {
          const result = entry.blueprint.trimmable;
          if (!result || history.step - entry.unit.from < ageNeeded) break;
          ageNeeded = queue.afterCycles;
          plan.change(entry, result, queue.kind, savingOf(entry));
          if (emptiesArguments) emptyArguments(plan, entry);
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

function createQueue(
  setting: string,
  timing: Pick<Queue, "afterCycles" | "batch">,
  placeholder: string,
): Queue {
  const batches = timing.batch === 1 ? "" : `, in batches of ${timing.batch}`;
  const content = [textPart(placeholder)];
  const kind: ChangeKind = {
    name: "trim",
    fate: "trimmed",
    verb: "was trimmed",
    loss: "it was trimmed",
    explain: (cycle) =>
      `Trimmed from cycle ${cycle} by ${setting}.afterCycles = ${timing.afterCycles}${batches}.`,
    apply: (result) => ({ ...result, content, edited: true }),
  };
  return { afterCycles: timing.afterCycles, batch: timing.batch, kind, entries: [], first: 0 };
}
