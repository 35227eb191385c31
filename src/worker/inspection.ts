import { squeezeWindow } from "../analysis/squeeze";
import { sightingsOf } from "../analysis/visibility";
import type { Channel } from "../base/channel";
import { formatPlace, InputError } from "../base/error";
import { stringifyJson } from "../base/json";
import { stepAt } from "../engine/replay";
import { readSources } from "../node/read-tools";
import { pinpoint, readTranscript } from "../node/read-transcript";
import { counterFor } from "../node/tokenizer";
import { parsePolicy, policyError, presetPolicy, type PolicyFile } from "../policy/parse";
import { settingsFor } from "../policy/resolve";
import type { Position, WorkerApi, WorkerHostApi } from "../protocol";
import type { AgentRun } from "../session/agent-run";
import { comparisonOf } from "../session/comparison";
import { lossesOf, review } from "../session/review";
import { Session } from "../session/session";
import { Cancelled } from "../summary/by-model";
import { resultOf } from "../transcript/transcript";
import { WRITERS } from "../writers/writers";
import { columnOf } from "./columns";
import { detailOf, rowText } from "./detail";
import { frameOf } from "./frame";
import { stageAt } from "./stage";
import { Summaries } from "./summaries";
import { startTuning } from "./tuner";

const PROBLEMS_SHOWN = 20;

/** The worker's side of one inspector: a transcript, and its replays under the last good policy. */
export function createInspection(host: Pick<Channel<WorkerHostApi>, "call" | "notify">): WorkerApi {
  let summaries = new Summaries({});
  let opened: Session | undefined;
  let current: PolicyFile = presetPolicy("bursty");
  let tuner: ReturnType<typeof startTuning> | undefined;
  let runs: readonly AgentRun[] = [];

  const session = () => {
    if (!opened) throw new Error("No transcript is open.");
    return opened;
  };
  const runOf = (column: string) => {
    const run = runs.find(({ name }) => name === column);
    if (!run) throw new Error(`There is no column ${column}.`);
    return run;
  };
  const stage = ({ cycle, columns }: Position) =>
    stageAt(
      session(),
      runs.filter(({ name }) => columns.includes(name)),
      cycle,
    );

  return {
    open(file, stored) {
      const transcript = readTranscript(file);
      const { format, messages, cycles, problems } = transcript;
      if (cycles.length === 0)
        throw new InputError({ file }, "it holds no messages that a model is sent");
      summaries = new Summaries(stored);
      opened = new Session(transcript, counterFor, { findSummary: summaries.find, readSources });
      return {
        format,
        messageCount: messages.length,
        cycleCount: cycles.length,
        toolNames: [
          ...new Set(messages.flatMap((message) => resultOf(message)?.tool ?? [])),
        ].sort(),
        problemCount: problems.length,
        problems: problems
          .slice(0, PROBLEMS_SHOWN)
          .map(({ place, message }) => `${formatPlace(place)}: ${message}`),
      };
    },

    preview(text, file) {
      const policyFile = parsePolicy(text, file);
      const { agents, strays } = session().run(policyFile);
      current = policyFile;
      runs = agents.flatMap((run) => {
        const wantsRecord = run.kind === "agent" && run.settings.strategy !== "recorded";
        const recorded = wantsRecord && session().asRecorded(run);
        return recorded ? [run, recorded] : [run];
      });
      return {
        policy: policyFile.policy,
        shared: settingsFor(policyFile.policy),
        columns: runs.map(columnOf),
        notices: strays.map((stray) => policyError(policyFile, stray).message),
      };
    },

    frame: (query) => frameOf(stage(query), query),
    detail: (row, position) => detailOf(row, stage(position)),

    search: (text, columns) =>
      columns.map((column) => ({ column, sightings: sightingsOf(text, runOf(column).replay) })),

    review: () => ({
      findings: review(
        session(),
        runs.filter(({ kind }) => kind !== "recorded"),
        current.policy,
      ),
      comparisons: runs.map(comparisonOf),
      losses: runs.map((run) => ({ column: run.name, losses: lossesOf(run) })),
    }),

    tune: (starts) => (tuner = starts || !tuner ? startTuning(session(), current) : tuner)(),
    tools: (column) => session().toolReport(runOf(column)),
    squeeze: (column) => squeezeWindow(runOf(column).replay),

    request(column, cycle, dialect) {
      const run = runOf(column);
      const step = stepAt(run.replay.agent, cycle);
      if (step < 0) throw new Error(`${column} has made no call by cycle ${cycle}.`);
      return `${stringifyJson(WRITERS[dialect](session().view(run, step)), 2)}\n`;
    },

    async writeSummaries(column, summariser) {
      const { replay } = runOf(column);
      const { cycles } = replay.agent;
      if (!replay.outcomes.some(({ summary }) => summary))
        throw new Error(`${column} has no summaries. Choose the strategy Summary first.`);
      const write = async (prompt: string) =>
        (await host.call("complete", prompt)) ?? Promise.reject(new Cancelled());
      try {
        await summaries.write(replay, { ...summariser, write }, (step) =>
          host.notify("progress", cycles[step]?.number ?? 0, step / cycles.length),
        );
      } catch (error) {
        if (!(error instanceof Cancelled)) throw error;
      }
      session().forgetRuns();
      return summaries.stored;
    },

    locate(index) {
      const message = session().transcript.messages[index];
      if (!message) throw new RangeError(`There is no message ${index + 1}.`);
      return pinpoint(message.place);
    },

    textOf(row, sentTo) {
      const lane = sentTo && stage({ cycle: sentTo.cycle, columns: [sentTo.column] }).lanes[0];
      return rowText(row, session().transcript, lane);
    },
  };
}
