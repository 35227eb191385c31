/** Copies of objects from before they were changed, so that the last few steps can be taken back. */
export class Trail {
  private copies: Map<object, object> | undefined;

  /** Starts to keep copies, forgetting any from before. */
  open(): void {
    this.copies = new Map();
  }

  close(): void {
    this.copies = undefined;
  }

  /** Call it before changing an object or a list. */
  keep<Kept extends object>(object: Kept): Kept {
    if (this.copies?.has(object) === false)
      this.copies.set(object, Array.isArray(object) ? object.slice() : { ...object });
    return object;
  }

  /** Puts everything back as it was when the trail was opened. */
  undo(): void {
    for (const [object, copy] of this.copies ?? []) {
      if (!Array.isArray(object)) Object.assign(object, copy);
      else
        object.length = (copy as unknown[]).reduce<number>(
          (at, item) => ((object[at] = item), at + 1),
          0,
        );
    }
    this.close();
  }
}
