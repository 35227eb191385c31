/** Claude Code sessions whose usage follows their content, as a provider's would. */
import { answer, compaction, reply, text, typed, use } from "./claude-code";

export const NOON = Date.UTC(2026, 0, 5, 12);
export const PROMPT_TOKENS = 20_000;
const CACHE_SECONDS = 300;

/** About this many tokens. */
export const words = (tokens, word = "order") => ` ${word}`.repeat(tokens);

/**
 * Each step is one call: `{ tool, input, result, tokens, pause, compacts, usage }`. `tokens` is the
 * size of its result, and `pause` the seconds before the result arrives. A last reply follows them.
 */
export function session(id, steps, options = {}) {
  const { start = NOON, project = "/work/shop", model = "claude-opus-4-6", opening = [] } = options;
  let [time, size, cached] = [start, PROMPT_TOKENS + (options.openingTokens ?? 0), 0];
  const facts = () => ({ timestamp: new Date(time).toISOString(), cwd: project, sessionId: id });
  const called = (at, content, more?) => {
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: size - cached,
      output_tokens: 100,
      ...more,
    };
    cached = size;
    return reply(`msg_${id}_${at}`, content, {
      usage,
      model,
      requestId: `req_${id}_${at}`,
      ...facts(),
    });
  };

  const records = [...opening, typed(options.task ?? "Mend the orders.", facts())];
  for (const [at, step] of steps.entries()) {
    const { tool = "Bash", input = { command: `step ${at}` }, tokens = 1000, pause = 5 } = step;
    const content = step.result ?? words(tokens);
    records.push(called(at, [use(`${id}_${at}`, tool, input)], step.usage));
    time += pause * 1000;
    size += tokens + 70;
    if (pause > CACHE_SECONDS) cached = 0;
    // Claude Code keeps a second copy of each result.
    records.push(typed([answer(`${id}_${at}`, content)], { ...facts(), toolUseResult: content }));
    if (!step.compacts) continue;
    records.push(
      ...compaction(words(2000, "summary"), size).map((each) => ({ ...each, ...facts() })),
    );
    [size, cached] = [PROMPT_TOKENS + 2000, Math.min(cached, PROMPT_TOKENS)];
  }
  return [...records, called("last", [text("Done.")])];
}

export const times = (count, step) =>
  Array.from({ length: count }, (_, at) => (typeof step === "function" ? step(at) : step));

export const reading = (file_path, tokens = 1000, word?) => ({
  tool: "Read",
  input: { file_path },
  tokens,
  result: words(tokens, word),
});
