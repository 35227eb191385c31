import { describeShortfall } from "../analysis/findings/shortfall";
import { InputError } from "../base/error";
import { plural } from "../base/wording";
import { stepAt } from "../engine/view";
import { viewOf } from "../replay/replay";
import type { Dialect } from "../transcript/transcript";
import { WRITERS } from "../writers/writers";
import { open, type CommonOptions } from "./open";
import { printJson, warn } from "./terminal";

export function viewCommand(
  file: string,
  options: CommonOptions & { cycle?: number; as?: Dialect },
): void {
  const { session, agents } = open(file, options);
  const { cycles, messages } = session.transcript;
  const cycle = cycles[(options.cycle ?? cycles.length) - 1];
  if (!cycle)
    throw new InputError({ file }, `--cycle: the transcript has ${plural(cycles.length, "cycle")}`);

  const replay = agents.find(({ name }) => name === (options.agent ?? cycle.agent));
  const step = replay ? stepAt(replay.agent, cycle.number) : -1;
  const shown = replay?.agent.cycles[step];
  if (!replay || !shown) {
    throw new InputError(
      { file },
      `--cycle: ${replay?.name} makes its first call at cycle ${replay?.agent.cycles[0]?.number}`,
    );
  }
  if (options.cycle !== undefined && shown !== cycle) {
    warn(
      `note: cycle ${cycle.number} is a call by ${cycle.agent}; this is the view at cycle ${shown.number}.`,
    );
  }
  if (replay.outcomes[step]?.overBudget) warn(`note: ${describeShortfall(replay, step)}`);
  const view = viewOf(replay, step);
  printJson(WRITERS[options.as ?? view.request?.dialect ?? messages[0]?.dialect ?? "openai"](view));
}
