/** What the coding agents let a user set, and the values that are tried. */

export const CLAUDE_CODE = "claude-code";
export const CODEX = "codex-rollout";

/** Claude Code compacts this far short of its `autoCompactWindow`, which is at least 100,000. */
export const COMPACTION_MARGIN_TOKENS = 33_000;

/** The sizes of prompt at which a compaction is tried. */
export const COMPACTION_POINTS = [100_000, 120_000, 150_000, 200_000, 300_000, 500_000].map(
  (window) => window - COMPACTION_MARGIN_TOKENS,
);

/** Codex lets a result run this far over its limit. */
export const CODEX_LEEWAY = 1.2;

/** A lower limit always saves more, so one is tried for each: a quarter to two fifths of its default. */
export const LIMITS = {
  /** In characters. The others are in tokens. */
  "shell-limit": 8000,
  "read-limit": 10_000,
  "mcp-limit": 6000,
  "result-limit": 4000,
} as const;
