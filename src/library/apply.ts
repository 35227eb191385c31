/** A policy for one whole request, with nothing kept for the next. */
import { InputError } from "../base/error";
import { isObject } from "../base/json";
import { DEFAULT_POLICY } from "../policy/presets";
import { rebase } from "../writers/patch";
import { WRITERS } from "../writers/writers";
import type { ApplyOptions } from "./api";
import { checkFits } from "./calls";
import { Journal, plainJson } from "./journal";
import { RequestPolicy } from "./policy";
import { LiveConversation } from "./live-conversation";
import { wholeRequest, type WholeRequest } from "./whole-request";

export async function applyPolicy(body: unknown, options: ApplyOptions): Promise<unknown> {
  const { format, model, values } = options;
  const policy = new RequestPolicy(options.policy ?? DEFAULT_POLICY, values);
  if (!isObject(body)) throw new InputError({ file: "request" }, "it is not an object");
  if (!Object.hasOwn(WRITERS, format))
    throw new InputError(
      { file: "options", path: ["format"] },
      `it must be one of ${Object.keys(WRITERS).join(", ")}`,
    );
  if (!policy.recorded) return body;
  const request = wholeRequest(plainJson(body), { format, model }, policy.redactor);
  if (!(policy.model ?? request.model))
    throw new InputError({ file: "options" }, 'the request names no model. Pass "model".');
  const { report, body: sent } = await applyOnce(request, policy);
  if (report) checkFits(report, "The request");
  for (const notice of report?.notices ?? []) options.onNotice?.(notice);
  // What is not JSON in the caller's request, such as a signal or an image's bytes, stays as it is.
  return rebase(request.original, sent, body);
}

export function applyOnce(request: WholeRequest, policy: RequestPolicy) {
  return new LiveConversation(new Journal(), request.format, policy.for(request)).prepare(request);
}
