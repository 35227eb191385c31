/** Running totals that can be changed in the middle: a Fenwick tree. Changes near its end cost least. */
export class PrefixSums {
  private readonly tree: Int32Array;
  private length = 0;

  constructor(capacity: number) {
    this.tree = new Int32Array(capacity + 1);
  }

  push(amount: number): void {
    const { tree } = this;
    const node = ++this.length;
    for (let span = 1; span < (node & -node); span *= 2) amount += tree[node - span] ?? 0;
    tree[node] = amount;
  }

  /** `position` must have been pushed. */
  add(position: number, amount: number): void {
    const { tree, length } = this;
    for (let at = position + 1; at <= length; at += at & -at) tree[at] = (tree[at] ?? 0) + amount;
  }

  /** The total of positions 0 to `position`. */
  through(position: number): number {
    let total = 0;
    for (let at = position + 1; at > 0; at -= at & -at) total += this.tree[at] ?? 0;
    return total;
  }
}
