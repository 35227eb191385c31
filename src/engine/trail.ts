/** Copies of objects from before they were changed, so that the last few steps can be taken back. */
export class Trail {
  /** For each object that has been kept, what puts it back. */
  private undoers: Map<object, () => void> | undefined;

  /** Starts to keep copies, forgetting any from before. */
  open(): void {
    this.undoers = new Map();
  }

  close(): void {
    this.undoers = undefined;
  }

  /** Call it before changing an object or a list. */
  keep<Kept extends object>(object: Kept): Kept {
    if (this.undoers?.has(object) === false) this.undoers.set(object, undoerOf(object));
    return object;
  }

  /** For a list that only grows, which need not be copied. */
  keepLength(list: unknown[]): void {
    const { length } = list;
    this.undoers?.set(list, () => (list.length = length));
  }

  /** Puts everything back as it was when the trail was opened. */
  undo(): void {
    for (const undo of this.undoers?.values() ?? []) undo();
    this.close();
  }
}

function undoerOf(object: object): () => void {
  const copy = Array.isArray(object) ? object.slice() : { ...object };
  return () => {
    if (Array.isArray(object)) object.length = 0;
    Object.assign(object, copy);
  };
}
