import { squeezeWindow } from "../analysis/squeeze";
import { formatPlace, InputError } from "../base/error";
import { pinpoint, readTranscript } from "../node/read-transcript";
import { counterFor } from "../node/tokenizer";
import { parsePolicy, policyError } from "../policy/parse";
import { settingsFor } from "../policy/resolve";
import type { Position, WorkerApi } from "../protocol";
import type { AgentRun } from "../session/agent-run";
import { Session } from "../session/session";
import { resultOf } from "../transcript/transcript";
import { columnOf } from "./columns";
import { detailOf, rowText } from "./detail";
import { frameOf } from "./frame";
import { stageAt } from "./stage";

const PROBLEMS_SHOWN = 20;

/** The worker's side of one inspector: a transcript, and its replays under the last good policy. */
export function createInspection(): WorkerApi {
  let opened: Session | undefined;
  let runs: readonly AgentRun[] = [];

  const session = () => {
    if (!opened) throw new Error("No transcript is open.");
    return opened;
  };
  const stage = ({ cycle, columns }: Position) =>
    stageAt(
      session(),
      runs.filter(({ name }) => columns.includes(name)),
      cycle,
    );

  return {
    open(file) {
      const transcript = readTranscript(file);
      const { format, messages, cycles, problems } = transcript;
      if (cycles.length === 0)
        throw new InputError({ file }, "it holds no messages that a model is sent");
      opened = new Session(transcript, counterFor);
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
      runs = agents.flatMap((run) => {
        const wantsRecord = run.kind === "agent" && run.replay.settings.strategy !== "recorded";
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

    squeeze(column) {
      const run = runs.find(({ name }) => name === column);
      return run && squeezeWindow(run.replay);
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
