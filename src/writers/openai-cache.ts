/** Cache breakpoints for GPT-5.6 and later, which both OpenAI APIs write alike. */
import { asObject, type JsonObject } from "../base/json";
import type { MarkStyle } from "./format";
import { asBlocks, type View } from "./view";

const MARK = "prompt_cache_breakpoint";

/** `keyOf` says where an item has content that may carry one. */
export function openAiMarks(
  { cache }: View,
  textType: string,
  keyOf: (item: JsonObject) => string | undefined,
): MarkStyle | undefined {
  if (cache?.kind !== "messages") return undefined;
  return {
    key: MARK,
    // Any number is taken, but only four cache entries are written, of which one is at the end.
    limit: Infinity,
    room: 3,
    marksEnd: true,
    marksFields: false,
    mark: (ttl) => ({ mode: "explicit", ...(ttl === "12h" && { ttl }) }),
    put(item, mark) {
      const key = keyOf(item) ?? "";
      const blocks = asBlocks(item[key], textType);
      const last = blocks.at(-1);
      if (!/(?:^|^input_)(?:text|image|image_url|file)$/.test(String(last?.type))) return undefined;
      return { ...item, [key]: blocks.with(-1, { ...last, [MARK]: mark }) };
    },
  };
}

/** Without breakpoints, the implicit one has to be switched off. */
export function cacheFields({ cache }: View, fields: JsonObject): JsonObject {
  if (cache?.kind !== "messages" || cache.after.length > 0) return fields;
  return {
    ...fields,
    prompt_cache_options: { ...asObject(fields.prompt_cache_options), mode: "explicit" },
  };
}
