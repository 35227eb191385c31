/** Enters a recorded run's calls in a ledger, a sheet for each day. */
import { hashOf } from "../../base/hash";
import { stringifyJson } from "../../base/json";
import type { Replay } from "../../replay/replay";
import { isCall } from "../../transcript/parts";
import { usageOf, type Cycle, type Transcript } from "../../transcript/transcript";
import { carry, type Carriage } from "./carry";
import { chargesOf, type Charge } from "./charges";
import { dayOf, UNKNOWN, type ContentKind, type RunLedger } from "./ledger";
import { serverOfCall, skillOf } from "./names";
import { piecesOf } from "./pieces";
import { OpenSheet } from "./sheet";
import { effectsOn } from "./what-ifs";

/** A call's key, which is the same in every log that repeats it. Without an id or a time, only its place tells it apart. */
export function keyOf({ id, reply, usage, number, model }: Cycle): number {
  const callIds = reply?.parts.filter(isCall).map(({ id }) => id);
  const mark = id ?? (reply?.time ? [reply.time, callIds, usage] : [reply?.place ?? number]);
  return hashOf(stringifyJson([mark, model, usage?.inputTokens]));
}

/** `agents` are its replays as recorded. `isCounted` is asked once of each call that was made. */
export function book(
  { format, project, cycles, totals }: Transcript,
  agents: readonly Replay[],
  isCounted: (cycle: Cycle) => boolean,
): RunLedger {
  const hasUsage = totals.length > 0 || cycles.some(usageOf);
  const sheets = new Map<string, OpenSheet>();
  const sheetOf = (day: string) => sheets.get(day) ?? sheets.set(day, new OpenSheet(day)).get(day);

  for (const replay of agents) {
    const charges = chargesOf(replay, hasUsage);
    const days = charges.map((charge) =>
      charge && isCounted(charge.cycle) ? dayOf(charge.time) : undefined,
    );
    if (!days.some(Boolean)) continue;
    const sheetAt = days.map((day) => (day === undefined ? undefined : sheetOf(day)));
    const cycleAt = (step: number) => replay.agent.cycles[step]?.number ?? 1;

    charges.forEach((charge, step) => charge && sheetAt[step] && enterCall(sheetAt[step], charge));
    const pieces = piecesOf(replay, project);
    const carriages = carry(pieces, charges, days);
    for (const carriage of carriages) {
      const sheet = sheetAt[carriage.step];
      if (sheet) enterCarriage(sheet, carriage, cycleAt(carriage.step));
    }
    for (const effect of effectsOn({ format, replay, charges, pieces, carriages }))
      sheetAt[effect.step]?.addEffect(effect, cycleAt(effect.step));
  }
  return {
    format,
    project: project ?? UNKNOWN,
    sheets: Array.from(sheets.values(), (sheet) => sheet.close()),
  };
}

function enterCall(sheet: OpenSheet, charge: Charge): void {
  const { cycle, usage, cost, miss, inner } = charge;
  const addContent = (name: ContentKind, tokens: number, cost: number) =>
    sheet.add("content", name, tokens, cost, cycle.number);
  const isUnpriced = cost === null || inner.some(({ cost }) => cost === null);
  sheet.addCall(charge, { unpricedCalls: +isUnpriced, estimatedCalls: +charge.isEstimated });

  for (const each of [charge, ...inner]) {
    const tokens = each.usage.inputTokens + (each.usage.outputTokens ?? 0);
    sheet.addUsage(each.usage, each.cost ?? 0);
    sheet.add("model", each.model.id || UNKNOWN, tokens, each.cost ?? 0, cycle.number);
    if (each !== charge) addContent("Searches and inner calls", tokens, each.cost ?? 0);
  }
  addContent("Output", usage.outputTokens ?? 0, charge.outputCost);
  addContent("Searches and inner calls", 0, charge.searchCost);
  if (miss) {
    const extraCost = miss.tokens * (charge.freshRate - charge.readRate);
    sheet.add("cacheMiss", miss.cause, miss.tokens, extraCost, cycle.number);
  }
  for (const call of cycle.reply?.parts.filter(isCall) ?? [])
    sheet.noteUse(serverOfCall(call) ?? skillOf(call));
}

function enterCarriage(sheet: OpenSheet, { piece, tokens, cost }: Carriage, cycle: number): void {
  for (const split of ["content", "tool", "mcpServer", "file"] as const) {
    const name = piece[split];
    if (name) sheet.add(split, name, tokens, cost, cycle);
  }
}
