/** Each slot is a key's two hashes and its number, padded so that none straddles a cache line. */
const SLOT = 4;
const FIRST_SLOTS = 1 << 16;
/** 32 MB. When half of this is full, it starts afresh. */
const MOST_SLOTS = 1 << 21;

/**
 * Positive numbers by a 64-bit hash of a piece of text. A `Map` would need every piece cut out as a
 * string, is several times slower, and cannot be read from a file as it is.
 */
export class HashTable {
  private used = 0;

  constructor(public slots: Int32Array = new Int32Array(FIRST_SLOTS * SLOT)) {}

  /** 0 for a piece that is not known. */
  get(high: number, low: number): number {
    return this.slots[this.find(high, low) + 2] ?? 0;
  }

  set(high: number, low: number, value: number): void {
    if (++this.used * 2 * SLOT > this.slots.length) this.grow();
    const at = this.find(high, low);
    this.slots[at] = high;
    this.slots[at + 1] = low;
    this.slots[at + 2] = value;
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
      const value = old[at + 2];
      if (value) this.set(old[at] ?? 0, old[at + 1] ?? 0, value);
    }
  }
}
