/** An agent's prompts as pieces of content, in the order that they are sent. */
import { rememberWeakly } from "../../base/remember";
import { NEVER, type Call, type Category, type Entry } from "../../engine/steps";
import type { Replay } from "../../replay/replay";
import type { Sizes } from "../../tokens/sizes";
import type { Part } from "../../transcript/parts";
import type { ToolDefinition } from "../../transcript/transcript";
import type { ContentKind } from "./ledger";
import { listedIn, pathOf, serverOf, serverOfCall, type Loaded } from "./names";

export interface Piece {
  readonly content: ContentKind;
  readonly tokens: number;
  /** It is in the prompts of steps `from` up to but not including `until`. */
  readonly from: number;
  readonly until: number;
  /** It is a part of an entry, or a definition, or else what a request costs in itself. */
  readonly entry?: Entry;
  readonly part?: Part;
  readonly definition?: ToolDefinition;
  readonly tool?: string;
  readonly mcpServer?: string;
  readonly file?: string;
  /** The server or skill that it defines or lists, whether or not that is ever called. */
  readonly offers?: Loaded;
}

const CONTENT_OF: Record<Category, ContentKind> = {
  hidden: "Not in the log",
  system: "Prompt and tools",
  instructions: "Instructions and skills",
  injected: "Reminders and listings",
  summary: "Summaries",
  user: "Typed messages",
  assistant: "Earlier replies",
  trimmed: "Tool results",
  results: "Tool results",
};

/** Every piece that the log holds. `carry` adds what it leaves out. */
export function piecesOf(replay: Replay, project: string | undefined): Piece[] {
  const { history, outcomes } = replay;
  const inserted = history.inserted.flatMap(({ entries }) => entries);
  let from = 0;
  const requests = outcomes.flatMap(({ call }, step) => {
    const next = outcomes[step + 1]?.call;
    if (next?.tools === call.tools && next.requestTokens === call.requestTokens) return [];
    return requestPieces(call, replay, from, (from = step + 1));
  });
  return requests.concat(
    [...inserted, ...history.sent].flatMap((entry) => entryPieces(entry, replay, project)),
  );
}

/** A definition's size is what a second copy adds, since providers add a prompt of their own to the first. */
export const definitionSizesBy = rememberWeakly((sizes: Sizes) =>
  rememberWeakly((tool: ToolDefinition) => {
    const sizeOf = (...tools: ToolDefinition[]) =>
      sizes.request({ tools, fields: {}, hasSystem: false });
    return sizeOf(tool, tool) - sizeOf(tool);
  }),
);

/** One for each definition and one for the rest, for a stretch of calls that are like this one. */
export function requestPieces(
  { tools, requestTokens }: Call,
  { sizes, sizing }: Replay,
  from: number,
  until: number,
): Piece[] {
  const sizeOf = definitionSizesBy(sizing.estimates);
  const estimate = sizing.estimates.request({ tools, fields: {}, hasSystem: true });
  const scale = Math.min(sizes.scale, Math.max(requestTokens, 0) / (estimate || 1));
  const stretch = { content: "Prompt and tools", from, until } as const;
  let left = requestTokens;
  const definitions = tools.map((definition): Piece => {
    const [name, tokens] = [serverOf(definition), Math.floor(sizeOf(definition) * scale)];
    left -= tokens;
    const offers = name === undefined ? name : ({ kind: "server", name } as const);
    return { ...stretch, tokens, definition, mcpServer: name, offers };
  });
  return [...definitions, { ...stretch, tokens: left }];
}

export function entryPieces(entry: Entry, { sizes }: Replay, project: string | undefined): Piece[] {
  const { message, source, unit, changes } = entry;
  const content =
    source?.compaction && !message.injected ? "Summaries" : CONTENT_OF[entry.category];
  const pieces: Piece[] = [];
  let framing = message.parts.reduce((left, part) => left - sizes.part(part), entry.wholeTokens);

  for (const part of message.parts.toReversed()) {
    const call = part.kind === "call" ? part : part.kind === "result" ? part.call : undefined;
    const tool = part.kind === "result" ? part.tool : call?.tool;
    const mcpServer = call && serverOfCall(call);
    const file = call && pathOf(call, project);
    let [tokens, from] = [sizes.part(part) + framing, unit.from];
    framing = 0;
    const add = (until: number, tokens: number, offers?: Loaded) => {
      if (from >= until || tokens <= 0) return;
      const server = offers?.kind === "server" ? offers.name : mcpServer;
      pieces.push({
        content,
        tokens,
        from,
        until,
        entry,
        part,
        tool,
        mcpServer: server,
        file,
        offers,
      });
    };

    const whole = tokens;
    for (const { offer, share } of message.injected === "listing" ? listedIn(part) : []) {
      add(unit.until, whole * share, offer);
      tokens -= whole * share;
    }
    for (const { part: changed, step, savedTokens } of changes) {
      if (changed !== part) continue;
      add(Math.min(step, unit.until), tokens);
      [tokens, from] = [tokens - savedTokens, step];
    }
    add(unit.until, tokens);
  }
  return pieces.reverse();
}

/** Stands for tokens that were sent and that the log does not hold. */
export const unloggedPiece = (content: ContentKind): Piece => ({
  content,
  tokens: 0,
  from: 0,
  until: NEVER,
});

export const isUnlogged = ({ entry, until }: Piece) => !entry && until === NEVER;
