/** Text that an agent's program puts into the conversation, as opposed to what a person typed. */
import { textOf, type Part, type ResultPart } from "./parts";

export type Injected =
  /** Such as CLAUDE.md, AGENTS.md or a developer message. */
  | "instructions"
  | "skill"
  /** The skills, agents or further tools that are on offer. */
  | "listing"
  | "environment"
  | "reminder"
  | "hook"
  | "file"
  /** The output of a command that a person ran beside the agent. */
  | "command"
  /** What another agent or a background task sent. */
  | "agent";

/** Standing instructions hold for the rest of the run, so no policy may take them away. */
export const isStanding = ({ injected }: { injected?: Injected }) =>
  injected === "instructions" || injected === "skill";

/** How coding agents open each kind. The first match decides. */
const OPENINGS: readonly (readonly [RegExp, Injected])[] = [
  [/^(?:# AGENTS\.md instructions|<user_instructions>)/, "instructions"],
  [/^<system-reminder>[^]*?\nContents of \S[^\n]*\.md\b[^\n]*:\n/, "instructions"],
  [/^<session_context>[^]*<loaded_context>/, "instructions"],
  [/^(?:<skill(?:-context)?[ >]|Base directory for this skill:)/, "skill"],
  [/^(?:<system-reminder>\s*\S+ hook |<user-prompt-submit-hook>|<hook_prompt\b)/, "hook"],
  [/^\w+ hook feedback:/, "hook"],
  [/^<(?:environment_context>|session_context>|ide_)/, "environment"],
  [/^<(?:local-command-|bash-std|user_shell_command>)/, "command"],
  [/^<(?:task-notification|subagent_notification|teammate-message)\b/, "agent"],
  [/^(?:<system[-_]reminder>|<turn_aborted>|\[Request interrupted)/, "reminder"],
];

/** The kind of a part that opens as injected text does. */
export function injectedKindOf(part: Part): Injected | undefined {
  if (part.kind !== "text") return undefined;
  const text = textOf(part).trimStart();
  return OPENINGS.find(([opening]) => opening.test(text))?.[1];
}

/** The kind of a message with these parts. Standing instructions come before any other. */
export function injectedKindIn(parts: readonly Part[]): Injected | undefined {
  const kinds = parts.map(injectedKindOf);
  return kinds.find((injected) => isStanding({ injected })) ?? kinds.find(Boolean);
}

/** Some agents have a tool that loads a skill. The others read its file. */
export function loadsSkill({ tool = "", call, isError }: ResultPart): boolean {
  if (isError) return false;
  if (/^(?:(?:activate|load|use)_)?skill$/i.test(tool)) return true;
  if (!call?.args.includes("/SKILL.md")) return false;
  return /^(?:read|view)/i.test(tool) || /"(?:cat|sed -n) [^"|;&>]*\/SKILL\.md'?"/.test(call.args);
}
