import { squeezeWindow } from "../analysis/squeeze";
import { sightingsOf } from "../analysis/visibility";
import type { Channel } from "../base/channel";
import { InputError } from "../base/error";
import { stringifyJson } from "../base/json";
import { stepAt } from "../engine/replay";
import { readSources } from "../node/read-tools";
import { counterFor } from "../node/tokenizer";
import { parsePolicy, policyError, presetPolicy, type PolicyFile } from "../policy/parse";
import { DEFAULT_WHAT_IF, isPresetName } from "../policy/presets";
import { settingsFor } from "../policy/resolve";
import type { Position, Review, WorkerApi, WorkerHostApi } from "../protocol";
import type { AgentRun } from "../session/agent-run";
import { comparisonOf } from "../session/comparison";
import { lossesOf, reviewing } from "../session/review";
import { Session } from "../session/session";
import { Cancelled } from "../summary/by-model";
import { WRITERS } from "../writers/writers";
import { chartOf, columnOf, withRecords } from "./columns";
import { describeFile } from "./describe";
import { detailOf, rowText } from "./detail";
import { frameOf } from "./frame";
import { advance } from "./slices";
import { OpenSource } from "./source";
import { stageAt } from "./stage";
import { Summaries } from "./summaries";
import { startTuning } from "./tuner";

const PROGRESS_MS = 100;

/** The worker's side of one inspector: a transcript, and its replays under the last good policy. */
export function createInspection(host: Pick<Channel<WorkerHostApi>, "call" | "notify">): WorkerApi {
  let summaries = new Summaries({});
  let source: OpenSource | undefined;
  /** The session that the page is shown, and a newer one that takes its place at the next preview. */
  let shown: Session | undefined;
  let latest: Session | undefined;
  let counting: Iterator<number, void> | undefined;
  let current: PolicyFile = presetPolicy(DEFAULT_WHAT_IF);
  let tuner: ReturnType<typeof startTuning> | undefined;
  let reviewSteps: ReturnType<typeof reviewing> | undefined;
  let reviewed: Review | undefined;
  let runs: readonly AgentRun[] = [];

  const session = () => {
    if (!shown) throw new Error("No transcript is open.");
    return shown;
  };
  const update = (text: string | undefined) => {
    if (!source?.update(text)) return false;
    const { transcript } = source;
    if (transcript && transcript !== latest?.transcript) {
      const options = { findSummary: summaries.find, readSources, earlier: latest };
      latest = new Session(transcript, counterFor, options);
      shown ??= latest;
    }
    return true;
  };
  const runUnder = (policyFile: PolicyFile) => {
    const next = latest ?? session();
    const { agents, strays } = next.run(policyFile);
    [shown, current] = [next, policyFile];
    reviewSteps = reviewed = undefined;
    runs = withRecords(next, agents, !isPresetName(policyFile.file));
    return {
      policy: policyFile.policy,
      shared: settingsFor(policyFile.policy),
      columns: runs.map(columnOf),
      notices: strays.map((stray) => policyError(policyFile, stray).message),
    };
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
      runs.length > 0,
    );

  return {
    open(given, stored) {
      let reported = 0;
      summaries = new Summaries(stored);
      source = new OpenSource(given, (share) => {
        if (performance.now() - reported < PROGRESS_MS) return;
        reported = performance.now();
        host.notify("reading", share);
      });
      update(given.text);
      return source.reading;
    },

    update: (text) => (update(text) ? source?.reading : undefined),

    count() {
      const { value = 0, done } = advance((counting ??= session().counting()));
      return done ? 1 : value;
    },

    runTitles: () => source?.transcript?.runs?.titles ?? [],
    describe: (files) => files.map(describeFile),

    preview: (text, file) => runUnder(parsePolicy(text, file)),

    previewLastValid() {
      try {
        return runUnder(current);
      } catch (error) {
        // A transcript that has grown may no longer suit it.
        if (error instanceof InputError) return runUnder(presetPolicy(DEFAULT_WHAT_IF));
        throw error;
      }
    },

    frame: (query) => frameOf(stage(query), query),
    charts: (columns) => runs.filter(({ name }) => columns.includes(name)).map(chartOf),
    detail: (row, position) => detailOf(row, stage(position)),

    search: (text, columns) =>
      columns.map((column) => ({ column, sightings: sightingsOf(text, runOf(column).replay) })),

    review() {
      if (!reviewed) {
        const judged = runs.filter(({ kind }) => kind !== "recorded");
        const findings = advance(
          (reviewSteps ??= reviewing(session(), judged, current.policy)),
        ).result;
        reviewed = findings && {
          findings,
          comparisons: runs.map(comparisonOf),
          losses: runs.map((run) => ({ column: run.name, losses: lossesOf(run) })),
        };
      }
      return reviewed;
    },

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
      return source?.pinpoint(message.place) ?? message.place;
    },

    textOf: (row, position, sentTo) => rowText(row, stage(position), sentTo),
  };
}
