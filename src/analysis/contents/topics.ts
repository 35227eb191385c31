/** What a piece of content is, in the terms that a person would sort a view by. */
import { nameIn } from "../../base/paths";
import { remember, rememberWeakly } from "../../base/remember";
import { excerpt } from "../../base/wording";
import { categoryOf } from "../../engine/admit";
import type { Category, Entry } from "../../engine/steps";
import type { Replay } from "../../replay/replay";
import { tellingArgument } from "../../transcript/arguments";
import type { Injected } from "../../transcript/injected";
import { textOf, type CallPart, type Part } from "../../transcript/parts";
import type { Agent } from "../../transcript/transcript";
import { isUnlogged, type Piece } from "../spending/pieces";

export interface Topic {
  readonly key: string;
  readonly kind: "text" | "definitions" | "calls" | "results";
  readonly category: Category;
  readonly name: string;
  /** Its file, command or query. */
  readonly subject?: string;
  /** What it is counted under while it is too small for a line of its own. */
  readonly group?: Topic;
}

function topic(
  kind: Topic["kind"],
  category: Category,
  name: string,
  subject?: string,
  group?: Topic,
): Topic {
  const key = JSON.stringify([kind, category, name, subject]);
  return { key, kind, category, name, subject, group };
}

const text = (category: Category, name: string, subject?: string) =>
  topic("text", category, name, subject);

const HIDDEN = text("hidden", "Hidden overhead");
const PROMPT = text("system", "System prompt");
const FRAMING = text("system", "Request framing");
const SUMMARY = text("summary", "Summary");
const TYPED = text("user", "Typed messages");
const OTHER_AGENTS = text("user", "Other agents' messages");
const OTHER_INPUT = text("user", "Other input");
const REPLIES = text("assistant", "Replies");
const REASONING = text("assistant", "Reasoning");
const DEFINITIONS = topic("definitions", "system", "Other tools");
const CALLS = topic("calls", "assistant", "Other calls");

const INJECTED: Record<Injected, Topic> = {
  instructions: text("instructions", "Instructions"),
  skill: text("instructions", "Skill"),
  listing: text("injected", "Lists of skills, agents and tools"),
  environment: text("injected", "Environment"),
  reminder: text("injected", "Reminders"),
  hook: text("injected", "Hook output"),
  file: text("injected", "Attached files"),
  command: text("injected", "Command output"),
  agent: text("injected", "From other agents"),
};

/** Calls that differ only later than this are taken for the same. */
const SUBJECT_CHARACTERS = 300;

/** How coding agents name the files and skills that they load. */
const LOADED =
  /^Contents of (\S.*?\.md)\b|^# (AGENTS\.md) instructions|^Base directory for this skill: (.+)|^<skill(?:-context)?(?: name="|>\s*<name>)([^"<]+)/gm;

const loadedIn = rememberWeakly((part: Part) => {
  const paths = Array.from(textOf(part).matchAll(LOADED), ([, ...found]) => found.join(""));
  return [...new Set(paths.map(nameIn))].join(", ");
});

const subjectOf = rememberWeakly((call: CallPart) =>
  excerpt(tellingArgument(call), SUBJECT_CHARACTERS),
);

/** Topics are compared by identity, so all of an agent's replays share these. */
const namedTopicsOf = rememberWeakly<Agent, ReturnType<typeof namedTopics>>(namedTopics);

function namedTopics() {
  return {
    ofServer: remember((name: string) => topic("definitions", "system", "MCP server", name)),
    ofTool: remember((name: string) => topic("definitions", "system", "Tool", name, DEFINITIONS)),
    ofCalls: remember((tool: string) => topic("calls", "assistant", tool, undefined, CALLS)),
    ofResults: remember((tool: string) => {
      const group = topic("results", "results", tool);
      return remember((subject: string) =>
        subject ? topic("results", "results", tool, subject, group) : group,
      );
    }),
    ofInstructions: remember((group: Topic) =>
      remember((subject: string) => (subject ? text("instructions", group.name, subject) : group)),
    ),
  };
}

/** The call that a piece makes or answers, as it was sent. The transcript's own may hold a bound secret. */
export function callOf({ part, from }: Piece, { outcomes }: Replay): CallPart | undefined {
  const own = part?.kind === "result" ? part.call : part;
  const call = own?.kind === "call" ? (outcomes[from]?.call.shape?.(own) ?? own) : undefined;
  return call?.kind === "call" ? call : undefined;
}

/** Gives the very same topic for pieces that belong together. */
export function topicsIn(replay: Replay): (piece: Piece) => Topic {
  const { ofServer, ofTool, ofCalls, ofResults, ofInstructions } = namedTopicsOf(replay.agent);

  function ofPart({ message, repair, source }: Entry, part: Part, call?: CallPart): Topic {
    const subject = call ? subjectOf(call) : "";
    const injected = message.injected && INJECTED[message.injected];

    if (injected?.category === "instructions")
      return ofInstructions(injected)(subject || loadedIn(part));
    if (injected) return injected;
    if (repair === "summary" || source?.compaction) return SUMMARY;
    if (part.kind === "result") return ofResults(part.tool ?? "Tool")(subject);
    if (part.kind === "call") return ofCalls(part.tool);
    if (part.kind === "reasoning") return REASONING;
    const category = categoryOf(message);
    if (category === "system") return PROMPT;
    if (category === "assistant") return REPLIES;
    if (source?.typed && !repair) return TYPED;
    return source?.author && message.name && !repair ? OTHER_AGENTS : OTHER_INPUT;
  }

  return (piece) => {
    const { entry, part, definition, mcpServer } = piece;
    if (entry && part) return ofPart(entry, part, callOf(piece, replay));
    if (definition) return mcpServer ? ofServer(mcpServer) : ofTool(definition.name);
    return isUnlogged(piece) ? HIDDEN : FRAMING;
  };
}
