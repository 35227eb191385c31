/** What a model reads of a request body, in any of the three APIs. It shares nothing with our readers. */

/** Claude Code sends this in the system prompt, and does not log it. */
const BILLING_HEADER = /^x-anthropic-billing-header:/;

const TEXT_KEYS = ["text", "content", "output", "arguments", "parts", "name"];
const CALL_KEYS = ["functionCall", "functionResponse"];
const JSON_KEYS = ["input", "args", "response"];

function textsIn(value) {
  if (typeof value === "string") return BILLING_HEADER.test(value) ? [] : [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (!value) return [];
  return [
    ...[...TEXT_KEYS, ...CALL_KEYS].flatMap((key) => textsIn(value[key])),
    ...JSON_KEYS.filter((key) => key in value).map((key) => JSON.stringify(value[key])),
  ];
}

/** White space at the ends of lines is left out, as it differs with how blocks are joined. */
const linesIn = (value) =>
  textsIn(value)
    .flatMap((text) => text.split("\n"))
    .map((line) => line.trimEnd())
    .filter(Boolean);

export function sentText(body) {
  const items = body.messages ?? body.input ?? body.contents;
  const tools = [...(body.tools ?? []), ...items.flatMap((item) => item.tools ?? [])];
  return {
    prompt: linesIn(body.system ?? body.instructions ?? body.systemInstruction),
    tools: tools
      .filter((tool) => !tool.defer_loading)
      .map((tool) => ({ ...tool, cache_control: undefined })),
    conversation: items.flatMap((item) =>
      linesIn(item).map((line) => `${item.role ?? item.type}: ${line}`),
    ),
  };
}
