/** The file, MCP server or skill that a call, a definition or a listing is about. */
import { addTo } from "../../base/collections";
import { asString, dig, tryParseJson } from "../../base/json";
import { fileOf } from "../../transcript/arguments";
import { textOf, type CallPart, type Part } from "../../transcript/parts";
import type { ToolDefinition } from "../../transcript/transcript";

/** A server or skill that is loaded, whether or not it is ever called. */
export interface Loaded {
  readonly kind: "server" | "skill";
  readonly name: string;
}

const MCP_NAME = /^mcp__(.+?)(?:__|$)/;
const serverIn = (name: unknown) => MCP_NAME.exec(asString(name) ?? "")?.[1];

export const serverOf = ({ name, group }: ToolDefinition) =>
  serverIn(name) ?? serverIn(group?.name);

export const serverOfCall = ({ tool, raw }: CallPart) => serverIn(tool) ?? serverIn(raw?.namespace);

export const skillOf = ({ tool, args }: CallPart) =>
  tool === "Skill" ? asString(dig(tryParseJson(args), "skill")) : undefined;

/** An argument that is longer, or has a line break, is text and not a path, and stays out of a report. */
const PATH = /^.{1,400}$/;
const ABSOLUTE = /^(?:[/\\~]|\w+:)/;

/** A relative path starts at the project, so that two projects' files are not taken for one. */
export function pathOf(call: CallPart, project: string | undefined): string | undefined {
  const file = PATH.exec(fileOf(call) ?? "")?.[0];
  if (!file || !project || ABSOLUTE.test(file)) return file;
  return `${project}/${file}`.replace(/\/\.(?=\/|$)/g, "");
}

/** Claude Code lists agents as it does skills, but with their tools. */
const SKILL_LISTING = /skills are available|^- (?![^]*\(Tools: )/;
/** A plugin's skill has a colon in its name, and cannot be turned off alone. */
const LISTED_SKILL = /^- ([\w.-]+)(?:: .*)?$/gm;
const LISTED_TOOL = /^mcp__(\S+?)__\S+$/gm;

/** What a listing offers, each with its share of the text. */
export function listedIn(part: Part): { offer: Loaded; share: number }[] {
  const text = textOf(part);
  const [kind, pattern] = SKILL_LISTING.test(text)
    ? (["skill", LISTED_SKILL] as const)
    : (["server", LISTED_TOOL] as const);
  const shares = new Map<string, number>();
  for (const [line, name = ""] of text.matchAll(pattern))
    addTo(shares, name, line.length / text.length);
  return Array.from(shares, ([name, share]) => ({ offer: { kind, name }, share }));
}
