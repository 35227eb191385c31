/** Claude Code compacts about this far short of `autoCompactWindow`, which has bounds of its own. */
export const HEADROOM_TOKENS = 33_000;
