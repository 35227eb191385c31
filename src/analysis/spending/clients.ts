/** What the coding agents let a user set, and the values that are tried. */
import { HEADROOM_TOKENS } from "../../policy/export/claude-code";

export const CLAUDE_CODE = "claude-code";
export const CODEX = "codex-rollout";

/** The sizes of prompt at which a compaction is tried. The first is Claude Code's lowest. */
export const COMPACTION_POINTS = [100_000, 120_000, 150_000, 200_000, 300_000, 500_000].map(
  (window) => window - HEADROOM_TOKENS,
);

/** Codex lets a result run this far over its limit. */
export const CODEX_LEEWAY = 1.2;

/** A lower limit always saves more, so one is tried for each: a quarter to two fifths of its default. */
export const LIMITS = {
  /** This limit is in characters. The others are in tokens. */
  "shell-limit": 8000,
  "read-limit": 10_000,
  "mcp-limit": 6000,
  "result-limit": 4000,
} as const;
