/** Settings for a program of one's own, which calls Anthropic's API or is built on LangChain. */
import { stringifyJson } from "../../base/json";
import { CLEAR_TOOL_USES, DEFAULT_CLEAR } from "../clear";
import { clearingOf, summarises, summaryMark, markInTokens, type Target } from "./target";

const LEAST_COMPACTION_TOKENS = 50_000;

/** Parameters for the SDK's `beta.messages.create`. */
export const toAnthropic: Target = (settings, express) => {
  const edits = [];
  const betas = [];
  const clear = clearingOf(settings, express);
  if (clear) {
    const { trigger, unit, keep, atLeast, except, placeholder } = clear;
    express(
      settings.clear ? "clear" : "trim",
      unit === "approximate-tokens" && "it counts real tokens, with the prompt and tools",
      placeholder !== DEFAULT_CLEAR.placeholder && "it has its own placeholder",
    );
    betas.push("context-management-2025-06-27");
    edits.push({
      type: CLEAR_TOOL_USES,
      trigger: {
        type: unit === "uses" ? "tool_uses" : "input_tokens",
        value: Math.max(trigger, 1),
      },
      keep: { type: "tool_uses", value: keep },
      ...(atLeast > 0 && { clear_at_least: { type: "input_tokens", value: atLeast } }),
      ...(except.length > 0 && { exclude_tools: except }),
      ...(clear.arguments && { clear_tool_inputs: clear.arguments }),
    });
  }
  if (summarises(settings)) {
    const value = summaryMark(settings, express, { least: LEAST_COMPACTION_TOKENS });
    betas.push("compact-2026-01-12");
    edits.push({ type: "compact_20260112", trigger: value && { type: "input_tokens", value } });
  }
  const { ttl, breakpoints } = settings.cache;
  express("model");
  express("cache.ttl");
  if (breakpoints === "none" || ttl) express("cache.breakpoints");
  return stringifyJson(
    {
      model: settings.model,
      ...(edits.length > 0 && { betas, context_management: { edits } }),
      ...(ttl && breakpoints !== "none" && { cache_control: { type: "ephemeral", ttl } }),
    },
    2,
  );
};

/** A module for `createAgent` in the npm package. */
export const toLangChain: Target = (settings, express) => {
  const imports: string[] = [];
  const middleware: string[] = [];
  const clear = clearingOf(settings, express);
  if (clear) {
    const { trigger, unit, keep, atLeast, except, placeholder } = clear;
    express(
      settings.clear ? "clear" : "trim",
      unit === "tokens" &&
        "it takes four characters for a token, and leaves out the prompt and tools",
      unit === "uses" && "it counts messages, so each use is taken as two",
      atLeast > 0 && "it has nothing like atLeast",
      Array.isArray(clear.arguments) && "it cannot empty the arguments of only some tools",
    );
    const options = literal({
      trigger: unit === "uses" ? { messages: 2 * trigger + 2 } : { tokens: Math.max(trigger, 1) },
      keep: { messages: keep },
      excludeTools: except,
      clearToolInputs: clear.arguments === true,
      placeholder,
    });
    imports.push("ClearToolUsesEdit", "contextEditingMiddleware");
    middleware.push(`contextEditingMiddleware({ edits: [new ClearToolUsesEdit(${options})] })`);
  }
  if (summarises(settings)) {
    const { rolling, summary, reserve } = settings;
    const budgetShare = reserve < 1 ? 1 - reserve : 1;
    const size = (mark: number) => {
      const tokens = markInTokens(mark, settings);
      return tokens === undefined
        ? { fraction: Math.round(mark * budgetShare * 100) / 100 }
        : { tokens };
    };
    express(
      "summary",
      summary.when === "every-cycle" && "it summarises at a trigger, not at every cycle",
      "it does not limit the summary's length, and reads only the last 4,000 tokens of what it folds",
    );
    const keep = summary.keepLast === "fit" ? size(rolling.low) : { messages: summary.keepLast };
    const options = literal({ trigger: size(rolling.high), keep }, "model");
    imports.push("summarizationMiddleware");
    middleware.push(`summarizationMiddleware(${options})`);
  }
  const { ttl, breakpoints } = settings.cache;
  if (ttl && breakpoints !== "none") {
    express("cache.ttl", "it holds only for Anthropic's models");
    imports.push("anthropicPromptCachingMiddleware");
    middleware.push(`anthropicPromptCachingMiddleware(${literal({ ttl })})`);
  }
  return [
    ...(imports.length > 0 ? [`import { ${imports.join(", ")} } from "langchain";`, ""] : []),
    `export const middleware = ${summarises(settings) ? "(model) => " : ""}[`,
    ...middleware.map((each) => `  ${each.replaceAll("\n", "\n  ")},`),
    "];",
  ].join("\n");
};

/** Values are written as JSON, so that no name in a policy can become code. */
function literal(options: Record<string, unknown>, ...variables: string[]): string {
  const lines = Object.entries(options).map(([key, value]) => `  ${key}: ${stringifyJson(value)},`);
  return ["{", ...variables.map((name) => `  ${name},`), ...lines, "}"].join("\n");
}
