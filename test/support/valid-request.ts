/** What makes a provider refuse a request. Each function lists the faults that it finds. */
import { modelMessageSchema } from "ai";

const NAME = /^[\w-]{1,64}$/;
const isBlank = (text) => typeof text !== "string" || !/\S/.test(text);
const blocksOf = (content) =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

function* openai({ messages, tools = [] }) {
  const talk = messages.filter(({ role }) => role !== "system" && role !== "developer");
  if (talk[0]?.role !== "user") yield "does not start with the user";
  if (talk.at(-1)?.role === "assistant") yield "ends on the assistant";
  for (const tool of tools) if (!NAME.test(tool.function?.name ?? "")) yield "bad tool name";
  let awaited = [];
  for (const message of messages) {
    const blocks = blocksOf(message.content);
    if (message.name !== undefined && !NAME.test(message.name ?? "")) yield "bad name";
    if (message.role === "tool") {
      if (!awaited.includes(message.tool_call_id))
        yield `result ${message.tool_call_id} has no call`;
      if (message.content == null || blocks.some(({ type }) => type !== "text"))
        yield "a result is not text";
      awaited = awaited.filter((id) => id !== message.tool_call_id);
      continue;
    }
    if (awaited.length > 0) yield `call ${awaited[0]} has no result`;
    awaited = (message.tool_calls ?? []).map(({ id }) => id);
    if (new Set(awaited).size < awaited.length) yield "one message repeats an id";
    if (awaited.some((id) => !id || id.length > 40)) yield "bad call id";
    for (const call of message.tool_calls ?? []) {
      if (!NAME.test(call.function.name) || typeof call.function.arguments !== "string")
        yield "bad call";
    }
    if (awaited.length === 0 && blocks.every(({ type, text }) => type === "text" && isBlank(text)))
      yield "empty message";
  }
  if (awaited.length > 0) yield `call ${awaited[0]} has no result`;
}

function* anthropic({ system, messages, tools = [], max_tokens }) {
  if (!(max_tokens > 0)) yield "no max_tokens";
  if (messages[0]?.role !== "user") yield "does not start with the user";
  if (messages.at(-1)?.role !== "user") yield "does not end on the user";
  for (const tool of tools)
    if (!NAME.test(tool.name) || tool.input_schema?.type !== "object") yield "bad tool";
  const all = [...blocksOf(system), ...messages.flatMap(({ content }) => blocksOf(content))];
  const nested = all.flatMap(({ content }) => (Array.isArray(content) ? content : []));
  if ([...all, ...nested].some(({ type, text }) => type === "text" && isBlank(text)))
    yield "empty text";
  if (all.some(({ type, signature }) => type === "thinking" && !signature))
    yield "unsigned thinking";
  if ([...tools, ...all, ...nested].filter((block) => block.cache_control).length > 4)
    yield "over four breakpoints";
  const calls = all.filter(({ type }) => type === "tool_use");
  if (new Set(calls.map(({ id }) => id)).size < calls.length) yield "an id repeats";
  for (const { id, name, input } of calls) {
    if (!/^[\w-]+$/.test(id) || !NAME.test(name) || input?.constructor !== Object) yield "bad call";
  }
  for (const [at, { role, content }] of messages.entries()) {
    const blocks = blocksOf(content);
    if (blocks.length === 0) yield "empty message";
    if (role === messages[at - 1]?.role || !["user", "assistant"].includes(role))
      yield "roles do not alternate";
    const awaited = blocksOf(messages[at - 1]?.content)
      .filter(({ type }) => type === "tool_use")
      .map(({ id }) => id);
    const leading = blocks.slice(0, awaited.length).map((block) => block.tool_use_id);
    if (String(leading.sort()) !== String(awaited.sort()))
      yield "results do not follow their calls";
    if (blocks.slice(awaited.length).some(({ type }) => type === "tool_result"))
      yield "a result has no call";
  }
}

function* responses({ input, tools = [] }) {
  const talk = input.filter(({ role }) => role !== "system" && role !== "developer");
  if (talk[0]?.role !== "user") yield "does not start with the user";
  if (talk.at(-1)?.role !== "user" && !/_output$|^compaction$/.test(talk.at(-1)?.type))
    yield "ends on the model";
  for (const tool of tools)
    if (tool.type === "function" && !NAME.test(tool.name)) yield "bad tool name";
  const awaited = new Set();
  for (const [at, item] of input.entries()) {
    if (item.type?.endsWith("_call_output")) {
      if (!awaited.delete(item.call_id)) yield `output ${item.call_id} has no call`;
    } else if (item.call_id !== undefined) {
      if (awaited.has(item.call_id)) yield "an id repeats";
      if (item.type === "function_call" && item.id && !item.id.startsWith("fc"))
        yield "bad item id";
      awaited.add(item.call_id);
    } else if (item.type === "reasoning") {
      const next = input[at + 1];
      if (!next || next.role === "user" || next.type?.endsWith("_output"))
        yield "reasoning with nothing after it";
    } else if (item.role === "user" && awaited.size > 0) yield "a call has no output";
  }
  if (awaited.size > 0) yield "a call has no output";
}

function* gemini({ contents, systemInstruction, tools = [] }) {
  if (contents[0]?.role !== "user" || contents[0].parts.some((part) => part.functionResponse))
    yield "does not start with the user";
  if (contents.at(-1)?.role !== "user") yield "ends on the model";
  for (const tool of tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations)) {
    if (
      !/^[A-Za-z_][\w.:-]{0,127}$/.test(tool.name) ||
      (tool.parameters && tool.parametersJsonSchema)
    )
      yield "bad tool";
  }
  if (systemInstruction?.parts.some(({ text }) => isBlank(text))) yield "empty text";
  for (const [at, { role, parts }] of contents.entries()) {
    if (role === contents[at - 1]?.role || parts.length === 0) yield "roles do not alternate";
    if (parts.some((part) => "text" in part && isBlank(part.text) && !part.thoughtSignature))
      yield "empty text";
    const calls = (contents[at - 1]?.parts ?? []).flatMap(({ functionCall }) => functionCall ?? []);
    const answers = parts.flatMap(({ functionResponse }) => functionResponse ?? []);
    const names = (list) => String(list.map(({ id, name }) => `${id} ${name}`));
    if (names(calls) !== names(answers)) yield "responses do not match their calls";
    if (parts.slice(0, answers.length).some((part) => !part.functionResponse))
      yield "responses do not come first";
    if (
      [...calls.map(({ args }) => args), ...answers.map(({ response }) => response)].some(
        (value) => value?.constructor !== Object,
      )
    )
      yield "not an object";
  }
}

/** The SDK's own schema, and what it checks before it calls a provider. */
function* aiSdk({ messages }, seen = checkedByAiSdk) {
  const talk = messages.filter(({ role }) => role !== "system");
  if (talk[0]?.role !== "user") yield "does not start with the user";
  if (talk.at(-1)?.role === "assistant") yield "ends on the assistant";
  const awaited = new Set();
  for (const message of messages) {
    const json = JSON.stringify(message);
    if (!seen.has(json) && !modelMessageSchema.safeParse(message).success)
      yield `refused by the schema: ${json.slice(0, 200)}`;
    seen.add(json);
    if (message.role !== "tool" && awaited.size > 0) yield "a call has no result";
    for (const { type, toolCallId } of blocksOf(message.content)) {
      if (type === "tool-call") awaited.add(toolCallId);
      if (type === "tool-result" && !awaited.delete(toolCallId)) yield "a result has no call";
    }
  }
  if (awaited.size > 0) yield "a call has no result";
}

const checkedByAiSdk = new Set();

const CHECKS = { openai, responses, gemini, "ai-sdk": aiSdk, anthropic };

export const faultsIn = (format, request) => [...CHECKS[format](request)];
