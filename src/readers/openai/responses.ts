/** OpenAI's Responses API, and the Agents SDK that is built on it. */
import { within, type JsonPath, type Place } from "../../base/error";
import { asArray, asObject, asString, dig, isObject, omit } from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import { textOf } from "../../transcript/parts";
import { MAIN_AGENT, resultOf } from "../../transcript/transcript";
import { readTime } from "../shared/fields";
import type { LogFormat } from "../format";
import { isOutput, ItemReader, readContent, readResponsesUsage } from "./responses-items";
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
    return asArray(items)?.some((item) => isResponsesItem(item) || (isInput && dig(item, "role")));
  });
}

export const openAiResponses: LogFormat = {
  id: "openai-responses",
  title: "OpenAI Responses",
  document: {
    recognises: (document) => findItems(document) !== undefined,

    read(document, builder, place) {
      const path = findItems(document) ?? [];
      const bodyPlace = within(place, ...path.slice(0, -1));
      const body = asObject(dig(document, ...path.slice(0, -1))) ?? {};
      builder.model = asString(body.model ?? dig(document, "response", "model"));
      if (path.at(-1) === "input") {
        const fields = omit(body, ["input", "instructions", "tools", "model"]);
        builder.request = { dialect: "responses", fields };
      }
      const instructions = body.instructions
        ? builder.add({
            role: "system",
            parts: readContent(body.instructions),
            dialect: "responses",
            place: within(bodyPlace, "instructions"),
          })
        : undefined;

      const run = new AgentsRun(builder);
      const readList = (list: JsonPath) => {
        const value = dig(document, ...list);
        const items =
          typeof value === "string" ? [{ role: "user", content: value }] : asArray(value);
        items?.forEach((item, index) => run.read(item, within(place, ...list, index)));
      };
      readList(path);
      // A request holds the instructions and tools of the agent that makes it, and of no other.
      builder.factsOf(run.agent).tools = readTools(body, "responses", bodyPlace);
      if (instructions) instructions.message.audience = builder.nextAgent ? [run.agent] : undefined;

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
      const run = new AgentsRun(builder);
      return { read: ({ value, place }) => run.read(value, place) };
    },
  },
};

/** Items name no agent, so each belongs to the one that the last hand-off named. */
class AgentsRun {
  agent = MAIN_AGENT;
  private readonly items: ItemReader;

  constructor(private readonly builder: TranscriptBuilder) {
    this.items = new ItemReader(builder);
  }

  read(item: unknown, place: Place): void {
    const time = readTime(dig(item, "created_at"));
    this.items.read(asApiItem(item), place, { author: this.agent, handedOn: true, time });
    const result = this.builder.last && resultOf(this.builder.last);
    const next = result?.tool?.startsWith("transfer_to_") && HAND_OFF.exec(textOf(result))?.[1];
    if (next) this.agent = this.builder.nextAgent = next;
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
