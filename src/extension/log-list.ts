/** The rows for one place's transcripts, newest first. A file is looked into only when its row is due. */
import { stat } from "node:fs/promises";
import { basename, win32 } from "node:path";
import { excerpt, formatAge } from "../base/wording";
import type { Description } from "../inspector/protocol";
import type { LogPlace } from "../node/log-places";

/** Older transcripts are under a row of their own, and are looked into only when that is opened. */
export const PAGE_ROWS = 100;

/** A longer label would push the project and age out of a side bar. */
const LABEL_CHARACTERS = 32;

export interface LogRow {
  readonly file: string;
  readonly label: string;
  /** Said after the label, more faintly. */
  readonly detail: string;
  readonly title: string | undefined;
}

export interface Page {
  readonly rows: readonly LogRow[];
  readonly older?: () => Promise<Page>;
}

interface LogFile {
  readonly file: string;
  readonly modified: number;
}

export type Describe = (files: string[]) => Promise<readonly (Description | undefined)[]>;

export class LogList {
  private readonly known = new Map<string, { modified: number; description?: Description }>();

  constructor(
    readonly place: LogPlace,
    private readonly describe: Describe,
    private readonly now = Date.now,
  ) {}

  async newest(): Promise<Page> {
    const candidates = await Promise.all(
      (await this.place.files()).map((file) =>
        stat(file).then(
          ({ mtimeMs }) => [{ file, modified: mtimeMs }],
          () => [],
        ),
      ),
    );
    return this.page(candidates.flat().sort((a, b) => b.modified - a.modified));
  }

  /** Takes candidates until a page of them have proved to be transcripts. */
  private async page(candidates: readonly LogFile[]): Promise<Page> {
    const rows: LogRow[] = [];
    let taken = 0;
    while (taken < candidates.length && rows.length < PAGE_ROWS) {
      const batch = candidates.slice(taken, (taken += PAGE_ROWS));
      await this.lookInto(
        batch.filter(({ file, modified }) => this.known.get(file)?.modified !== modified),
      );
      rows.push(...batch.flatMap((candidate) => this.rowOf(candidate) ?? []));
    }
    const rest = candidates.slice(taken);
    return { rows, older: rest.length > 0 ? () => this.page(rest) : undefined };
  }

  private async lookInto(candidates: readonly LogFile[]): Promise<void> {
    if (candidates.length === 0) return;
    const found = await this.describe(candidates.map(({ file }) => file));
    candidates.forEach(({ file, modified }, at) =>
      this.known.set(file, { modified, description: found[at] }),
    );
  }

  private rowOf({ file, modified }: LogFile): LogRow | undefined {
    const { description } = this.known.get(file) ?? {};
    if (!description) return undefined;
    const { format, title, project } = description;
    const age = formatAge(this.now() - modified);
    const { hasOwnNames } = this.place;
    // A log may come from another system, and Windows takes either kind of slash.
    const folder = project && win32.basename(project);
    return {
      file,
      label: title && !hasOwnNames ? excerpt(title, LABEL_CHARACTERS) : basename(file),
      detail: (hasOwnNames ? [age, format] : [folder, age]).filter(Boolean).join(" · "),
      title,
    };
  }
}
