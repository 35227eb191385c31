/** So many are remembered as given. */
const MOST_NOTICES = 1000;

/** What the user is told. A fault may recur at every call, and is told of once. */
export class Notices {
  private readonly given = new Set<string>();

  constructor(
    private readonly onNotice = (notice: string) => console.warn(`context-inspector: ${notice}`),
  ) {}

  tell(notice: string): void {
    const { given } = this;
    if (given.has(notice)) return;
    if (given.size === MOST_NOTICES) given.clear();
    given.add(notice);
    this.onNotice(notice);
  }
}
