/** A message is shaped once, as it enters. The cap comes last, so that no result can flush the history. */
import { sumOf } from "../../base/collections";
import { rememberWeakly } from "../../base/remember";
import { plural } from "../../base/wording";
import type { Settings } from "../../policy/presets";
import { isManaged } from "../../policy/strategies";
import { defaultCapOf, SMALLEST_CAP_TOKENS } from "../../policy/cap";
import { unwrapMcp } from "../../readers/shared/mcp-result";
import type { Sizes } from "../../tokens/sizes";
import type { Content, Part, ResultPart } from "../../transcript/parts";
import { resultOf } from "../../transcript/transcript";
import type { OpenHistory } from "../history";
import { isSuperseded } from "../own-edits";
import type { Plan, Rule } from "../plan";
import type { ChangeKind, Entry, Unit } from "../steps";

export const shape: Rule = (settings, history, sizes) => {
  if (!isManaged(settings)) return undefined;
  const { maxResultTokens } = settings;
  return {
    plan(plan) {
      const { shape } = plan.call;
      const capTokens =
        maxResultTokens === false ? Infinity : (maxResultTokens ?? defaultCapOf(plan.budgetTokens));
      let unit: Unit | undefined;
      let limitTokens = capTokens;
      for (const entry of history.unsent) {
        if (entry.unit !== unit) {
          unit = entry.unit;
          const shares =
            entry.blueprint.isGiven && unit.entries.length > 2 && maxResultTokens === undefined;
          limitTokens = shares ? sharedCap(unit, capTokens, plan, history, sizes) : capTokens;
        }
        // A program appends an MCP result whole. What a log or a whole request holds stays as it is.
        const unwraps = entry.category === "results" && entry.blueprint.isAppended;
        if (entry.unit.isAbandoned || (!shape && !unwraps && entry.tokens <= limitTokens)) continue;
        const isCounted = !isSuperseded(entry);
        for (const part of entry.message.parts) {
          let shaped = shape?.(part) ?? part;
          if (unwraps && shaped.kind === "result") shaped = unwrapMcp(shaped);
          const tokens = sizes.part(shaped);
          if (shaped !== part)
            plan.change(entry, part, shapedTo(shaped), isCounted ? sizes.part(part) - tokens : 0);
          if (shaped.kind !== "result" || shaped.isFixed || !isCounted) continue;
          if (entry.protections > 0 || tokens <= limitTokens) continue;
          const kind = cappedTo(shaped, limitTokens, originOf(settings, limitTokens < capTokens));
          plan.change(entry, part, kind, tokens - sizes.capped(shaped, limitTokens));
        }
      }
    },
  };
};

/** Where a live agent's parallel results would not fit even under the cap, the largest share what room there is. */
function sharedCap(
  { entries }: Unit,
  capTokens: number,
  plan: Plan,
  { pinnedTokens, unsent }: Readonly<OpenHistory>,
  sizes: Sizes,
): number {
  const results = entries.flatMap(({ message }) => resultOf(message) ?? []);
  const capped = results.map((result) =>
    Math.min(sizes.part(plan.call.shape?.(result) ?? result), capTokens),
  );
  const tokensOf = (some: readonly Entry[]) => sumOf(some, ({ tokens }) => tokens);
  const otherTokens =
    pinnedTokens +
    plan.extraTokens -
    tokensOf(unsent) +
    tokensOf(entries) -
    sumOf(results, sizes.part);
  if (otherTokens + sumOf(capped, (tokens) => tokens) <= plan.budgetTokens) return capTokens;

  let roomTokens = Math.max(plan.lowTokens - otherTokens, capTokens);
  for (const [at, tokens] of capped.sort((a, b) => a - b).entries()) {
    const share = Math.floor(roomTokens / (capped.length - at));
    if (tokens > share) return Math.max(share, SMALLEST_CAP_TOKENS);
    roomTokens -= tokens;
  }
  return capTokens;
}

const originOf = ({ maxResultTokens }: Settings, isShared: boolean) =>
  maxResultTokens ? "" : ` (${isShared ? "its share of the room" : "a quarter of the budget"})`;

const shapedTo = (shaped: Part): ChangeKind => ({
  name: "shape",
  fate: "shaped",
  verb: "was shaped",
  loss: "the rules for tools removed it",
  explain: (cycle) => `Shaped from cycle ${cycle} by the policy's rules for tools.`,
  apply: () => shaped,
});

const cappedTo = (result: ResultPart, limitTokens: number, origin: string): ChangeKind => ({
  name: "cap",
  fate: "capped",
  verb: "was capped",
  loss: "the cap cut it",
  explain: (cycle) =>
    `Capped to ${plural(limitTokens, "token")} from cycle ${cycle} by maxResultTokens${origin}.`,
  apply: (_, sizes) => withContent(result)(sizes.cap(result, limitTokens)),
});

/** The very same part each time, so that what is remembered of it holds in every view. */
const withContent = rememberWeakly((result: ResultPart) =>
  rememberWeakly((content: readonly Content[]): Part => ({ ...result, content, edited: true })),
);
