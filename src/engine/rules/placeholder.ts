/** What takes the place of a trimmed result, and of its call's arguments. */
import { rememberByIndex, rememberLast, rememberWeakly } from "../../base/remember";
import { plural, shorten } from "../../base/wording";
import type { TrimSettings } from "../../policy/presets";
import type { Sizes } from "../../tokens/sizes";
import { tellingArgument } from "../../transcript/arguments";
import {
  textOf,
  textPart,
  type CallPart,
  type ResultPart,
  type TextPart,
} from "../../transcript/parts";
import { resultOf } from "../../transcript/transcript";
import type { Blueprint } from "../admit";
import type { Plan } from "../plan";
import { NEVER, type Call, type ChangeKind } from "../steps";
import type { OpenEntry } from "../units";
import { tokensLeft } from "../view";

/** In a placeholder, it stands for a description of the result. */
const WHAT = "{what}";
/** A placeholder is carried to the end of the run, and the call before it has the rest. */
const MOST_ARGUMENT_CHARACTERS = 48;
/** Room for a description, which is not worded until its result is trimmed. */
const DESCRIPTION_TOKENS = 24;

export const EMPTY_CALL: CallPart = { kind: "call", id: "", tool: "", args: "{}" };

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
  const sentTokens = ({ blueprint, tokens }: OpenEntry) =>
    blueprint.trimmableTokens - (blueprint.wholeTokens - tokens);
  const describedUnder = describedIn(sizes);
  const plainly = replacingBy(textPart(placeholder));
  const plainKind = rememberWeakly(
    (explain: ChangeKind["explain"]) => new Trimmed(plainly, explain),
  );

  return {
    roomTokens,

    savingOf: (entry) =>
      entry.category === "trimmed" || entry.unit.until !== NEVER
        ? 0
        : sentTokens(entry) - roomTokens,

    trim(plan, entry, explain) {
      const result = entry.blueprint.trimmable;
      if (result === undefined) return;
      if (describes) {
        const { apply, tokens } = describedUnder(placeholder, plan.call.shape)(entry.blueprint);
        plan.change(entry, result, new Trimmed(apply, explain), sentTokens(entry) - tokens);
      } else plan.change(entry, result, plainKind(explain), sentTokens(entry) - roomTokens);
      if (emptiesArguments) emptyArguments(plan, entry, sizes);
    },
  };
}

export const replacingBy = (text: TextPart): ChangeKind["apply"] => {
  const content = [text];
  return (result) => ({ ...result, content, edited: true });
};

/** Each result's placeholder is worded and counted once for all policies that agree on it. */
const describedIn = rememberWeakly((sizes: Sizes) =>
  rememberLast((placeholder: string, shape: Call["shape"]) =>
    rememberByIndex(({ trimmable }: Blueprint) => {
      const text = filledIn(trimmable as ResultPart)(placeholder, shape);
      return { apply: replacingBy(text), tokens: sizes.part(text) };
    }),
  ),
);

/** Sizes change as a log grows, and the text stays. */
const filledIn = rememberWeakly((result: ResultPart) =>
  rememberLast((placeholder: string, shape: Call["shape"]) => {
    // The shaped call is described, since the transcript's may hold a bound value.
    const call = result.call && (shape?.(result.call) ?? result.call);
    const argument = call?.kind === "call" ? tellingArgument(call) : "";
    const source = `${result.tool ?? "a tool"} ${shorten(argument, MOST_ARGUMENT_CHARACTERS)}`;
    const what = `${describeSize(result)} from ${source.trimEnd().toWellFormed()}`;
    return textPart(placeholder.replaceAll(WHAT, () => what));
  }),
);

function describeSize(result: ResultPart): string {
  const text = textOf(result).trimEnd();
  if (!text) return result.content.some(({ kind }) => kind === "image") ? "an image" : "a file";
  let lines = 1;
  for (let at = -1; (at = text.indexOf("\n", at + 1)) >= 0;) lines++;
  return lines > 1 ? plural(lines, "line") : plural(text.length, "character");
}

class Trimmed implements ChangeKind {
  readonly name = "trim";
  readonly fate = "trimmed";
  readonly verb = "was trimmed";
  readonly loss = "it was trimmed";

  constructor(
    readonly apply: ChangeKind["apply"],
    readonly explain: ChangeKind["explain"],
  ) {}
}

/** The call that a result answers, and its entry, if its arguments may be emptied. */
export function emptiableCallOf({ unit, role, message }: OpenEntry) {
  const [reply] = unit.entries;
  const call = role === "tool" ? resultOf(message)?.call : undefined;
  const mayBeEmptied = call && !call.isFixed && call.args !== EMPTY_CALL.args;
  return mayBeEmptied && reply?.protections === 0 ? { call, reply } : undefined;
}

function emptyArguments(plan: Plan, entry: OpenEntry, sizes: Sizes): void {
  const { call, reply } = emptiableCallOf(entry) ?? {};
  if (!call || !reply) return;
  // Only shaping can have changed the call, and that comes first. There may be thousands of other changes.
  const changes = reply.changes[0]?.step === reply.unit.from ? reply.changes : [];
  plan.change(reply, call, EMPTIED, tokensLeft(call, changes, sizes) - sizes.part(EMPTY_CALL));
}
