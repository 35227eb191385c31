/** Writes a view as a request. What the caller gave is patched, and only the rest is composed. */
import { asArray, asObject, isSameJson, omit, type JsonObject } from "../base/json";
import { repairedForOthers } from "../engine/rules/repair";
import { pathsIn, splitRequest, toolsIn, withField } from "../readers/request";
import type { Dialect, ToolDefinition } from "../transcript/transcript";
import { withBreakpoints } from "./breakpoints";
import type { Format, Piece } from "./format";
import { wellFormed } from "./patch";
import { joinNeighbours, piecesOf } from "./pieces";
import { isCallers, type View } from "./view";

export function write(asked: View, dialect: Dialect, formatOf: (view: View) => Format): JsonObject {
  const isOwn = (asked.request?.dialect ?? asked.messages[0]?.dialect) === dialect;
  if (isOwn && asked.untouched) return asked.untouched;
  const view = asked.messages.some((message) => message.items && message.dialect !== dialect)
    ? forAnotherProvider(asked)
    : asked;
  const body = isOwn ? (view.body ?? view.request?.body) : undefined;
  const given = body && splitRequest(dialect, body);
  const format = formatOf(view);
  const fields = given?.fields ?? format.fields((isOwn && view.request?.fields) || {});

  const pieces = piecesOf(view.messages, dialect, format, given);
  const keepsTools = body !== undefined && isSameTools(view.tools, dialect, body);
  const isEdited = !keepsTools || pieces.some((piece) => piece.isEdited || piece.followsCut);
  const tools = keepsTools ? given?.tools : view.tools.length > 0 && format.tools(view.tools);
  const talk = pieces.findIndex(
    (piece) => piece.messages[0]?.role !== "system" || piece.followsCut,
  );
  const leading = talk < 0 ? pieces.length : talk;
  const isPrompt = pieces.map(
    (piece, at) => piece.at === "prompt" || format.isPrompt?.(piece, at < leading),
  );
  let prompt = pieces.filter((_, at) => isPrompt[at]);
  let list: readonly Piece[] = pieces.filter((_, at) => !isPrompt[at]);
  let definitions = (asArray(tools) ?? []).map((tool) => toolPiece(tool, view, dialect));

  // A whole request that no rule has edited is the caller's to arrange and to mark.
  if (isEdited) list = format.arrange?.(list) ?? list;
  if (isEdited && format.marks) {
    const marked = withBreakpoints(view.cache, format.marks, {
      pieces: [...definitions, ...prompt, ...list],
      preamble:
        definitions.length + prompt.length + isPrompt.slice(0, leading).filter((is) => !is).length,
      fields,
      keepsForm: body !== undefined,
    });
    definitions = marked.splice(0, definitions.length);
    prompt = marked.splice(0, prompt.length);
    list = marked;
  }

  let request = body ?? fields;
  const paths = pathsIn(dialect, request);
  const [system, entries] = [prompt.map(valueOf), joinNeighbours(list, format)];
  const sentTools = asArray(tools) ? definitions.map(valueOf) : tools || undefined;
  if (given?.model && view.model && given.model !== view.model)
    request = { ...request, model: view.model };
  if (!isSameList(system, given?.prompt ? [given.prompt] : []))
    request = withField(request, paths.prompt, system[0] && format.prompt?.(system));
  if (!given || !isSameList(entries, given.items))
    request = withField(request, paths.list, entries);
  if (!isSameList([sentTools ?? []].flat(), [given?.tools ?? []].flat()))
    request = withField(request, paths.tools, sentTools);
  // The policy has hidden every tool, and providers refuse a choice among none.
  if (body && !keepsTools && !sentTools) request = omit(request, ["tool_choice"]);
  return wellFormed(request) as JsonObject;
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

const toolPiece = (tool: unknown, view: View, dialect: Dialect): Piece => ({
  value: asObject(tool) ?? {},
  messages: [],
  index: -1,
  at: isCallers(view, dialect) ? "appended" : undefined,
  isEdited: false,
  followsCut: false,
});

const valueOf = ({ value }: Piece) => value;

const isSameList = (a: readonly unknown[], b: readonly unknown[]) =>
  a.length === b.length && a.every((each, at) => each === b[at]);
