/** OpenAI's Responses API, and the Agents SDK that is built on it. */
import { within, type JsonPath } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, omit } from "../../base/json";
import type { MessageSink, TranscriptBuilder } from "../../transcript/builder";
import { textOf } from "../../transcript/parts";
import { MAIN_AGENT, resultOf, type ToolDefinition } from "../../transcript/transcript";
import { readTime } from "../shared/fields";
import type { LogFormat } from "../format";
import { isOutput, ResponsesReader, readContent, readResponsesUsage } from "./responses-items";
import { isRequest, readRequest, type ReadMessage } from "../request";
import { readTools } from "../shared/tools";

/** A bare list, a request, the list endpoint, the SDK's history, and a request beside its response. */
const LIST_PATHS: JsonPath[] = [
  [],
  ["input"],
  ["data"],
  ["history"],
  ["responses_create_params", "input"],
  ["request", "input"],
];

const OWN_TYPES = /^(?:(?:function|custom_tool)_call(?:_output)?|(?:input|output)_(?:text|image))$/;

/** What the Agents SDK answers to a hand-off. Older releases quote it as Python does. */
const HAND_OFF = /^\{["']assistant["']: ?["'](.+)["']\}$/;

/** Whether an item or one of its parts has a type that only the Responses API uses. */
function isResponsesItem(item: unknown): boolean {
  const isOwn = (value: unknown) => OWN_TYPES.test(asString(dig(value, "type")) ?? "");
  return isOwn(item) || (asArray(dig(item, "content"))?.some(isOwn) ?? false);
}

function findItems(document: unknown): JsonPath | undefined {
  return LIST_PATHS.find((path) => {
    const items = dig(document, ...path);
    const isInput = path.at(-1) === "input";
    if (typeof items === "string")
      return isInput && dig(document, ...path.slice(0, -1), "model") !== undefined;
    const isItem = (item: unknown) => dig(item, "role") ?? dig(item, "type");
    return asArray(items)?.some((item) => isResponsesItem(item) || (isInput && isItem(item)));
  });
}

export const openAiResponses: LogFormat = {
  id: "openai-responses",
  title: "OpenAI Responses",
  document: {
    recognises: (document) => findItems(document) !== undefined,

    read(document, builder, place) {
      const run = new AgentsRun(builder);
      // A request holds the instructions and tools of the agent that makes it, and of no other.
      const giveToLastAgent = (tools: readonly ToolDefinition[]) => {
        const [first] = builder.messages;
        builder.factsOf(run.agent).tools = tools;
        if (builder.nextAgent && first?.role === "system" && !first.raw)
          first.audience = [run.agent];
      };
      if (isRequest("responses", document)) {
        readRequest("responses", document, builder, place, (sink) => run.into(sink));
        const { tools } = builder;
        builder.tools = [];
        return giveToLastAgent(tools);
      }

      const path = findItems(document) ?? [];
      const bodyPlace = within(place, ...path.slice(0, -1));
      const body = asObject(dig(document, ...path.slice(0, -1))) ?? {};
      builder.model = asString(body.model ?? dig(document, "response", "model"));
      if (path.at(-1) === "input") {
        const fields = omit(body, ["input", "instructions", "tools", "model"]);
        builder.request = { dialect: "responses", fields };
      }
      if (body.instructions)
        builder.add({
          role: "system",
          parts: readContent(body.instructions),
          dialect: "responses",
          place: within(bodyPlace, "instructions"),
        });

      const read = run.into(builder);
      const readList = (list: JsonPath) => {
        const value = dig(document, ...list);
        const items =
          typeof value === "string" ? [{ role: "user", content: value }] : asArray(value);
        items?.forEach((item, index) => read(item, within(place, ...list, index)));
      };
      readList(path);
      giveToLastAgent(readTools(body, "responses", bodyPlace));

      const callsBefore = builder.cycles.length;
      readList(["response", "output"]);
      // Usage is for the whole response, so it is one call's only if the response holds no results.
      const isOneCall = !asArray(dig(document, "response", "output"))?.some(isOutput);
      const call = builder.cycles[callsBefore];
      if (call && isOneCall) call.usage = readResponsesUsage(dig(document, "response", "usage"));
    },
  },
  lines: {
    recognises: isResponsesItem,
    start(builder) {
      const read = new AgentsRun(builder).into(builder);
      return { read: ({ value, place }) => read(value, place) };
    },
  },
};

/** Items name no agent, so each belongs to the one that the last hand-off named. */
class AgentsRun {
  agent = MAIN_AGENT;

  constructor(private readonly builder: TranscriptBuilder) {}

  into(sink: MessageSink): ReadMessage {
    const items = new ResponsesReader(sink);
    return (item, place) => {
      const time = readTime(dig(item, "created_at"));
      items.read(asApiItem(item), place, { author: this.agent, handedOn: true, time });
      const result = sink.last && resultOf(sink.last);
      const next = result?.tool?.startsWith("transfer_to_") && HAND_OFF.exec(textOf(result))?.[1];
      if (next) this.agent = this.builder.nextAgent = next;
    };
  }
}

/** The JavaScript SDK has its own spelling of calls and results. */
function asApiItem(item: unknown): unknown {
  if (!isObject(item) || item.callId === undefined) return item;
  const { callId: call_id, type, output } = item;
  return type === "function_call_result"
    ? { type: "function_call_output", call_id, output: dig(output, "text") ?? output }
    : { ...omit(item, ["callId", "providerData"]), call_id };
}
