/** Attachments: what Claude Code puts into a conversation beside what a person typed. */
import { asArray, asString, dig, type JsonObject } from "../../base/json";
import type { Injected } from "../../transcript/injected";
import { isBlank, textPart, type Part } from "../../transcript/parts";
import { readBlocks } from "../anthropic/content";
import { asText } from "../shared/fields";
import type { LogRecord } from "../format";

export interface Attachment {
  readonly parts: readonly Part[];
  readonly injected: Injected;
  /** Newer models are sent some in a system message that follows the user's. */
  readonly isSystem: boolean;
}

/** The kind of each type of attachment. The first match decides, and any other is a reminder. */
const KINDS: readonly (readonly [RegExp, Injected])[] = [
  [/^(?:instructions|nested_memory|output_style)/, "instructions"],
  [/^invoked_skills/, "skill"],
  [/_listing|_tools_|^mcp_instructions|^skill_/, "listing"],
  [/hook/, "hook"],
  [/^(?:environment|model|date|session_context)|_in_ide$/, "environment"],
  [/file|^directory|^mcp_resource|memor/, "file"],
  [/^(?:queued_command|teammate_|task_status)/, "agent"],
];

/** Where the text is in logs that do not have it as it was sent. `*` is each entry of a list. */
const TEXT_PATHS = new Map<unknown, string[]>([
  ["queued_command", ["prompt"]],
  ["skill_listing", ["content"]],
  ["directory", ["content"]],
  ["file", ["content", "file", "content"]],
  ["edited_text_file", ["snippet"]],
  ["nested_memory", ["content", "content"]],
  ["instructions", ["files", "*", "content"]],
  ["invoked_skills", ["skills", "*", "content"]],
  ["plan_file_reference", ["planContent"]],
  ["hook_additional_context", ["content", "*"]],
  ["hook_blocking_error", ["blockingError", "blockingError"]],
  ["hook_success", ["content"]],
  ["deferred_tools_delta", ["addedLines", "*"]],
  ["agent_listing_delta", ["addedLines", "*"]],
  ["mcp_instructions_delta", ["addedBlocks", "*"]],
  ["todo_reminder", ["content", "*", "content"]],
  ["task_reminder", ["content", "*", "subject"]],
]);

const NEVER_SENT =
  /^(?:command_permissions|hook_(?:cancelled|error_during_execution|non_blocking_error|permission_decision|system_message)|structured_output)$/;

/** What any other hook prints is shown only to the person. */
const HOOKS_THAT_ARE_SENT = new Set<unknown>(["SessionStart", "UserPromptSubmit"]);

const REMINDER = /^<system-reminder>\n([^]*)\n<\/system-reminder>\s*$/;

/** Returns undefined if the type is not known and no text is given. The result has no parts if nothing was sent. */
export function readAttachment(
  { attachment, rendered, renderedRole }: JsonObject,
  hasSystemTurns: boolean,
): Attachment | undefined {
  const type = asText(dig(attachment, "type"));
  const isSystem = hasSystemTurns && renderedRole === "system";
  const parts = rendered
    ? valuesAt(rendered, ["*", "content"]).flatMap(readBlocks)
    : textIn(attachment, type);
  return (
    parts && {
      parts: (isSystem ? parts.map(unwrapped) : parts).filter((part) => !isBlank(part)),
      injected: KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "reminder",
      isSystem,
    }
  );
}

function textIn(attachment: unknown, type: string): Part[] | undefined {
  const isUnsentOutput =
    type === "hook_success" && !HOOKS_THAT_ARE_SENT.has(dig(attachment, "hookEvent"));
  if (isUnsentOutput || NEVER_SENT.test(type)) return [];
  const path = TEXT_PATHS.get(type);
  const values = path && valuesAt(attachment, path);
  return values?.every(asString) ? [textPart(values.join("\n"))] : values?.flatMap(readBlocks);
}

function valuesAt(root: unknown, path: readonly string[]): unknown[] {
  return path.reduce<unknown[]>(
    (values, key) =>
      values.flatMap((value) => (key === "*" ? (asArray(value) ?? [value]) : [dig(value, key)])),
    [root],
  );
}

function unwrapped(part: Part): Part {
  return part.kind === "text" ? textPart(part.text.replace(REMINDER, "$1")) : part;
}

/** Whether an agent's model is sent system messages within the conversation. A log says so only after its first call. */
export class SystemTurns {
  /** An agent was wrongly assumed to be sent them, so the log must be read again. */
  wasMisjudged = false;
  private readonly byAgentId = new Map<unknown, boolean>();
  private readonly guessed = new Set<unknown>();

  lookAhead(records: readonly LogRecord[]): void {
    for (const { value } of records) if (!this.byAgentId.has(value.agentId)) this.note(value);
  }

  note({ attachment, agentId }: JsonObject): void {
    if (dig(attachment, "type") !== "prompt_snapshot" || !dig(attachment, "tools")) return;
    const hasThem = dig(attachment, "systemTurns") === true;
    this.wasMisjudged ||= this.guessed.delete(agentId) && !hasThem;
    this.byAgentId.set(agentId, hasThem);
  }

  applyTo({ agentId, renderedRole }: JsonObject): boolean {
    const known = this.byAgentId.get(agentId);
    if (known === undefined && renderedRole === "system") this.guessed.add(agentId);
    return known ?? true;
  }
}
