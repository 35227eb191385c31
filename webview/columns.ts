/** How columns relate, and which are shown before the user chooses. */
import { isRecorded } from "../src/policy/strategies";
import type { Column } from "../src/inspector/protocol";

/** More would be too narrow to read without the user asking for them. */
const COLUMNS_BY_DEFAULT = 3;

/** Whether its views are those that were sent, so that the log's usage is true of it. */
export const showsRecord = ({ kind, settings }: Column) =>
  kind !== "what-if" && isRecorded(settings) && settings.model === undefined;

const ofKind = (kind: Column["kind"], { agent }: Column, all: readonly Column[]) =>
  all.find((column) => column.kind === kind && column.agent === agent);

/** The column that a policy can change: this one or, for a record, the one beside it. */
export const editableFor = (column: Column, all: readonly Column[]) =>
  column.kind === "recorded" ? ofKind("agent", column, all) : column;

/** A policy's view is a what-if wherever it could be taken for the record beside it. */
export const isWhatIf = (column: Column, all: readonly Column[]) =>
  column.kind === "what-if" ||
  (column.kind === "agent" && ofKind("recorded", column, all) !== undefined);

/**
 * The first column, one agent's record beside its policy's view, and each what-if with its original.
 * Where there is no such pair, other agents take the room.
 */
export function defaultColumns(all: readonly Column[]): Column[] {
  const [first] = all;
  const { agent: chief } = (first?.kind === "recorded" ? defaultFocus(all, true) : first) ?? {};
  const pair = all.filter(({ kind, agent }) => agent === chief && kind !== "what-if");
  const agents = all.filter(({ kind }) => kind === "agent");
  const leading = pair.length > 1 ? [first, ...pair] : agents.slice(0, COLUMNS_BY_DEFAULT);
  const compared = all
    .filter(({ kind }) => kind === "what-if")
    .flatMap((column) => [column, ofKind("agent", column, all)]);
  return all.filter((column) => [...leading, ...compared].includes(column));
}

/** The busiest: of the records while no policy has been asked for, and else of the policy's columns. */
export function defaultFocus(
  shown: readonly Column[],
  isDefaultPolicy: boolean,
): Column | undefined {
  const leads = ({ kind }: Column) => Number((kind === "recorded") === isDefaultPolicy);
  return shown.toSorted((a, b) => leads(b) - leads(a) || b.callCount - a.callCount)[0];
}
