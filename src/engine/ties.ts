/** A caller's own items stay in their order, so one may answer a unit that it cannot join. The two then leave together. */
import { asString, dig } from "../base/json";
import type { Part } from "../transcript/parts";
import { resultOf, type Utterance } from "../transcript/transcript";
import type { OpenHistory } from "./history";
import type { OpenUnit } from "./units";

/** The id of a call, of a tool that the provider runs, or of a request for approval. */
function idOf(part: Part): unknown {
  if (part.kind === "call") return part.id;
  return (
    part.kind === "opaque" && (part.label === "tool-call" ? part.raw?.toolCallId : part.raw?.id)
  );
}

/** The id of what it answers, or of the program that made it. */
function referenceOf(part: Part): string | undefined {
  if (part.kind === "result") return part.callId;
  const { raw } = part;
  return asString(
    part.kind === "call"
      ? (dig(raw, "caller", "tool_id") ?? dig(raw, "caller", "caller_id"))
      : (raw?.tool_use_id ?? raw?.approval_request_id ?? raw?.toolCallId),
  );
}

/** Ties the message that is about to be added to the units that it refers to. Returns whether any is in the view. */
export function tieToEarlier(history: OpenHistory, message: Utterance): boolean {
  const wanted = new Set<unknown>(message.parts.flatMap((part) => referenceOf(part) ?? []));
  const takeFrom = ({ parts }: Utterance) => parts.filter((part) => wanted.delete(idOf(part)));
  takeFrom(message);

  // The AI SDK's answer to a request for approval is a tool's message with no result in it.
  let first = message.role === "tool" && !resultOf(message) ? history.last : undefined;
  for (let unit = history.last; unit && wanted.size > 0; unit = unit.before)
    if (unit.entries.flatMap((entry) => takeFrom(entry.message)).length > 0) first = unit;
  for (let unit = first; unit; unit = unit.after) history.trail.keep(unit).isTiedToNext = true;
  return first !== undefined;
}

/** Whether any of the units that are tied together from this one on has to stay. */
export function isHeld(first: OpenUnit): boolean {
  let unit = first;
  while (unit.pins === 0 && unit.isTiedToNext && unit.after) unit = unit.after;
  return unit.pins > 0;
}
