/** A response that was logged as its stream of events, put together as the provider's whole response. */
import { groupBy } from "../../base/collections";
import {
  asArray,
  asObject,
  asString,
  dig,
  isObject,
  tryParseJson,
  type JsonObject,
} from "../../base/json";
import { asText } from "../shared/fields";

/** The events in a list, in server-sent events or in JSON Lines. */
export function eventsIn(stream: unknown): JsonObject[] {
  const lines = asString(stream)
    ?.split("\n")
    .map((line) => line.replace(/^data:/, "").trim());
  const events = lines?.filter((line) => line.startsWith("{")).map(tryParseJson) ?? asArray(stream);
  // Some logs keep each event's name beside its data.
  return (events ?? []).flatMap((event) => {
    const data = dig(event, "data") ?? event;
    return typeof data === "string" ? eventsIn(data) : [data].filter(isObject);
  });
}

/** The response that a stream's events add up to, or undefined if they are no provider's. */
export function responseOf(events: readonly JsonObject[]): JsonObject | undefined {
  const failure = events.find(({ type, error }) => type === "error" || error);
  if (failure) return { error: failure.error ?? failure };
  if (events.some(({ choices }) => choices)) return joinChat(events);
  if (events.some(({ candidates }) => candidates)) return joinGemini(events);
  if (events.some(({ type }) => type === "message_start")) return joinAnthropic(events);
  const response = asObject(events.findLast((event) => event.response)?.response);
  if (!response || asArray(response.output)?.length) return response;
  const done = events.filter(({ type }) => type === "response.output_item.done");
  return { ...response, output: done.map(({ item }) => item) };
}

const lastOf = (events: readonly JsonObject[], key: string) =>
  events.findLast((event) => event[key])?.[key];

const joined = (pieces: readonly unknown[], ...keys: string[]) =>
  pieces.map((piece) => asText(dig(piece, ...keys))).join("");

function byIndex(pieces: readonly unknown[]): unknown[][] {
  return [...groupBy(pieces, (piece) => dig(piece, "index")).values()];
}

function joinChat(events: readonly JsonObject[]): JsonObject {
  const [choice = []] = byIndex(events.flatMap(({ choices }) => asArray(choices) ?? []));
  const deltas = choice.map((piece) => dig(piece, "delta"));
  const calls = byIndex(deltas.flatMap((delta) => asArray(dig(delta, "tool_calls")) ?? [])).map(
    (pieces) => ({
      id: dig(pieces[0], "id"),
      type: "function",
      function: {
        name: dig(pieces[0], "function", "name"),
        arguments: joined(pieces, "function", "arguments"),
      },
    }),
  );
  const texts = ["content", "refusal", "reasoning", "reasoning_content"]
    .map((key) => [key, joined(deltas, key)] as const)
    .filter(([, text]) => text);
  const message = {
    role: "assistant",
    content: null,
    ...Object.fromEntries(texts),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
  return {
    id: lastOf(events, "id"),
    model: lastOf(events, "model"),
    usage: lastOf(events, "usage"),
    choices: [{ message }],
  };
}

function joinAnthropic(events: readonly JsonObject[]): JsonObject {
  const message = asObject(lastOf(events, "message"));
  const content = byIndex(events.filter(({ index }) => index !== undefined)).map((pieces) => {
    const block = { ...asObject(dig(pieces[0], "content_block")) };
    for (const key of ["text", "thinking", "signature", "content"]) {
      const text = joined(pieces, "delta", key);
      if (text) block[key] = asText(block[key]) + text;
    }
    const input = tryParseJson(joined(pieces, "delta", "partial_json"));
    return input ? { ...block, input } : block;
  });
  // The last counts are the whole call's, but those that have not changed may be left out or null.
  const counts = Object.entries(asObject(lastOf(events, "usage")) ?? {}).filter(
    ([, count]) => count !== null,
  );
  return {
    ...message,
    content,
    usage: { ...asObject(message?.usage), ...Object.fromEntries(counts) },
  };
}

function joinGemini(events: readonly JsonObject[]): JsonObject {
  const parts: JsonObject[] = [];
  for (const event of events) {
    const pieces = asArray(dig(event, "candidates", 0, "content", "parts")) ?? [];
    for (const part of pieces.filter(isObject)) {
      const last = parts.at(-1);
      const goesOn = last && "text" in last && "text" in part && last.thought === part.thought;
      if (goesOn) Object.assign(last, part, { text: joined([last, part], "text") });
      else parts.push({ ...part });
    }
  }
  return {
    responseId: lastOf(events, "responseId"),
    modelVersion: lastOf(events, "modelVersion"),
    usageMetadata: lastOf(events, "usageMetadata"),
    candidates: [{ content: { role: "model", parts } }],
  };
}
