/** Writes a view as a request. What the caller gave is patched, and only the rest is composed. */
import { isShallowEqual } from "../base/equal";
import { asArray, asObject, isSameJson, omit, type JsonObject } from "../base/json";
import { repairedForOthers } from "../engine/rules/repair";
import { pathsIn, splitRequest, toolsIn, withField } from "../readers/request";
import type { Dialect, ToolDefinition } from "../transcript/transcript";
import { aiSdkFormat } from "./ai-sdk";
import { anthropicFormat } from "./anthropic";
import { withBreakpoints } from "./breakpoints";
import { isChanged, type RequestFormat, type RequestItem, type Sections } from "./format";
import { geminiFormat, inCallOrder } from "./gemini";
import { joinNeighbours, requestItemsOf } from "./items";
import { openAiFormat } from "./openai";
import { wellFormed } from "./patch";
import { responsesFormat } from "./responses";
import { isCallers, type View } from "./view";

export const WRITERS: Record<Dialect, (view: View) => JsonObject> = {
  openai: (view) => write(view, "openai", openAiFormat),
  responses: (view) => write(view, "responses", responsesFormat),
  anthropic: (view) => write(view, "anthropic", anthropicFormat),
  gemini: (view) => write(inCallOrder(view), "gemini", geminiFormat),
  "ai-sdk": (view) => write(view, "ai-sdk", aiSdkFormat),
};

function write(asked: View, dialect: Dialect, formatOf: (view: View) => RequestFormat): JsonObject {
  const isOwn = (asked.request?.dialect ?? asked.messages[0]?.dialect) === dialect;
  if (isOwn && asked.untouched) return asked.untouched;
  const isForeign = asked.messages.some((message) => message.items && message.dialect !== dialect);
  const view = isForeign ? forAnotherProvider(asked) : asked;
  const format = formatOf(view);
  const body = isOwn ? (view.body ?? view.request?.body) : undefined;
  const given = body && splitRequest(dialect, body);
  const fields = given?.fields ?? format.fields((isOwn && view.request?.fields) || {});

  const keepsTools = body !== undefined && isSameTools(view.tools, dialect, body);
  const tools = keepsTools ? given?.tools : view.tools.length > 0 && format.tools(view.tools);
  const toolsAt = isCallers(view, dialect) ? "appended" : undefined;
  const items = requestItemsOf(view.messages, dialect, format, given);
  let sections = sectionsOf(
    asArray(tools)?.map((tool) => toolItem(tool, toolsAt)) ?? [],
    items,
    format,
  );
  // A whole request that no rule has edited is the caller's to arrange and to mark.
  if (!keepsTools || items.some(isChanged)) {
    sections = { ...sections, list: format.arrange?.(sections.list) ?? sections.list };
    if (format.marks)
      sections = withBreakpoints(sections, format.marks, {
        cache: view.cache,
        fields,
        keepsForm: !!body,
      });
  }

  // Only what differs is set, so that a request with no edit is the very same object.
  let request = body ?? fields;
  const paths = pathsIn(dialect, request);
  const [prompt, list] = [sections.prompt.map(valueOf), joinNeighbours(sections.list, format)];
  const sentTools = asArray(tools) ? sections.tools.map(valueOf) : tools || undefined;
  if (given?.model && view.model && given.model !== view.model)
    request = { ...request, model: view.model };
  if (!isSame(prompt, given?.prompt))
    request = withField(request, paths.prompt, prompt[0] && format.prompt?.(prompt));
  if (!given || !isSame(list, given.items)) request = withField(request, paths.list, list);
  if (!isSame(sentTools, given?.tools)) request = withField(request, paths.tools, sentTools);
  // The policy has hidden every tool, and providers refuse a choice among none.
  if (body && !keepsTools && !sentTools) request = omit(request, ["tool_choice"]);
  return wellFormed(request) as JsonObject;
}

function sectionsOf(
  tools: readonly RequestItem[],
  items: readonly RequestItem[],
  format: RequestFormat,
): Sections {
  const [prompt, list]: [RequestItem[], RequestItem[]] = [[], []];
  let [leads, leading] = [true, 0];
  for (const item of items) {
    leads &&= item.messages[0]?.role === "system" && !item.followsCut;
    const isPrompt = item.at === "prompt" || format.isPrompt?.(item, leads);
    (isPrompt ? prompt : list).push(item);
    if (leads && !isPrompt) leading++;
  }
  return { tools, prompt, list, leading };
}

/** The caller's own provider took these messages as they are. Another has rules that they may break. */
function forAnotherProvider(view: View): View {
  const messages = repairedForOthers(view.messages);
  const [last = -1] = view.cache?.after ?? [];
  const after = view.cache?.after.map((at) =>
    at === last ? messages.length - 1 : messages.findIndex((each) => each === view.messages[at]),
  );
  return { ...view, messages, cache: view.cache && { ...view.cache, after: after ?? [] } };
}

function isSameTools(tools: readonly ToolDefinition[], dialect: Dialect, body: JsonObject) {
  const offered = toolsIn(dialect, body, { file: "request" });
  return (
    tools.length === offered.length &&
    tools.every(({ raw }, at) => raw === offered[at]?.raw || isSameJson(raw, offered[at]?.raw))
  );
}

const toolItem = (tool: unknown, at: RequestItem["at"]): RequestItem => ({
  value: asObject(tool) ?? {},
  messages: [],
  index: -1,
  at,
  isEdited: false,
  followsCut: false,
});

const valueOf = ({ value }: RequestItem) => value;

/** Whether they hold the very same items. A format may take one alone, or none, for a list. */
function isSame(a: unknown, b: unknown): boolean {
  const [these, those] = [[a ?? []].flat(), [b ?? []].flat()];
  return these.length === those.length && isShallowEqual(these, those);
}
