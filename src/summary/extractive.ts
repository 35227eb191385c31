/**
 * The default summariser: offline, deterministic, and made only of lines taken from the messages.
 * It reads its own earlier text back, so it can follow a resumed run or a model's summary.
 */
import { excerpt } from "../base/wording";
import type { SummaryRequest } from "../engine/steps";
import { messageAt } from "../engine/view";
import type { Sizes } from "../tokens/sizes";
import { textPart } from "../transcript/parts";
import type { Summary } from "../transcript/transcript";
import { notesOn } from "./notes";

const HEADING = "Extracts of earlier messages (not model-written):";

/** The sections, in the order written. When room is short, each gets its share, and passes on what it leaves. */
const SECTIONS = [
  { key: "goal", title: "Goal:", share: 0.25 },
  { key: "earlier", title: "Earlier summary:", share: 0.5 },
  { key: "asked", title: "Also asked:", share: 0.2 },
  { key: "decisions", title: "Decisions:", share: 0.25 },
  { key: "errors", title: "Errors:", share: 0.3 },
  { key: "identifiers", title: "Identifiers:", share: 0.45 },
  { key: "done", title: "Done:", share: 1 },
] as const;

type Items = Record<(typeof SECTIONS)[number]["key"], Set<string>>;

export function extractiveSummary(
  { previous, entries, maxTokens }: SummaryRequest,
  sizes: Sizes,
): Summary {
  const items = readBack(previous);
  for (const entry of entries) {
    // As first sent: capped, but not yet trimmed.
    const notes = notesOn(messageAt(entry, entry.unit.from, sizes));
    for (const key of ["decisions", "errors", "identifiers", "done"] as const) {
      for (const item of notes[key]) renew(items[key], item);
    }
    for (const item of entry.source?.typed ? notes.asked : [])
      renew(items.goal.size === 0 ? items.goal : items.asked, item);
  }
  // Lines are counted one by one, which can differ a little from counting them joined.
  for (let room = maxTokens; ; room -= Math.ceil(maxTokens / 20)) {
    const text = write(items, room, sizes);
    if (text === HEADING || sizes.part(textPart(text)) <= maxTokens)
      return { text, origin: "extractive" };
  }
}

/** What comes up again counts as new. */
function renew(items: Set<string>, item: string): void {
  items.delete(item);
  items.add(item);
}

function readBack(previous = HEADING): Items {
  const items = Object.fromEntries(SECTIONS.map(({ key }) => [key, new Set()])) as Items;
  const [heading, ...lines] = previous.split("\n");
  if (heading !== HEADING)
    return { ...items, earlier: new Set(lines.map((line) => excerpt(line, 400)).filter(Boolean)) };
  let section = items.earlier;
  for (const line of lines) {
    const key = SECTIONS.find(({ title }) => title === line)?.key;
    if (key) section = items[key];
    else
      for (const item of section === items.identifiers ? line.split(" ") : [line.slice(2)])
        section.add(item);
  }
  return items;
}

function write(items: Items, maxTokens: number, sizes: Sizes): string {
  const lines = [HEADING];
  let room = maxTokens - sizes.text(HEADING);
  const used = SECTIONS.filter(({ key }) => items[key].size > 0);
  for (const section of used) {
    const { key, title } = section;
    const isList = key !== "identifiers";
    const allowance =
      (section === used.at(-1) ? room : Math.floor(room * section.share)) - sizes.text(title) - 1;
    // A summary tells its story from the start. Elsewhere the newest matter most.
    const candidates = key === "earlier" ? [...items[key]] : [...items[key]].reverse();
    const { kept, tokens } = take(candidates, allowance, isList ? 2 : 1, sizes);
    if (kept.length === 0) continue;
    if (key !== "earlier") kept.reverse();
    lines.push(title, ...(isList ? kept.map((item) => `- ${item}`) : [kept.join(" ")]));
    room -= tokens + sizes.text(title) + 1;
  }
  return lines.join("\n");
}

/** As many items as fit. A line that does not fit even alone is shortened. */
function take(items: readonly string[], room: number, separatorTokens: number, sizes: Sizes) {
  const kept: string[] = [];
  let tokens = 0;
  for (let item of items) {
    const cost = () => sizes.text(item) + separatorTokens;
    while (kept.length === 0 && cost() > room && item.length > 16 && item.includes(" "))
      item = excerpt(item, Math.floor(item.length * 0.8));
    if (tokens + cost() > room) break;
    kept.push(item);
    tokens += cost();
  }
  return { kept, tokens };
}
