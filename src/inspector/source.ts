/** Where an inspector's transcript comes from: a file, or the text of an unsaved editor. */
import { describeLoggedTotal } from "../analysis/reports/costs";
import { formatPlace, InputError, type Place } from "../base/error";
import { pinpoint } from "../node/read-transcript";
import { TranscriptFile } from "../node/transcript-file";
import type { Reading, TranscriptSource, TranscriptInfo } from "./protocol";
import { readFromText } from "../readers/document";
import { FORMATS } from "../readers/formats";
import type { RunOptions } from "../readers/runs";
import { describeSkipped } from "../analysis/reports/replay-json";
import { titleOf } from "../transcript/title";
import { checkHasCycles, resultOf, type Transcript } from "../transcript/transcript";
import { gistOf } from "./gist";
import { sharedLength } from "./indexes";

const PROBLEMS_SHOWN = 20;

export class OpenSource {
  /** The transcript as it was when it could last be read. */
  transcript: Transcript | undefined;
  private toolNames: string[] = [];
  private fault: InputError | undefined;
  private readonly file: TranscriptFile;
  private text: string | undefined;

  constructor(
    private readonly source: TranscriptSource,
    onProgress: (share: number) => void,
  ) {
    this.file = new TranscriptFile(source.file, { ...this.choice, onProgress });
  }

  get identity(): string | undefined {
    return this.transcript && identityOf(this.transcript);
  }

  get reading(): Reading {
    return {
      transcript: this.transcript && infoOf(this.transcript, this.source.run, this.toolNames),
      fault: this.fault?.message,
    };
  }

  /** Says whether the transcript or its fault has changed. */
  update(text: string | undefined): boolean {
    const { file, source } = this;
    if (text === undefined ? !file.update() : text === this.text) return false;
    this.text = text;
    try {
      if (file.fault) throw file.fault;
      const transcript = file.transcript ?? readFromText(text ?? "", source.file, this.choice);
      checkHasCycles(transcript, source.file);
      this.noteTools(transcript);
      this.transcript = transcript;
      this.fault = undefined;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.fault = error;
    }
    return true;
  }

  /** If the log has only grown, this looks at the new messages alone. */
  private noteTools({ messages }: Transcript): void {
    const from = sharedLength(this.transcript?.messages ?? [], messages);
    const added = messages.slice(from).flatMap((message) => resultOf(message)?.tool ?? []);
    this.toolNames = [...new Set([...(from > 0 ? this.toolNames : []), ...added])].sort();
  }

  private get choice(): RunOptions {
    return { run: this.source.run, fallsBack: true };
  }

  pinpoint(place: Place): Place {
    return pinpoint(place, this.text);
  }
}

const identityOf = ({ runs, messages: [first] }: Transcript) =>
  `${runs?.chosen ?? 1} ${first && gistOf(first).text}`;

function infoOf(transcript: Transcript, askedRun: number, toolNames: string[]): TranscriptInfo {
  const { format, messages, cycles, problems, runs, unfinishedLine } = transcript;
  const passedOver = runs?.chosen !== askedRun && runs?.titles[askedRun - 1];
  return {
    identity: identityOf(transcript),
    title: titleOf(transcript),
    unfinishedLine,
    format,
    formatName: FORMATS.find(({ id }) => id === format)?.title,
    project: transcript.project?.split(/[/\\]/).findLast(Boolean),
    model: transcript.agents[0]?.cycles.at(-1)?.model,
    messageCount: messages.length,
    cycleCount: cycles.length,
    toolNames,
    problemCount: problems.length,
    problems: problems
      .slice(0, PROBLEMS_SHOWN)
      .map(({ place, message }) => `${formatPlace(place)}: ${message}`),
    skipped: describeSkipped(transcript),
    loggedTotal: describeLoggedTotal(transcript),
    run: runs && {
      number: runs.chosen,
      count: runs.titles.length,
      passedOver: passedOver ? `Run ${askedRun} is not shown (${passedOver}).` : undefined,
    },
  };
}
