/** Builders for Claude Code logs. */
let count = 0;

const line = (type, fields) => ({
  type,
  uuid: `u${++count}`,
  sessionId: "s",
  isSidechain: false,
  ...fields,
});

export const text = (text) => ({ type: "text", text });
export const thinking = (thinking) => ({ type: "thinking", thinking, signature: "signed" });
export const use = (id, name = "Read", input = {}) => ({ type: "tool_use", id, name, input });
export const answer = (id, content) => ({ type: "tool_result", tool_use_id: id, content });

export const typed = (content, fields = {}) =>
  line("user", { message: { role: "user", content }, ...fields });

export const reply = (
  id,
  content,
  { usage = undefined, model = "claude-opus-4-6", ...fields } = {},
) => line("assistant", { message: { id, role: "assistant", model, content, usage }, ...fields });

export const compaction = (summary, preTokens = 168_000) => [
  line("system", {
    subtype: "compact_boundary",
    parentUuid: null,
    compactMetadata: { trigger: "auto", preTokens },
  }),
  typed(summary, { isCompactSummary: true }),
];

export const progress = (agentId, message) =>
  line("progress", { data: { type: "agent_progress", agentId, message } });

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join("");
