/** What the Contents tab asks, and is told. */
import type { Offer } from "../analysis/contents/offers";
import type { Cost } from "../base/cost";
import type { Category } from "../engine/steps";
import type { Accuracy } from "../tokens/sizes";
import type { RowId } from "./screen";

export interface ContentsQueries {
  /** Answers at once. It has costs only if they are at hand, and never offers. */
  contents(query: ContentsQuery): Contents;
  /** Adds costs and offers, for the column `editable`. Returns undefined if another question or policy came first. */
  appraisedContents(query: ContentsQuery, editable: string): Promise<Contents | undefined>;
}

export interface ContentsQuery {
  column: string;
  cycle: number;
  /** The key of the line whose items are wanted. */
  opened?: string;
}

export interface Contents {
  column: string;
  /** The cycle of the agent's latest call. It is absent before the first. */
  cycle?: number;
  tokens: number;
  accuracy: Accuracy;
  /** The largest first. */
  lines: ContentLine[];
  /** The cost of all the agent's input, and the part of that which no line has. */
  costs?: { total: Cost; rest: Cost; isSimulated: boolean };
}

export interface ContentLine {
  key: string;
  category: Category;
  name: string;
  /** Its command or query, or the name of its file. */
  subject?: string;
  folder?: string;
  /** Such as "3 results, 1 trimmed". */
  note: string;
  tokens: number;
  /** Over the whole run. */
  cost?: Cost;
  isProtected: boolean;
  /** The row of its largest item. */
  row: RowId;
  itemCount: number;
  /** The largest of them, if it is opened. */
  items?: ContentItem[];
  /** Its size in the editable column. */
  whatIfTokens?: number;
  offer?: Offer;
}

/** One message's share of a line, or one definition. */
export interface ContentItem {
  row: RowId;
  text: string;
  tokens: number;
}
