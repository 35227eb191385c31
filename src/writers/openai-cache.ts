/** Cache breakpoints for GPT-5.6 and later, which both OpenAI APIs write alike. */
import { asArray, asObject, omit, type JsonObject } from "../base/json";
import { breaksAfterSystem, type View } from "./view";

const MARK = "prompt_cache_breakpoint";

/** Whether the message at this index carries a mark. The one at the end is implicit. */
export function wantsMark(view: View, at: number): boolean {
  const { messages, cache } = view;
  return (
    cache?.kind === "messages" &&
    (breaksAfterSystem(view, at) || (cache.after.includes(at) && at !== messages.length - 1))
  );
}

/** The content with a mark on its last block, or with none, whatever marks it was recorded with. */
export function withMark(content: unknown, marked: boolean, textType: string): unknown {
  const blocks = asArray(content)?.map((block) => omit(asObject(block) ?? {}, [MARK]));
  if (!marked) return blocks ?? content;
  const all = blocks ?? [{ type: textType, text: content }];
  return all.with(-1, { ...all.at(-1), [MARK]: { mode: "explicit" } });
}

/** Without breakpoints, the implicit one has to be switched off. */
export function cacheFields({ cache }: View, fields: JsonObject): JsonObject {
  if (cache?.kind !== "messages" || cache.after.length > 0) return fields;
  return {
    ...fields,
    prompt_cache_options: { ...asObject(fields.prompt_cache_options), mode: "explicit" },
  };
}
