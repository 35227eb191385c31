/** Entries, units and changes as the engine writes them. */
import type { Part } from "../transcript/parts";
import type { Role } from "../transcript/transcript";
import type { Blueprint } from "./admit";
import {
  CATEGORIES,
  NEVER,
  type Category,
  type Change,
  type ChangeKind,
  type Departure,
  type Entry,
  type Reason,
  type Unit,
} from "./steps";

const NONE: readonly never[] = [];

/** How many tokens of one category are in the view. An entry holds its band, so that is looked up by name only once. */
interface Band {
  readonly category: Category;
  tokens: number;
}

export const emptyBands = () =>
  Object.fromEntries(CATEGORIES.map((category) => [category, { category, tokens: 0 }])) as Record<
    Category,
    Band
  >;

/** What no policy changes is read from the blueprint, so that a replay has less to allocate. */
export class OpenEntry implements Entry {
  readonly index: number;
  readonly wholeTokens: number;
  position = -1;
  tokens: number;
  changes: readonly Change[] = NONE;
  protectedBy: string | undefined = undefined;
  protectedUntil = 0;
  /** How many reasons it has to be protected now. */
  protections = 0;

  constructor(
    readonly blueprint: Blueprint,
    readonly unit: OpenUnit,
    public band: Band,
  ) {
    this.index = blueprint.index;
    this.tokens = this.wholeTokens = blueprint.wholeTokens;
  }

  get category() {
    return this.band.category;
  }
  get message() {
    return this.blueprint.message;
  }
  get source() {
    return this.blueprint.source;
  }
  get repair() {
    return this.blueprint.repair;
  }
  get role() {
    return this.blueprint.role;
  }
  get blockCount() {
    return this.blueprint.blockCount;
  }
}

export class OpenUnit implements Unit {
  entries: readonly OpenEntry[] = NONE;
  tokens = 0;
  until = NEVER;
  removal: Reason<Departure> | undefined = undefined;
  isAbandoned = false;
  pinnedUntil = NEVER;
  /** It cannot leave without the unit after it, nor that without it. */
  isTiedToNext = false;
  /** It is pinned until it has been sent. */
  isAwaited = true;
  /** How many reasons it has to stay. */
  pins = 0;
  /** For a typed message, how many other units of its turn are still in the view. */
  followers = 0;
  /** Its neighbours in the conversation, while it is in the view. */
  before: OpenUnit | undefined = undefined;
  after: OpenUnit | undefined = undefined;

  constructor(
    readonly role: Role,
    readonly order: number,
    readonly from: number,
    /** The clock when it arrived. */
    readonly clock: number,
    /** The unit before it on its branch, whether or not that is in the view. */
    readonly parent: OpenUnit | undefined,
    /** The typed message whose turn it is in. */
    readonly question: OpenUnit | undefined,
  ) {}
}

export class PartChange implements Change {
  constructor(
    readonly entry: Entry,
    readonly part: Part,
    readonly kind: ChangeKind,
    readonly step: number,
    readonly savedTokens: number,
    readonly isPass = false,
  ) {}
}
