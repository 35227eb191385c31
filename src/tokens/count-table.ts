/** Each slot is a piece's two hashes and its count, padded so that none straddles a cache line. */
const SLOT = 4;
const FIRST_SLOTS = 1 << 14;
/** 32 MB. When half of this is full, it starts afresh. */
const MOST_SLOTS = 1 << 21;

/**
 * The counts of pieces of text, by a 64-bit hash of each. A `Map` would need every piece cut out
 * as a string, and is several times slower.
 */
export class CountTable {
  private slots = new Int32Array(FIRST_SLOTS * SLOT);
  private used = 0;

  /** 0 for a piece that is not known. */
  get(high: number, low: number): number {
    return this.slots[this.find(high, low) + 2] ?? 0;
  }

  set(high: number, low: number, count: number): void {
    if (++this.used * 2 * SLOT > this.slots.length) this.grow();
    const at = this.find(high, low);
    this.slots[at] = high;
    this.slots[at + 1] = low;
    this.slots[at + 2] = count;
  }

  /** Where the piece is, or the empty slot where it would go. */
  private find(high: number, low: number): number {
    const { slots } = this;
    const mask = slots.length - 1;
    let at = Math.imul(high ^ (high >>> 15), SLOT) & mask;
    while (slots[at + 2] !== 0 && (slots[at] !== high || slots[at + 1] !== low))
      at = (at + SLOT) & mask;
    return at;
  }

  private grow(): void {
    const old = this.slots;
    this.used = 1;
    if (old.length === MOST_SLOTS * SLOT) return void old.fill(0);
    this.slots = new Int32Array(old.length * 2);
    for (let at = 0; at < old.length; at += SLOT) {
      const count = old[at + 2];
      if (count) this.set(old[at] ?? 0, old[at + 1] ?? 0, count);
    }
  }
}
