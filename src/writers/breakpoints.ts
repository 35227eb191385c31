/** Puts the policy's cache breakpoints among the caller's own, within what the provider allows. */
import { asObject, type JsonObject } from "../base/json";
import { filterMarks, withoutMarks } from "../transcript/marks";
import { isChanged, type MarkStyle, type RequestItem, type Sections } from "./format";
import type { View } from "./view";

/** A breakpoint, by the place of its item among all of the request's. */
interface Mark {
  readonly place: number;
  readonly ttl?: unknown;
  readonly block?: number;
}

interface Marking {
  readonly cache: View["cache"];
  /** The request's other fields, which may ask for a breakpoint at the end. */
  readonly fields: JsonObject;
  /** The caller's text may not be made into a block, just to carry a mark. */
  readonly keepsForm: boolean;
}

export function withBreakpoints(
  { tools, prompt, list, leading }: Sections,
  style: MarkStyle,
  { cache, fields, keepsForm }: Marking,
): Sections {
  const given = [...tools, ...prompt, ...list];
  const preamble = tools.length + prompt.length + leading;
  // A log's marks were those of its last request, and mean nothing here.
  const values = given.map(({ value, at }) =>
    at === undefined ? withoutMarks(value, [style.key]) : value,
  );
  const own: Mark[] = [];
  values.forEach((value, place) =>
    filterMarks(value, [style.key], ({ ttl }) => own.push({ place, ttl }) > 0),
  );
  const automatic = asObject(fields[style.key]);
  const atEnd: Mark[] = automatic ? [{ place: values.length, ttl: automatic.ttl }] : [];

  const mayCarry = (place: number, block?: number) => {
    if (place < preamble - leading && !style.marksFields) return false;
    const [value = {}, isEdited] = [values[place], given[place]?.isEdited];
    const isText = typeof (value.content ?? value.output) === "string";
    return (isEdited || !keepsForm || !isText) && style.put(value, {}, block) !== undefined;
  };
  const wanted = wantedMarks(cache, given, preamble)
    .filter(({ place }) => place < values.length - 1 || !(style.marksEnd || automatic))
    .flatMap(({ place, block }) => {
      while (place >= 0 && !mayCarry(place, block)) [place, block] = [place - 1, undefined];
      return place < 0 || own.some((mark) => mark.place === place) ? [] : [{ place, block }];
    });

  // The cache misses from an edit on, so of the caller's marks after it only the last takes priority over ours.
  const edit = given.findIndex(isChanged);
  const isTooMany = own.length + atEnd.length > style.limit;
  const settled = isTooMany ? preamble : edit < 0 ? Infinity : edit;
  const kept = new Set(atEnd);
  const keep = (marks: readonly Mark[], most: number) =>
    marks.forEach((mark) => kept.size < most && kept.add(mark));
  keep([...own.slice(-1), ...own.filter(({ place }) => place < settled).reverse()], style.limit);
  keep(wanted, style.room);
  keep(own.toReversed(), style.limit);

  let next = 0;
  const marked = values.map((value, place) =>
    own[next]?.place === place
      ? filterMarks(value, [style.key], () => kept.has(own[next++] as Mark))
      : value,
  );
  const callers = [...own, ...atEnd];
  for (const { place, block } of wanted.filter((mark) => kept.has(mark))) {
    // Longer lifetimes must come first, which holds if ours take after the caller's next.
    const like = callers.find((mark) => mark.place > place) ?? callers.at(-1) ?? cache;
    const value = marked[place] ?? {};
    marked[place] = style.put(value, style.mark(like?.ttl), block) ?? value;
  }
  const refill = (items: readonly RequestItem[]) =>
    items.map((item) => {
      const value = marked.shift() ?? item.value;
      return value === item.value ? item : { ...item, value };
    });
  return { tools: refill(tools), prompt: refill(prompt), list: refill(list), leading };
}

/** Where the policy wants them, the most useful first. */
function wantedMarks(
  cache: View["cache"],
  items: readonly RequestItem[],
  preamble: number,
): Mark[] {
  const marks = (cache?.after ?? []).map((message): Mark => {
    const holder = items.findIndex(
      ({ index, messages }) => index <= message && message < index + messages.length,
    );
    const { index = 0, messages = [] } = items[holder] ?? {};
    const place = holder >= 0 ? holder : items.findLastIndex(({ index }) => index < message);
    // An item of several messages starts with its results, one block for each.
    return { place, block: message < index + messages.length - 1 ? message - index : undefined };
  });
  return cache?.afterSystem ? [...marks, { place: preamble - 1 }] : marks;
}
