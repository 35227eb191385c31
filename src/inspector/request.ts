import { stringifyJson } from "../base/json";
import { stepAt } from "../engine/view";
import type { RequestBody, RequestQuery } from "./protocol";
import { viewOf, type Replay } from "../replay/replay";
import type { Dialect } from "../transcript/transcript";
import { WRITERS } from "../writers/writers";

const OPENAI_MODEL = /(?:^|\/)(?:ft:)?(?:gpt-|chatgpt-|o\d|codex)/i;

/** The names that each provider accepts. A Gemini body names no model. */
const MODELS: Record<Dialect, RegExp> = {
  openai: OPENAI_MODEL,
  responses: OPENAI_MODEL,
  anthropic: /claude/i,
  gemini: /^/,
  "ai-sdk": /./,
};

export function requestOf(replay: Replay, { cycle, dialect, model }: RequestQuery): RequestBody {
  const step = stepAt(replay.agent, cycle);
  if (step < 0) throw new Error(`${replay.name} has made no call by cycle ${cycle}.`);
  const view = viewOf(replay, step);
  // A gateway takes any maker's model, and a request that was recorded shows what it took.
  const wasSent =
    view.model &&
    view.model === replay.agent.cycles[step]?.model &&
    view.request?.dialect === dialect;
  if (!model && !wasSent && !MODELS[dialect].test(view.model ?? ""))
    return { unfitModel: view.model };
  return {
    text: `${stringifyJson(WRITERS[dialect]({ ...view, model: model ?? view.model }), 2)}\n`,
  };
}
