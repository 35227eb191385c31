/** What each remedy would have done to one agent's run, step by step. */
import { billOf, type Bill } from "../../cache/bill";
import { presetSettings } from "../../policy/presets";
import type { Replay } from "../../replay/replay";
import { textOf } from "../../transcript/parts";
import { MAIN_AGENT } from "../../transcript/transcript";
import { editsOf } from "../findings/harm";
import type { Carriage } from "./carry";
import type { Charge } from "./charges";
import { CLAUDE_CODE, CODEX, CODEX_LEEWAY, COMPACTION_POINTS, LIMITS } from "./clients";
import { compactingAt } from "./compaction";
import type { Effect, Remedy } from "./ledger";
import type { Piece } from "./pieces";

interface ChargedReplay {
  readonly format: string;
  /** The agent's run as it was recorded. */
  readonly replay: Replay;
  readonly charges: readonly (Charge | undefined)[];
  readonly pieces: readonly Piece[];
  readonly carriages: readonly Carriage[];
}

type StepEffect = Omit<Effect, "cycle"> & { readonly step: number };
type WhatIf = (run: ChargedReplay) => Iterable<StepEffect>;

const HARMLESS = { harms: 0, chances: 0 };

function* compaction({ replay, charges }: ChargedReplay): Iterable<StepEffect> {
  for (const point of COMPACTION_POINTS)
    for (const effect of compactingAt(point, replay, charges))
      yield { remedy: "compaction", subject: String(point), chances: 0, ...effect };
}

function limitOn(format: string, { tool, mcpServer }: Piece): keyof typeof LIMITS | undefined {
  if (format === CODEX) return "result-limit";
  if (mcpServer) return "mcp-limit";
  return tool === "Bash" ? "shell-limit" : tool === "Read" ? "read-limit" : undefined;
}

function* limits({ format, carriages }: ChargedReplay): Iterable<StepEffect> {
  for (const { piece, step, cost } of carriages) {
    const { part, tokens, from } = piece;
    const remedy = part?.kind === "result" && limitOn(format, piece);
    if (!remedy || part.content.some(({ kind }) => kind === "image")) continue;
    const size = remedy === "shell-limit" ? textOf(part).length : tokens;
    const limit = LIMITS[remedy] * (format === CODEX ? CODEX_LEEWAY : 1);
    const cut = Math.max(1 - limit / size, 0);
    const chances = +(step === from);
    yield { remedy, subject: "", step, saving: cost * cut, harms: cut && chances, chances };
  }
}

function* savingsUnder(remedy: Remedy, subject: string, { bill }: Replay, { costs }: Bill) {
  for (const [step, cost] of costs.entries()) {
    const saving = (bill.costs[step] ?? 0) - (cost ?? 0);
    if (saving !== 0) yield { remedy, subject, step, saving, ...HARMLESS };
  }
}

function cacheLifetime({ replay }: ChargedReplay): Iterable<StepEffect> {
  const { agent, cacheSetting } = replay;
  const defaultTtl = cacheSetting.defaultTtl === "5m" ? "1h" : "5m";
  const remedy = agent.name === MAIN_AGENT ? "cache-lifetime" : "sub-agent-cache-lifetime";
  return savingsUnder(remedy, defaultTtl, replay, billOf(replay, { ...cacheSetting, defaultTtl }));
}

/** Whether a server or skill goes unused is known only once all the runs are added up. */
function* offers({ carriages }: ChargedReplay): Iterable<StepEffect> {
  for (const { piece, step, cost } of carriages) {
    const { kind, name } = piece.offers ?? {};
    if (kind && name)
      yield { remedy: `unused-${kind}`, subject: name, step, saving: cost, ...HARMLESS };
  }
}

/** Results that give a file just as an earlier one does, which is still in the prompt. */
function* rereading({ pieces, carriages }: ChargedReplay): Iterable<StepEffect> {
  const reads = new Map<string, { text: string; until: number }[]>();
  const repeats = new Set<Piece>();
  for (const piece of pieces) {
    const { part, file, from, until } = piece;
    if (!file || part?.kind !== "result" || part.isError) continue;
    const text = textOf(part);
    // A write or an edit gets a short confirmation, the same each time, which is no repeated read.
    if (text.length <= (part.call?.args.length ?? 0)) continue;
    const earlier = reads.get(file) ?? [];
    if (earlier.some((read) => read.until > from && read.text === text)) repeats.add(piece);
    else reads.set(file, [...earlier, { text, until }]);
  }
  for (const { piece, step, cost } of carriages) {
    if (!repeats.has(piece)) continue;
    const [subject = "", chances] = [piece.file, +(step === piece.from)];
    yield { remedy: "rereading", subject, step, saving: cost, harms: 0, chances };
  }
}

function* cacheAware({ replay }: ChargedReplay): Iterable<StepEffect> {
  const whatIf = replay.under(presetSettings("cache-aware"));
  yield* savingsUnder("cache-aware", "", replay, whatIf.bill);
  for (const { step, isBlind } of editsOf(whatIf, replay))
    yield { remedy: "cache-aware", subject: "", step, saving: 0, harms: +isBlind, chances: 1 };
}

const FOR_ANY: WhatIf[] = [rereading, cacheAware];
const BY_FORMAT = new Map<string, WhatIf[]>([
  [CLAUDE_CODE, [compaction, limits, cacheLifetime, offers, ...FOR_ANY]],
  [CODEX, [compaction, limits, ...FOR_ANY]],
]);

export function* effectsOn(run: ChargedReplay): Iterable<StepEffect> {
  for (const whatIf of BY_FORMAT.get(run.format) ?? FOR_ANY) yield* whatIf(run);
}
