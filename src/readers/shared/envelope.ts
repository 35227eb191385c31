/** The object around a list of messages: a request body, or a framework's log of one. */
import { InputError, within, type JsonPath, type Place } from "../../base/error";
import { findList, asObject, asString, dig, omit, type JsonObject } from "../../base/json";
import type { TranscriptBuilder } from "../../transcript/builder";
import type { Dialect } from "../../transcript/transcript";
import { readEach } from "./fields";
import { readTools } from "./tools";
import { countsIn } from "./usage";

/** Plain requests, tau-bench and SWE-agent, and a request or response logged whole. */
const LIST_PATHS: JsonPath[] = [
  [],
  ["messages"],
  ["traj"],
  ["history"],
  ["request", "messages"],
  ["response", "messages"],
];

/** Any of these shows that the object is a log, whose other fields are no part of a request. */
export const LOG_KEYS = ["choices", "response", "info", "trajectory_format", "sessionId", "usage"];

export interface Envelope {
  /** The object that holds the list; empty for a bare list. */
  readonly body: JsonObject;
  readonly list: readonly unknown[];
  readonly path: JsonPath;
}

export function findEnvelope(document: unknown): Envelope | undefined {
  const found = findList(document, LIST_PATHS, (entry) => dig(entry, "role") !== undefined);
  return found && { ...found, body: asObject(dig(document, ...found.path.slice(0, -1))) ?? {} };
}

/** Records what the envelope says of the whole run, and returns it. */
export function readEnvelope(
  document: unknown,
  dialect: Dialect,
  builder: TranscriptBuilder,
  place: Place,
): Envelope {
  const envelope = findEnvelope(document);
  if (!envelope) throw new InputError(place, "expected a list of messages");
  const { body, path } = envelope;
  builder.model = asString(body.model ?? dig(document, "response", "model"));
  builder.window = countsIn(body)("context_window") || undefined;
  builder.tools = readTools(body, dialect, within(place, ...path.slice(0, -1)));
  if (
    path[0] !== "response" &&
    path.at(-1) === "messages" &&
    !LOG_KEYS.some((key) => key in body)
  ) {
    const content = ["messages", "system", "tools", "functions", "model", "context_window"];
    builder.request = { dialect, fields: omit(body, content) };
  }
  return envelope;
}

/** One bad message fails a whole request or a bare list, as at a provider. In a log it is skipped. */
export const readMessages: typeof readEach = (envelope = {}, builder, place, read) => {
  const { list = [], path = [] } = envelope;
  if (path.length > 0 && !builder.request) return readEach(envelope, builder, place, read);
  list.forEach((message, index) => read(message, builder, within(place, ...path, index)));
};
