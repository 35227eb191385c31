/** Files that hold several runs. One is kept, and the others are only described. */
import { InputError, within, type JsonPath, type Place } from "../base/error";
import { asArray, dig } from "../base/json";
import { excerpt, plural } from "../base/wording";
import { TranscriptBuilder } from "../transcript/builder";
import { joinText } from "../transcript/parts";
import { titleOf, TITLE_CHARACTERS } from "../transcript/title";
import type { Transcript } from "../transcript/transcript";
import type { Beside, LogFormat, ReadRun } from "./format";
import { FORMATS } from "./formats";

/** Where a list of whole runs may be. */
const LIST_PATHS: JsonPath[] = [[], ["runs"], ["data"], ["results"]];

export interface RunOptions {
  /** Which run to keep, from 1. */
  readonly run?: number;
  /** Keeps the first run that can be shown, if the one asked for cannot. */
  readonly fallsBack?: boolean;
  /** Is called with each run in turn, or with the reason why it cannot be read. */
  readonly onRun?: (run: Transcript | InputError) => void;
}

export interface UnreadRun {
  readonly format: LogFormat;
  readonly read: ReadRun;
}

export const documentFormatOf = (value: unknown) =>
  FORMATS.find(({ document }) => document?.recognises(value));

/** The runs in a value that is itself of some format. */
export function runsIn(value: unknown, place: Place, beside?: Beside): UnreadRun[] | undefined {
  const format = documentFormatOf(value);
  if (!format?.document) return undefined;
  const { document } = format;
  return "runs" in document
    ? document.runs(value, place).map((read) => ({ format, read }))
    : [{ format, read: (builder) => document.read(value, builder, place, beside) }];
}

/** The runs in a list of such values. An entry that is not a run still takes up a number. */
export function runsListedIn(value: unknown, place: Place): UnreadRun[] | undefined {
  for (const path of LIST_PATHS) {
    const found = asArray(dig(value, ...path))?.map((entry, at) =>
      runsIn(entry, within(place, ...path, at)),
    );
    const format = found?.flat().find(Boolean)?.format;
    if (format)
      return found?.flatMap((runs, at) => runs ?? noRun(format, within(place, ...path, at)));
  }
  return undefined;
}

export function noRun(format: LogFormat, place: Place): UnreadRun {
  const read = () => {
    throw new InputError(place, "no messages were recognised in this run");
  };
  return { format, read };
}

export class RunChoice {
  private readonly titles: string[] = [];
  private chosen: Transcript | InputError | undefined;
  private fallback: { transcript: Transcript; number: number } | undefined;

  constructor(
    private readonly file: string,
    private readonly options: RunOptions,
  ) {}

  offer({ format, read }: UnreadRun): void {
    let outcome;
    try {
      const builder = new TranscriptBuilder();
      read(builder);
      outcome = builder.finish(format.id);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      outcome = error;
    }
    const { run = 1, onRun, fallsBack } = this.options;
    onRun?.(outcome);
    const number = this.titles.push(describeRun(outcome));
    if (number === run) this.chosen = outcome;
    if (fallsBack && canBeShown(outcome)) this.fallback ??= { transcript: outcome, number };
  }

  finish(): Transcript {
    const { titles } = this;
    const asked = { transcript: this.chosen, number: this.options.run ?? 1 };
    const { transcript: chosen, number } = canBeShown(this.chosen)
      ? asked
      : (this.fallback ?? asked);
    if (!chosen) throw noSuchRun(this.file, number, titles.length);
    if (chosen instanceof InputError) throw chosen;
    return titles.length > 1
      ? { ...chosen, runs: { titles: [...titles], chosen: number } }
      : chosen;
  }
}

export function chooseRun(
  runs: readonly UnreadRun[],
  file: string,
  options: RunOptions,
): Transcript {
  const choice = new RunChoice(file, options);
  for (const run of runs) choice.offer(run);
  return choice.finish();
}

export function noSuchRun(file: string, number: number, count: number): InputError {
  return new InputError(
    { file },
    count === 0
      ? "it holds no model calls"
      : `there is no run ${number}: the file holds ${plural(count, "run")}`,
  );
}

function canBeShown(run: Transcript | InputError | undefined): run is Transcript {
  return run !== undefined && !(run instanceof InputError) && run.cycles.length > 0;
}

function describeRun(run: Transcript | InputError): string {
  if (run instanceof InputError) return `cannot be read: ${run.reason}`;
  return `${plural(run.cycles.length, "cycle")}: ${titleOf(run) ?? firstWordsOf(run)}`;
}

/** The start of the first message that a person typed. */
function firstWordsOf({ messages }: Transcript): string {
  const opening = messages.find(({ typed }) => typed) ?? messages[0];
  return excerpt(joinText(opening?.parts ?? []), TITLE_CHARACTERS);
}
