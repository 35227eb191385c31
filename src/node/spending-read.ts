/** Reads one log into a ledger. */
import { book, keyOf } from "../analysis/spending/book";
import type { Ledger, RunLedger } from "../analysis/spending/ledger";
import { formatPlace, InputError, type Place } from "../base/error";
import { formatCount } from "../base/wording";
import { presetPolicy } from "../policy/parse";
import { Session } from "../replay/session";
import { guessTokens } from "../tokens/guess";
import type { Cycle, Transcript } from "../transcript/transcript";
import { readTranscript } from "./read-transcript";
import { abridge } from "./spending-abridge";
import { counterFor } from "./tokenizer";

export interface LedgerReading {
  readonly ledger: Ledger;
  /** Every file that it was read from. */
  readonly sources: readonly string[];
}

const RECORDED = presetPolicy("recorded");

/** `countedElsewhere` are the keys of calls to leave out. */
export function readLedger(file: string, countedElsewhere: readonly number[] = []): LedgerReading {
  const elsewhere = new Set(countedElsewhere);
  const [runs, calls, faults]: [RunLedger[], number[], string[]] = [[], [], []];
  const sources = new Set([file]);
  const noteFault = (place: Place, reason: string) =>
    faults.push(describeFault(file, place, reason));

  function isCounted(cycle: Cycle): boolean {
    const key = keyOf(cycle);
    if (elsewhere.has(key)) return false;
    calls.push(key);
    return true;
  }

  function enter(transcript: Transcript, number: number | undefined): void {
    for (const { place } of transcript.messages) sources.add(place.file);
    const hasUsage = transcript.cycles.some(({ usage }) => usage);
    const session = new Session(transcript, hasUsage ? () => guessTokens : counterFor);
    const { agents } = session.replay(RECORDED);
    runs.push({ ...book(transcript, agents, isCounted), number });
  }

  try {
    const several: (Transcript | InputError)[] = [];
    const first = readTranscript(file, {
      abridge,
      fallsBack: true,
      onRun: (run) => several.push(run),
    });
    for (const { place, message } of first.problems) noteFault(place, message);
    const { unfinishedLine: line } = first;
    if (line) noteFault({ file, line }, "the last line is not finished");
    for (const [at, run] of (first.runs ? several : [first]).entries()) {
      if (run instanceof InputError) noteFault(run.place, run.reason);
      else enter(run, first.runs && at + 1);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    noteFault(error.place, error.reason);
  }

  const more = faults.length > 1 ? ` (and ${formatCount(faults.length - 1)} more)` : "";
  const fault =
    faults[0] && `${faults[0]}${more}${calls.length > 0 ? "; the rest is counted" : ""}`;
  return { ledger: { file, runs, calls, fault }, sources: [...sources] };
}

/** A report prints the log's name before its fault, so the fault names only a file other than the log. */
function describeFault(file: string, place: Place, reason: string): string {
  if (place.file !== file) return `${formatPlace(place)}: ${reason}`;
  const position = formatPlace({ ...place, file: "" })
    .replace(/^:(?=\d)/, "line ")
    .replace(/^: /, "");
  return position ? `${position}: ${reason}` : reason;
}
