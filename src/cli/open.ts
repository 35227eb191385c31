import { formatPlace, InputError } from "../base/error";
import { didYouMean } from "../base/nearest";
import { formatCount } from "../base/wording";
import { readPolicy } from "../node/read-policy";
import { readSources } from "../node/read-tools";
import { readTranscript } from "../node/read-transcript";
import { counterFor } from "../node/tokenizer";
import { policyError, type PolicyFile } from "../policy/parse";
import type { Replay } from "../replay/replay";
import { Session } from "../replay/session";
import { checkHasCycles, type Transcript } from "../transcript/transcript";
import { warn } from "./terminal";

export interface CommonOptions {
  policy?: string;
  agent?: string;
  run?: number;
}

export interface Opened {
  session: Session;
  agents: readonly Replay[];
  policy: PolicyFile;
}

/** Reads and replays what a command names. */
export function open(file: string, options: CommonOptions): Opened {
  const given = options.policy === undefined ? undefined : readPolicy(options.policy);
  const transcript = readTranscript(file, { run: options.run });
  const opened = replayed(transcript, file, given, options);
  if (transcript.runs && options.run === undefined) {
    const count = formatCount(transcript.runs.titles.length);
    warn(`note: ${file} holds ${count} runs, and this is the first. Choose one with --run.`);
  }
  warnOfDamage(transcript, file);
  return opened;
}

/** The same for every run in the file, unless one is named. `run` is given if it has several. */
export function* openEach(
  file: string,
  options: CommonOptions,
): Generator<Opened & { run?: number }, void, void> {
  if (options.run !== undefined) return yield { ...open(file, options), run: options.run };
  const given = options.policy === undefined ? undefined : readPolicy(options.policy);
  const runs: (Transcript | InputError)[] = [];
  const first = readTranscript(file, { onRun: (run) => runs.push(run) });
  for (const [at, run] of (first.runs ? runs : [first]).entries()) {
    if (run instanceof InputError) throw run;
    yield { ...replayed(run, file, given, options), run: first.runs && at + 1 };
  }
  warnOfDamage(first, file);
}

function warnOfDamage({ problems, unfinishedLine: line }: Transcript, file: string): void {
  for (const { place, message } of problems) warn(`skipped ${formatPlace(place)}: ${message}`);
  if (line) warn(`note: ${formatPlace({ file, line })}: the last line is not finished`);
}

function replayed(
  transcript: Transcript,
  file: string,
  given: PolicyFile | undefined,
  options: CommonOptions,
): Opened {
  checkHasCycles(transcript, file);
  const session = new Session(transcript, counterFor, { readSources });
  const policy = given ?? readPolicy("recorded");
  const { agents, strays } = session.replay(policy);
  // One policy may serve runs with different agents, but a what-if of nobody is a mistake.
  const orphan = strays.find(({ path }) => path.length > 2);
  if (orphan) throw policyError(policy, orphan);

  const chosen = agents.filter(({ name }) => options.agent === undefined || name === options.agent);
  if (options.agent !== undefined && chosen.length === 0) {
    const hint = didYouMean(
      options.agent,
      agents.map(({ name }) => name),
    );
    throw new InputError(
      { file },
      `--agent: there is no agent ${JSON.stringify(options.agent)}. ${hint}`,
    );
  }
  for (const stray of strays) warn(`note: ${policyError(policy, stray).message}`);
  return { session, agents: chosen, policy };
}
