/** An agent's prompts as pieces of content, in the order that they are sent. */
import { remember } from "../../base/remember";
import { NEVER, type Category, type Entry } from "../../engine/steps";
import type { Replay } from "../../replay/replay";
import type { Part } from "../../transcript/parts";
import type { ToolDefinition } from "../../transcript/transcript";
import type { Content } from "./ledger";
import { listedIn, pathOf, serverOf, serverOfCall, type Offer } from "./names";

export interface Piece {
  readonly content: Content;
  readonly tokens: number;
  /** It is in the prompts of steps `from` up to but not including `until`. */
  readonly from: number;
  readonly until: number;
  readonly part?: Part;
  readonly tool?: string;
  readonly mcpServer?: string;
  readonly file?: string;
  /** The server or skill that it only offers. */
  readonly offers?: Offer;
}

const CONTENT_OF: Record<Category, Content> = {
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

/** What the log leaves out is not among them. */
export function piecesOf(replay: Replay, project: string | undefined): Piece[] {
  const { history } = replay;
  const inserted = history.inserted.flatMap(({ entries }) => entries);
  return definitionPieces(replay).concat(
    [...inserted, ...history.sent].flatMap((entry) => entryPieces(entry, replay, project)),
  );
}

/** One for each MCP server and one for the rest, for each stretch of calls with the same definitions. */
function definitionPieces({ outcomes, sizes, sizing }: Replay): Piece[] {
  const sizeOf = (tools: readonly ToolDefinition[]) =>
    sizing.estimates.request({ tools, fields: {}, hasSystem: true }) * sizes.scale;
  const serversIn = remember((tools: readonly ToolDefinition[]) => {
    const names = new Set(tools.flatMap((tool) => serverOf(tool) ?? []));
    return Array.from(names, (name) => {
      // Providers add a prompt of their own to any definitions, and listing these twice leaves that out.
      const own = tools.filter((tool) => serverOf(tool) === name);
      return { name, tokens: sizeOf([...own, ...own]) - sizeOf(own) };
    });
  });

  const pieces: Piece[] = [];
  let from = 0;
  outcomes.forEach(({ call: { tools, requestTokens } }, step) => {
    const next = outcomes[step + 1]?.call;
    if (next?.tools === tools && next.requestTokens === requestTokens) return;
    const stretch = { content: "Prompt and tools", from, until: (from = step + 1) } as const;
    let left = requestTokens;
    for (const server of serversIn(tools)) {
      const [{ name }, tokens] = [server, Math.min(Math.round(server.tokens), left)];
      pieces.push({ ...stretch, tokens, mcpServer: name, offers: { kind: "server", name } });
      left -= tokens;
    }
    pieces.push({ ...stretch, tokens: left });
  });
  return pieces;
}

function entryPieces(entry: Entry, { sizes }: Replay, project: string | undefined): Piece[] {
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
    const add = (until: number, tokens: number, offers?: Offer) => {
      if (from >= until || tokens <= 0) return;
      const server = offers?.kind === "server" ? offers.name : mcpServer;
      pieces.push({ content, tokens, from, until, part, tool, mcpServer: server, file, offers });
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

/** What a prompt holds that its log does not: from the start, and what has come since. */
export const unloggedPiece = (content: Content): Piece => ({
  content,
  tokens: 0,
  from: 0,
  until: NEVER,
});
