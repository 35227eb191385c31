import type { Frame } from "../../src/inspector/protocol";

/** A message, and how many rows below the top of the grid it stands. */
export interface Anchor {
  message: number;
  rowsDown?: number;
}

/**
 * What must stay in place when the log grows: the selected message if it is on screen, or else the
 * first one there. Undefined while the user is watching the call. `top` and `bottom` are in rows.
 */
export function rowBeingRead(
  { rows, firstRow, nowRow }: Frame,
  selectedAt: number,
  top: number,
  bottom: number,
): Anchor | "folds" | undefined {
  const isOnScreen = (row: number) => row + 1 > top && row < bottom;
  const anchors = rows.map(({ id }, at) =>
    id?.kind === "message" && isOnScreen(firstRow + at)
      ? { message: id.index, rowsDown: firstRow + at - top }
      : undefined,
  );
  if (anchors[selectedAt] || isOnScreen(nowRow - 1)) return anchors[selectedAt];
  return anchors.find(Boolean) ?? "folds";
}
