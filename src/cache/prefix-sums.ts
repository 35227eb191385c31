/** Running totals that can be changed in the middle: a Fenwick tree. */
export class PrefixSums {
  private readonly tree: Int32Array;

  constructor(length: number) {
    this.tree = new Int32Array(length + 1);
  }

  add(position: number, amount: number): void {
    const { tree } = this;
    for (let at = position + 1; at < tree.length; at += at & -at)
      tree[at] = (tree[at] ?? 0) + amount;
  }

  /** The total of positions 0 to `position`. */
  through(position: number): number {
    let total = 0;
    for (let at = position + 1; at > 0; at -= at & -at) total += this.tree[at] ?? 0;
    return total;
  }
}
