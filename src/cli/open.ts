import { resolve } from "node:path";
import type { Unread } from "../analysis/spending/report";
import { formatPlace, InputError } from "../base/error";
import { didYouMean } from "../base/nearest";
import { remember } from "../base/remember";
import { formatCount } from "../base/wording";
import { findLogs } from "../node/find-logs";
import { readPolicy } from "../node/read-policy";
import { readSources } from "../node/read-tools";
import { readTranscript } from "../node/read-transcript";
import { counterFor } from "../node/tokenizer";
import type { Fault } from "../policy/issues";
import { policyError, type PolicyFile } from "../policy/parse";
import type { Replay } from "../replay/replay";
import { Session } from "../replay/session";
import { checkHasCycles, type Transcript } from "../transcript/transcript";
import { warn } from "./terminal";

export interface CommonOptions {
  policy?: string;
  agent?: string;
  run?: number;
  json?: boolean;
}

export interface Run {
  readonly file: string;
  /** Its number, if the file has several. */
  readonly run: number | undefined;
  readonly session: Session;
}

export const policyOf = ({ policy = "recorded" }: Pick<CommonOptions, "policy">) =>
  readPolicy(policy);

/** Reads and replays what a command names. */
export function open(file: string, options: CommonOptions) {
  const policy = policyOf(options);
  const transcript = readTranscript(file, { run: options.run });
  const session = sessionOf(transcript, file);
  const agents = replayRun({ file, session }, policy, options.agent, { hints: true });
  if (transcript.runs && options.run === undefined) {
    const count = formatCount(transcript.runs.titles.length);
    warn(`note: ${file} holds ${count} runs, and this is the first. Choose one with --run.`);
  }
  warnOfDamage(transcript, file);
  return { session, agents, policy };
}

/**
 * Shows `visit` every run in some files and folders, and holds one file at a time. Whatever cannot
 * be read or visited is named on standard error and returned, and the rest go on.
 */
export function eachRun(
  paths: readonly string[],
  { run: chosen }: Pick<CommonOptions, "run">,
  visit: (run: Run) => void,
): Unread[] {
  const { files, unread: missing } = findLogs(paths);
  const unread: Unread[] = [];
  let visited = 0;
  /** Files whose calls were already read with another, as a trajectory's sequel is with that trajectory. */
  const included = new Set<string>();

  function giveUp(file: string, error: unknown): void {
    if (!(error instanceof InputError)) throw error;
    const message = error.place.file === file ? error.message : `${file}: ${error.message}`;
    warnOnce(message);
    unread.push({ file, message });
  }

  function take(file: string, transcript: Transcript | InputError, run?: number): void {
    try {
      if (transcript instanceof InputError) throw transcript;
      const { cycles, problems, unfinishedLine } = transcript;
      // Agents leave logs of sessions in which nothing was asked.
      if (cycles.length + problems.length === 0 && !unfinishedLine && !paths.includes(file)) return;
      for (const { reply } of cycles)
        if (reply && reply.place.file !== file) included.add(resolve(reply.place.file));
      visit({ file, run, session: sessionOf(transcript, file) });
      visited++;
    } catch (error) {
      giveUp(file, error);
    }
  }

  for (const error of missing) giveUp(error.place.file, error);
  for (const file of files) {
    if (included.has(resolve(file))) continue;
    try {
      const runs: (Transcript | InputError)[] = [];
      const all = { fallsBack: true, onRun: (run: Transcript | InputError) => runs.push(run) };
      const first = readTranscript(file, chosen === undefined ? all : { run: chosen });
      if (runs.length > 1) runs.forEach((run, at) => take(file, run, at + 1));
      else take(file, first, chosen);
      warnOfDamage(first, file);
    } catch (error) {
      giveUp(file, error);
    }
  }
  if (visited + unread.length === 0)
    throw new InputError({ file: paths.join(", ") }, "no transcripts were found there");
  return unread;
}

/**
 * A run's agents and what-ifs under a policy, or only the one named. Faults suggest no other name
 * without `hints`, since an agent's name may be text from the transcript.
 */
export function replayRun(
  { file, session }: Omit<Run, "run">,
  policy: PolicyFile,
  agent: string | undefined,
  { hints = false } = {},
): Replay[] {
  const { agents, strays } = session.replay(policy);
  const worded = (reason: string) => (hints ? reason : reason.replace(/ Did you mean [^]*/, ""));
  const errorOf = ({ path, reason }: Fault) =>
    policyError(policy, { path, reason: worded(reason) });
  // One policy may serve runs with different agents, but a what-if of nobody is a mistake.
  const orphan = strays.find(({ path }) => path.length > 2);
  if (orphan) throw errorOf(orphan);

  const chosen = agents.filter(({ name }) => agent === undefined || name === agent);
  if (agent !== undefined && chosen.length === 0) {
    const names = agents.map(({ name }) => name);
    const reason = `--agent: there is no agent ${JSON.stringify(agent)}. ${didYouMean(agent, names)}`;
    throw new InputError({ file }, worded(reason));
  }
  for (const stray of strays) warnOnce(`note: ${errorOf(stray).message}`);
  return chosen;
}

function sessionOf(transcript: Transcript, file: string): Session {
  checkHasCycles(transcript, file);
  return new Session(transcript, counterFor, { readSources });
}

/** Many runs may give the same note, and `tune` may read a log twice. */
const warnOnce = remember((message: string) => (warn(message), true));

function warnOfDamage({ problems, unfinishedLine: line }: Transcript, file: string): void {
  for (const { place, message } of problems) warnOnce(`skipped ${formatPlace(place)}: ${message}`);
  if (line) warnOnce(`note: ${formatPlace({ file, line })}: the last line is not finished`);
}
