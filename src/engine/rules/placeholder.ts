/** What takes the place of a trimmed result, and of its call's arguments. */
import { rememberWeakly } from "../../base/remember";
import { plural, shorten } from "../../base/wording";
import type { TrimSettings } from "../../policy/presets";
import type { Sizes } from "../../tokens/sizes";
import { tellingArgument } from "../../transcript/arguments";
import {
  textOf,
  textPart,
  type CallPart,
  type Part,
  type ResultPart,
  type TextPart,
} from "../../transcript/parts";
import type { OpenEntry } from "../history";
import type { Plan } from "../plan";
import { NEVER, type ChangeKind } from "../steps";
import { totalSaved } from "../view";

/** In a placeholder, it stands for a description of the result. */
const WHAT = "{what}";
/** A placeholder is carried to the end of the run, and the call before it has the rest. */
const MOST_ARGUMENT_CHARACTERS = 48;
/** Room for a description, which is not worded until its result is trimmed. */
const DESCRIPTION_TOKENS = 24;

const EMPTY_CALL: CallPart = { kind: "call", id: "", tool: "", args: "{}" };

export const emptiedBy = (cause: string): ChangeKind => ({
  name: "arguments",
  fate: "reduced",
  verb: "lost its arguments",
  loss: "its call's arguments were emptied",
  explain: (cycle) => `Arguments emptied from cycle ${cycle} by ${cause}.`,
  apply: (call) => ({ ...call, args: EMPTY_CALL.args, edited: true }),
});

const EMPTIED = emptiedBy("trim.arguments");

export interface Trimmer {
  /** About how large a placeholder is. */
  readonly roomTokens: number;
  /** About how many tokens trimming it would save. It is 0 once it is trimmed or gone. */
  savingOf(entry: OpenEntry): number;
  trim(plan: Plan, entry: OpenEntry, explain: ChangeKind["explain"]): void;
}

export function createTrimmer(
  { placeholder, arguments: emptiesArguments }: Pick<TrimSettings, "placeholder" | "arguments">,
  sizes: Sizes,
): Trimmer {
  const describes = placeholder.includes(WHAT);
  const roomTokens = sizes.text(placeholder) + (describes ? DESCRIPTION_TOKENS : 0);
  const sentTokens = ({ blueprint, changes }: OpenEntry) =>
    blueprint.trimmableTokens - totalSaved(changes);
  const plainKind = rememberWeakly((explain: ChangeKind["explain"]) =>
    kindOf(textPart(placeholder), explain),
  );

  return {
    roomTokens,

    savingOf: (entry) =>
      entry.category === "trimmed" || entry.unit.until !== NEVER
        ? 0
        : sentTokens(entry) - roomTokens,

    trim(plan, entry, explain) {
      const result = entry.blueprint.trimmable;
      if (!result) return;
      if (describes) {
        // The shaped call is described, since the transcript's may hold a bound value.
        const call = result.call && (plan.call.shape?.(result.call) ?? result.call);
        const text = filledIn(placeholder, result, call);
        plan.change(entry, result, kindOf(text, explain), sentTokens(entry) - sizes.part(text));
      } else plan.change(entry, result, plainKind(explain), sentTokens(entry) - roomTokens);
      if (emptiesArguments) emptyArguments(plan, entry, sizes);
    },
  };
}

/** The last that was worded for each result, so that it is counted once for all policies that agree on it. */
const worded = new WeakMap<ResultPart, { placeholder: string; call?: Part; text: TextPart }>();

function filledIn(placeholder: string, result: ResultPart, call: Part | undefined): TextPart {
  const last = worded.get(result);
  if (last?.placeholder === placeholder && last.call === call) return last.text;
  const argument = call?.kind === "call" ? tellingArgument(call) : "";
  const source = `${result.tool ?? "a tool"} ${shorten(argument, MOST_ARGUMENT_CHARACTERS)}`;
  const what = `${describeSize(result)} from ${source.trimEnd().toWellFormed()}`;
  const text = textPart(placeholder.replaceAll(WHAT, () => what));
  worded.set(result, { placeholder, call, text });
  return text;
}

function describeSize(result: ResultPart): string {
  const text = textOf(result).trimEnd();
  if (!text) return result.content.some(({ kind }) => kind === "image") ? "an image" : "a file";
  const lines = text.split("\n").length;
  return lines > 1 ? plural(lines, "line") : plural(text.length, "character");
}

function kindOf(text: TextPart, explain: ChangeKind["explain"]): ChangeKind {
  return {
    name: "trim",
    fate: "trimmed",
    verb: "was trimmed",
    loss: "it was trimmed",
    explain,
    apply: (result) => ({ ...result, content: [text], edited: true }),
  };
}

function emptyArguments(plan: Plan, { unit, role, blueprint }: OpenEntry, sizes: Sizes): void {
  const [entry] = unit.entries;
  const call = blueprint.trimmable?.call;
  if (
    !call ||
    !entry ||
    role !== "tool" ||
    entry.protections > 0 ||
    call.isFixed ||
    call.args === EMPTY_CALL.args
  )
    return;
  // Only shaping can have changed the call, and that comes first.
  const isShaped = entry.changes[0]?.step === unit.from;
  const saved = isShaped ? totalSaved(entry.changes.filter(({ part }) => part === call)) : 0;
  plan.change(entry, call, EMPTIED, sizes.part(call) - saved - sizes.part(EMPTY_CALL));
}
