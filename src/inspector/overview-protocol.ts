/** What the Overview's page and the extension say to each other. */
import type { Overview, RunPart, Selector } from "../analysis/spending/overview";
import type { Filter } from "../analysis/spending/report";

/** Whose logs are read: those in the workspace, or those that the user's coding agents keep. */
export type Scope = "workspace" | "own";

export interface OverviewStatus {
  readonly scope: Scope;
  readonly status: "reading" | "done" | "cancelled" | "failed";
  /** How many logs have been read, of how many. */
  readonly done: number;
  readonly count: number;
  readonly fault?: string;
}

export interface OverviewHostApi {
  ready(): void;
  read(scope: Scope): void;
  cancel(): void;
  overview(filter: Filter): Overview;
  runs(filter: Filter, source: Selector): RunPart[];
  /** A title may be a person's own words, so it is in no ledger, and is looked up when it is shown. */
  title(file: string): string | undefined;
  open(part: RunPart): void;
  copy(text: string): void;
  export(filter: Filter): void;
}

export interface OverviewPageApi {
  /** More has been read, so any figure may have changed. */
  show(reading: OverviewStatus): void;
}
