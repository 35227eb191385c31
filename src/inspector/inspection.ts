import { loosely } from "../analysis/finder";
import { squeezeWindow } from "../analysis/tuning/squeeze";
import { toolReport } from "../analysis/reports/tool-report";
import { occurrencesOf, sightingsOf } from "../analysis/visibility";
import type { Channel } from "../base/channel";
import type { InputError } from "../base/error";
import { rememberLast } from "../base/remember";
import { PRICES_URL, storePrices } from "../node/prices";
import { readSources } from "../node/read-tools";
import { counterFor } from "../node/tokenizer";
import { policyError, presetPolicy, type PolicyFile } from "../policy/parse";
import { DEFAULT_POLICY, isPresetName } from "../policy/presets";
import { settingsFor } from "../policy/resolve";
import type { PolicyFault, Position, Review, WorkerApi, WorkerHostApi } from "./protocol";
import type { Replay } from "../replay/replay";
import { comparisonOf } from "../analysis/reports/comparison";
import { harmOf } from "../analysis/findings/harm";
import { reviewing } from "../analysis/findings/review";
import { Session } from "../replay/session";
import { Cancelled } from "../summary/by-model";
import { keepingBooks } from "./books";
import { columnOf, withRecords } from "./columns";
import { answerContents } from "./contents";
import { describeFile } from "./describe";
import { despiteFaults } from "./despite-faults";
import { detailOf, documentOf, rowText } from "./detail";
import { frameOf } from "./frame";
import { requestOf } from "./request";
import { advance, finish } from "./slices";
import { OpenSource } from "./source";
import { stageAt } from "./stage";
import { Summaries } from "./summaries";
import { threadsOf } from "./threads";
import { Tuner } from "./tuner";

const PROGRESS_MS = 100;

const faultOf = ({ place, reason }: InputError, severity: PolicyFault["severity"]) => ({
  place,
  reason,
  severity,
});

/** The worker's side of one inspector: a transcript, and its replays under the last good policy. */
export function createInspection(host: Pick<Channel<WorkerHostApi>, "call" | "notify">): WorkerApi {
  let summaries = new Summaries({});
  let source: OpenSource | undefined;
  /** The session that the page is shown, and a newer one that takes its place at the next preview. */
  let shown: Session | undefined;
  let latest: Session | undefined;
  let counting: Iterator<number, void> | undefined;
  let current: PolicyFile = presetPolicy(DEFAULT_POLICY);
  let tuner: Tuner | undefined;
  let reviewSteps: ReturnType<typeof reviewing> | undefined;
  let reviewed: Review | undefined;
  let replays: readonly Replay[] = [];
  /** A finder remembers what it found, which each step would otherwise look for again. */
  const finderFor = rememberLast(loosely);

  const session = () => {
    if (!shown) throw new Error("No transcript is open.");
    return shown;
  };
  const update = (text: string | undefined) => {
    const identity = source?.identity;
    if (!source?.update(text)) return false;
    if (source.identity !== identity) tuner = undefined;
    const { transcript } = source;
    if (transcript && transcript !== latest?.transcript) {
      const options = { findSummary: summaries.find, readSources, earlier: latest };
      latest = new Session(transcript, counterFor, options);
      shown ??= latest;
    }
    return true;
  };
  const replayUnder = (policyFile: PolicyFile) => {
    const next = latest ?? session();
    // Held on to, the old replays would be moved by every collection during the new.
    replays = [];
    reviewSteps = reviewed = undefined;
    const { agents, strays } = next.replay(policyFile);
    [shown, current] = [next, policyFile];
    replays = withRecords(agents, !isPresetName(policyFile.file));
    const { lineages } = threadsOf(next.transcript);
    return {
      policy: policyFile.policy,
      shared: settingsFor(policyFile.policy),
      columns: replays.map((replay) => ({
        ...columnOf(replay),
        isSubAgent: lineages.has(replay.agent.name),
      })),
      tuned: tuner?.resultUnder(policyFile.policy),
      faults: strays.map((stray) => faultOf(policyError(policyFile, stray), "warning")),
    };
  };
  const preview: WorkerApi["preview"] = (text, file, query) => {
    const lastValid = current.file === file ? current.policy : {};
    const { result, faults } = despiteFaults({ text, file }, lastValid, replayUnder);
    return {
      ...result,
      faults: [...faults.map((fault) => faultOf(fault, "error")), ...result.faults],
      onScreen: query && { query, frame: frame(query) },
    };
  };
  const replayOf = (column: string) => {
    const replay = replays.find(({ name }) => name === column);
    if (!replay) throw new Error(`There is no column ${column}.`);
    return replay;
  };
  const stage = ({ cycle, columns }: Position) =>
    stageAt(
      session(),
      replays.filter(({ name }) => columns.includes(name)),
      cycle,
      replays.length > 0,
    );
  const frame: WorkerApi["frame"] = (query) =>
    frameOf(stage(query), query, query.search ? finderFor(query.search) : undefined);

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
    pricesUrl: () => PRICES_URL,
    storePrices,
    describe: (files) => files.map(describeFile),

    preview,
    previewLastValid: () => preview(current.text, current.file),

    frame,
    books(charted) {
      const asked = replays;
      return finish(keepingBooks(asked, charted), () => replays === asked);
    },
    detail: (row, position) => detailOf(row, stage(position)),

    search: (text, columns) => ({
      text,
      ...occurrencesOf(finderFor(text), session().transcript),
      columns: replays
        .filter(({ name }) => columns.includes(name))
        .map((replay) => ({
          column: replay.name,
          sightings: sightingsOf(finderFor(text), replay),
        })),
    }),

    review() {
      if (!reviewed) {
        const judged = replays.filter(({ kind }) => kind !== "recorded");
        const findings = advance((reviewSteps ??= reviewing(judged, current.policy))).result;
        reviewed = findings && {
          policy: current.policy,
          findings,
          comparisons: replays.map(comparisonOf),
          losses: replays.map((replay) => ({ column: replay.name, losses: harmOf(replay).losses })),
        };
      }
      return reviewed;
    },

    tune: (starts) => (tuner = starts || !tuner ? new Tuner(session(), current) : tuner).advance(),
    ...answerContents(replayOf, () => replays),
    tools: (column) => toolReport(replayOf(column)),
    squeeze: (column) => squeezeWindow(replayOf(column)),
    request: (query) => requestOf(replayOf(query.column), query),

    async writeSummaries(column, summariser) {
      const replay = replayOf(column);
      if (!replay.outcomes.some(({ summary }) => summary))
        throw new Error(`${column} has no summaries. Choose the strategy Summary first.`);
      try {
        await summaries.write(replay, summariser, host);
      } catch (error) {
        if (!(error instanceof Cancelled)) throw error;
      } finally {
        // The log may have grown while the model wrote.
        for (const each of [shown, latest]) each?.forgetReplays();
      }
    },

    locate(index) {
      const message = session().transcript.messages[index];
      if (!message) throw new RangeError(`There is no message ${index + 1}.`);
      return source?.pinpoint(message.place) ?? message.place;
    },

    documentOf: (row, position) => documentOf(row, stage(position)),
    textOf: (row, position, sentTo) => rowText(row, stage(position), sentTo),
  };
}
