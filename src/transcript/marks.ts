/** Cache marks, which move from request to request and change nothing that the model reads. */
import { asArray, isObject, type JsonObject } from "../base/json";

/** The keys that Anthropic, OpenAI and the AI SDK give a cache mark. */
const MARK_KEYS = ["cache_control", "prompt_cache_breakpoint", "cacheControl"];

/** The keys under which marks may lie. Any other may hold a tool's data, in which these are ordinary words. */
const HOLDERS = ["content", "output", "source", "providerOptions", "anthropic"];

/** The value with only the marks that pass the test, in the order they are sent. It is the very same if all do. */
export function filterMarks<Value>(
  value: Value,
  keys: readonly string[],
  keeps: (mark: JsonObject) => boolean,
): Value {
  const list = asArray(value);
  if (list) {
    const kept = list.map((each) => filterMarks(each, keys, keeps));
    return kept.every((each, at) => each === list[at]) ? value : (kept as Value);
  }
  if (!isObject(value)) return value;
  let kept: JsonObject = value;
  for (const key of HOLDERS) {
    const inner = filterMarks(value[key], keys, keeps);
    if (inner !== value[key]) kept = { ...kept, [key]: inner };
  }
  for (const key of keys) {
    const mark = value[key];
    if (isObject(mark) && !keeps(mark)) delete (kept = { ...kept })[key];
  }
  return kept as Value;
}

export const withoutMarks = <Value>(value: Value, keys = MARK_KEYS) =>
  filterMarks(value, keys, () => false);
