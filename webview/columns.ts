/** How columns relate, and which are shown before the user chooses. */
import type { Column } from "../src/inspector/protocol";

/** More would be too narrow to read without the user asking for them. */
const COLUMNS_BY_DEFAULT = 3;

const ofKind = (kind: Column["kind"], { agent }: Column, all: readonly Column[]) =>
  all.find((column) => column.kind === kind && column.agent === agent);

/** The column that a policy can change: this one or, for a record, the one beside it. */
export const editableFor = (column: Column, all: readonly Column[]) =>
  column.kind === "recorded" ? ofKind("agent", column, all) : column;

/** A policy's view is a what-if wherever it could be taken for the record beside it. */
export const isWhatIf = (column: Column, all: readonly Column[]) =>
  column.kind === "what-if" ||
  (column.kind === "agent" && ofKind("recorded", column, all) !== undefined);

/** The record of a policy's column, or the policy's column of a record. */
export const partnerOf = (column: Column, all: readonly Column[]) =>
  ofKind(column.kind === "recorded" ? "agent" : "recorded", column, all);

/**
 * The first column, one agent's record beside its policy's view, and each what-if with its original.
 * Where there is no such pair, other agents take the room. A sub-agent shows only when it is `chosen`.
 */
export function defaultColumns(all: readonly Column[], chosen?: string): Column[] {
  const [first] = all;
  const { agent, isSubAgent } =
    all.find(({ agent }) => agent === chosen) ??
    (first?.kind === "recorded" ? defaultFocus(all, true) : first) ??
    {};
  const own = all.filter((column) => column.agent === agent && column.kind !== "what-if");
  const peers = all.filter(({ kind, isSubAgent }) => kind === "agent" && !isSubAgent);
  const beside = own.length === 1 ? peers.slice(0, COLUMNS_BY_DEFAULT) : isSubAgent ? [] : [first];
  const compared = all
    .filter(({ kind }) => kind === "what-if")
    .flatMap((column) => [column, ofKind("agent", column, all)]);
  return all.filter((column) => [...own, ...beside, ...compared].includes(column));
}

/** The busiest that is no sub-agent: of the records while no policy has been asked for, and else of the policy's columns. */
export function defaultFocus(
  shown: readonly Column[],
  isDefaultPolicy: boolean,
): Column | undefined {
  const rank = ({ kind, isSubAgent }: Column) =>
    Number((kind === "recorded") === isDefaultPolicy) - (isSubAgent ? 2 : 0);
  return shown.toSorted((a, b) => rank(b) - rank(a) || b.callCount - a.callCount)[0];
}
