/** Settings for coding agents. They can cap results and move their compaction, but never trim. */
import { stringifyJson } from "../../base/json";
import { formatCount } from "../../base/wording";
import { HEADROOM_TOKENS } from "./claude-code";
import { summaryMark, type Target } from "./target";

const CHARACTERS_PER_TOKEN = 4;
const SHELL_CHARACTERS = { least: 4000, most: 128_000 };
const COMPACTION = { least: 100_000 - HEADROOM_TOKENS, most: 1_000_000 - HEADROOM_TOKENS };

const OWN_CAP = "its own limits apply, in place of a quarter of the budget";

/** Writes settings for `.claude/settings.json`. */
export const toClaudeCode: Target = (settings, express) => {
  const { model, window, maxResultTokens: cap, cache } = settings;
  const wanted = (cap || 0) * CHARACTERS_PER_TOKEN;
  const characters = Math.min(Math.max(wanted, SHELL_CHARACTERS.least), SHELL_CHARACTERS.most);
  express(
    "maxResultTokens",
    cap
      ? "it holds for the shell, file reads and MCP tools, and each cuts in its own way"
      : OWN_CAP,
    wanted > 0 &&
      characters !== wanted &&
      `the nearest limit for the shell is ${formatCount(characters)} characters`,
  );
  const mark = summaryMark(settings, express, COMPACTION);
  const least = COMPACTION.least + HEADROOM_TOKENS;
  express(
    "window",
    !mark && (window ?? least) < least && `the smallest that it allows is ${formatCount(least)}`,
  );
  express("model");
  express("cache.ttl");
  return stringifyJson(
    {
      model,
      autoCompactWindow: mark ? mark + HEADROOM_TOKENS : window && Math.max(window, least),
      promptCacheTtl: cache.ttl,
      subagentPromptCacheTtl: cache.ttl,
      ...(cap && {
        bashOutputMaxChars: characters,
        env: {
          MAX_MCP_OUTPUT_TOKENS: String(cap),
          CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS: String(cap),
        },
      }),
    },
    2,
  );
};

/** Writes settings for `config.toml`. */
export const toCodex: Target = (settings, express) => {
  express(
    "maxResultTokens",
    settings.maxResultTokens ? "it lets a result run a fifth over the limit" : OWN_CAP,
  );
  express("window");
  express("model");
  return Object.entries({
    model: settings.model,
    model_context_window: settings.window,
    model_auto_compact_token_limit: summaryMark(settings, express),
    tool_output_token_limit: settings.maxResultTokens,
  })
    .flatMap(([key, value]) => (value ? `${key} = ${stringifyJson(value)}` : []))
    .join("\n");
};
