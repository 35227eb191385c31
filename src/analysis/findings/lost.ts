import { excerpt } from "../../base/wording";

/** Something that a reply rests on, which the recorded view held and this one does not. */
export interface Loss {
  /** A blind edit, or a distinctive value that is used out of sight. */
  kind: "edit" | "value";
  /** The line that is quoted, or the value. It is the transcript's text. */
  what: string;
  cycle: number;
  /** The numbers of the reply that needed it, and of the last message that had it. */
  neededIn: number;
  lostFrom: number;
}

export function describeLoss({ kind, what }: Loss): string {
  return `${kind === "edit" ? `edits “${excerpt(what, 60)}”` : `uses ${what}`}, which it can no longer see`;
}
