/** The two ways in which providers cache: entries written at breakpoints, and matching by prefix. */
import { lastIndexWhere } from "../base/search";
import type { CacheRules } from "../models/schema";
import { PREAMBLE, type Prompt } from "./prompt";

export interface Request {
  /** Positions in ascending order. */
  readonly breakpoints: readonly number[];
  /** The first position that differs from the previous request, if any does. */
  readonly editedAt: number | undefined;
  readonly tokens: number;
  /** When it started, in milliseconds. Without times, nothing expires. */
  readonly time: number;
}

export interface Lookup {
  readonly readTokens: number;
  readonly writtenThroughTokens: number;
  /** Why a prefix that had not changed was not read. */
  readonly failure?: "expired" | "look-back" | "too-short";
}

export interface Store {
  request(request: Request): Lookup;
}

const NEAR_END = 8;

/** Edits are never undone, so an entry is good until the first edit at or before its position. */
export function breakpointStore(prompt: Prompt, rules: CacheRules, lifetimeMs: number): Store {
  /** They are in ascending order of position. */
  const entries: { position: number; usedAt: number }[] = [];

  /** The index of the last entry at or before this position. */
  function floor(position: number): number {
    // Most breakpoints are at the very start or near the end.
    if (position === PREAMBLE) return entries[0]?.position === PREAMBLE ? 0 : -1;
    for (let at = entries.length - 1; at >= 0 && at >= entries.length - NEAR_END; at--)
      if ((entries[at]?.position ?? 0) <= position) return at;
    return lastIndexWhere(entries, (entry) => entry.position <= position);
  }

  function find(breakpoint: number, lookBack: number, time: number) {
    const earliest = prompt.blocksThrough(breakpoint) - lookBack;
    for (let at = floor(breakpoint), entry; (entry = entries[at]); at--) {
      if (prompt.blocksThrough(entry.position) < earliest) return undefined;
      if (time - entry.usedAt <= lifetimeMs) return entry;
    }
    return undefined;
  }

  return {
    request({ breakpoints, editedAt, time }) {
      while ((entries[entries.length - 1]?.position ?? -Infinity) >= (editedAt ?? Infinity))
        entries.pop();
      const longest = entries.at(-1);
      // OpenAI looks back only from the last breakpoint, but also at the end of the system prompt.
      const isOpenAi = rules.kind === "messages" && breakpoints.length > 0;
      // A later breakpoint can only find a later entry, so the first hit from the end is the longest.
      let hit;
      for (let at = breakpoints.length - 1; at >= 0 && !hit; at--) {
        const looksBack = !isOpenAi || at === breakpoints.length - 1;
        hit = find(breakpoints[at] ?? PREAMBLE, looksBack ? rules.lookBack : 0, time);
      }
      if (isOpenAi) hit ??= find(PREAMBLE, 0, time);
      const failure = !longest
        ? "too-short"
        : hit === longest
          ? undefined
          : time - longest.usedAt > lifetimeMs
            ? "expired"
            : "look-back";
      if (hit) hit.usedAt = time;

      let writtenThroughTokens = 0;
      for (const position of breakpoints) {
        const tokens = prompt.tokensThrough(position);
        if (tokens < rules.minimumTokens) continue;
        writtenThroughTokens = tokens;
        const at = floor(position);
        const existing = entries[at];
        if (existing?.position === position) existing.usedAt = time;
        else if (at === entries.length - 1) entries.push({ position, usedAt: time });
        else entries.splice(at + 1, 0, { position, usedAt: time });
      }
      return {
        readTokens: hit ? prompt.tokensThrough(hit.position) : 0,
        writtenThroughTokens,
        failure,
      };
    },
  };
}

export function prefixStore(prompt: Prompt, rules: CacheRules, lifetimeMs: number): Store {
  const { minimumTokens, incrementTokens, holdBackTokens } = rules;
  let previous: Request | undefined;
  return {
    request(request) {
      const before = previous;
      previous = request;
      const miss = (failure?: Lookup["failure"]) => ({
        readTokens: 0,
        writtenThroughTokens: 0,
        failure,
      });
      if (!before || request.editedAt === PREAMBLE) return miss();
      if (request.time - before.time > lifetimeMs) return miss("expired");

      let shared = Math.min(
        request.editedAt === undefined ? before.tokens : prompt.tokensThrough(request.editedAt - 1),
        request.tokens,
      );
      if (request.tokens - before.tokens < holdBackTokens)
        shared = Math.min(shared, before.tokens - holdBackTokens);
      const readTokens = shared - (shared % incrementTokens);
      return readTokens < minimumTokens
        ? miss("too-short")
        : { readTokens, writtenThroughTokens: 0 };
    },
  };
}
