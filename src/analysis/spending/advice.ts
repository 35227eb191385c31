/** Turns the effects of remedies, added up over many runs, into advice with its setting. */
import { nameIn } from "../../base/paths";
import { formatCount, formatShort, listOf, plural } from "../../base/wording";
import { HEADROOM_TOKENS } from "../../policy/export/claude-code";
import { CLAUDE_CODE, CODEX, LIMITS } from "./clients";
import { addEffect, type Effect, type Remedy } from "./ledger";

/** Advice that saves less than this share of the total is not worth a change of habit. */
const LEAST_SHARE = 0.02;
const MOST_NAMES = 3;

export interface Advice {
  readonly text: string;
  /** Simulated dollars, were this the only change. */
  readonly saving: number;
  readonly harm: string;
  readonly setting: string;
  /** Where the setting goes. */
  readonly where: string;
}

/** An effect in one project's runs of one program. */
export interface ProjectEffect extends Effect {
  readonly format: string;
  readonly project: string;
}

/** The sum of the effects that one piece of advice rests on. */
interface Grounds extends ProjectEffect {
  readonly effects: ProjectEffect[];
}

const inClaudeCode = (settings: object, where = "~/.claude/settings.json") => ({
  setting: JSON.stringify(settings),
  where,
});
const inCodex = (key: string, value: number) => ({
  setting: `${key} = ${value}`,
  where: "~/.codex/config.toml",
});

const cuts = ({ harms, chances }: Effect) =>
  `${formatCount(harms)} of ${plural(chances, "result")} cut short, which the agent may fetch again`;

const subjectsOf = ({ effects }: Grounds) => [
  ...new Set(effects.toSorted((a, b) => b.saving - a.saving).map(({ subject }) => subject)),
];

function someOf(names: readonly string[]): string {
  const others = names.length - MOST_NAMES;
  return listOf(
    others > 0 ? [...names.slice(0, MOST_NAMES), `${formatCount(others)} more`] : names,
  );
}

const lifetime = (whose: string, key: string) => (grounds: Grounds) => ({
  text: `Keep ${whose} cache for ${grounds.subject === "1h" ? "an hour" : "five minutes"}`,
  harm: "none, since the agent is sent the same",
  ...inClaudeCode({ [key]: grounds.subject }),
});

const PROGRAMS = new Map([
  [CLAUDE_CODE, { name: "Claude Code", command: "claude", instructions: "CLAUDE.md" }],
  [CODEX, { name: "Codex", command: "codex", instructions: "AGENTS.md" }],
]);

const WORDINGS: Record<Remedy, (grounds: Grounds) => Omit<Advice, "saving">> = {
  compaction: ({ format, subject, harms }) => ({
    text: `Have ${PROGRAMS.get(format)?.name} compact at ${formatShort(+subject)} tokens`,
    harm:
      harms > 0 ? `${plural(harms, "more compaction")}, each losing detail` : "earlier compactions",
    ...(format === CODEX
      ? inCodex("model_auto_compact_token_limit", +subject)
      : inClaudeCode({ autoCompactWindow: +subject + HEADROOM_TOKENS })),
  }),
  "shell-limit": (grounds) => ({
    text: `Limit Claude Code's shell output to ${formatCount(LIMITS["shell-limit"])} characters`,
    harm: cuts(grounds),
    ...inClaudeCode({ bashOutputMaxChars: LIMITS["shell-limit"] }),
  }),
  "read-limit": (grounds) => ({
    text: `Limit Claude Code's file reads to ${formatCount(LIMITS["read-limit"])} tokens`,
    harm: cuts(grounds),
    ...inClaudeCode({
      env: { CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS: `${LIMITS["read-limit"]}` },
    }),
  }),
  "mcp-limit": (grounds) => ({
    text: `Limit Claude Code's MCP results to ${formatCount(LIMITS["mcp-limit"])} tokens`,
    harm: cuts(grounds),
    ...inClaudeCode({ env: { MAX_MCP_OUTPUT_TOKENS: `${LIMITS["mcp-limit"]}` } }),
  }),
  "result-limit": (grounds) => ({
    text: `Limit Codex's tool results to ${formatCount(LIMITS["result-limit"])} tokens`,
    harm: cuts(grounds),
    ...inCodex("tool_output_token_limit", LIMITS["result-limit"]),
  }),
  "cache-lifetime": lifetime("Claude Code's", "promptCacheTtl"),
  "sub-agent-cache-lifetime": lifetime("sub-agents'", "subagentPromptCacheTtl"),
  "unused-server": ({ subject, effects }) => ({
    text: `Turn off the MCP server ${subject} in ${plural(effects.length, "project")} that never called it`,
    harm: "its tools are no longer on offer there",
    ...inClaudeCode(
      { permissions: { deny: [`mcp__${subject}`] } },
      `.claude/settings.local.json in ${listOf(effects.map(({ project }) => project))}`,
    ),
  }),
  "unused-skill"(grounds) {
    const skills = subjectsOf(grounds);
    const overrides = skills.map((skill) => [skill, "user-invocable-only"] as const);
    return {
      text: `Stop listing ${plural(skills.length, "skill")} that the agent never called: ${someOf(skills)}`,
      harm: "they run only when you type their commands",
      ...inClaudeCode({ skillOverrides: Object.fromEntries(overrides) }),
    };
  },
  rereading: (grounds) => ({
    text: `Stop ${plural(grounds.chances, "repeated read")} of unchanged files: ${someOf([...new Set(subjectsOf(grounds).map(nameIn))])}`,
    harm: "none, but the saving holds only if the agent obeys",
    setting:
      "Do not read a file again if this conversation already shows it and it has not changed.",
    where: PROGRAMS.get(grounds.format)?.instructions ?? "the agent's instructions",
  }),
  "cache-aware"({ format, harms, chances }) {
    const program = PROGRAMS.get(format);
    return {
      text: `Run ${program?.name ?? "the agent"} through the proxy, with the cache-aware policy`,
      harm: `old results are trimmed, which leaves about ${formatCount(harms)} of ${plural(chances, "edit")} blind`,
      setting: `context-inspector proxy --policy cache-aware${program ? ` -- ${program.command}` : ""}`,
      where: "a terminal",
    };
  },
};

/** These give one piece of advice for all their subjects. */
const POOLED = new Set<Remedy>(["unused-skill", "rereading"]);

/**
 * The best first, each with the effects that it rests on. `usedIn` has the projects in which each
 * server and skill was called.
 */
export function advise(
  effects: Iterable<ProjectEffect>,
  usedIn: ReadonlyMap<string, ReadonlySet<string>>,
  totalCost: number,
): { advice: Advice; effects: readonly ProjectEffect[] }[] {
  const groups = new Map<string, Grounds>();
  for (const effect of effects) {
    const { format, remedy, subject, project } = effect;
    if (remedy === "unused-skill" && usedIn.has(subject)) continue;
    if (remedy === "unused-server" && usedIn.get(subject)?.has(project)) continue;
    const key = JSON.stringify([PROGRAMS.get(format)?.name, remedy, POOLED.has(remedy) || subject]);
    const group = groups.get(key);
    if (group) {
      addEffect(group, effect);
      group.effects.push(effect);
    } else groups.set(key, { ...effect, effects: [effect] });
  }
  const ranked = [...groups.values()]
    .filter(({ saving }) => saving > 0 && saving >= totalCost * LEAST_SHARE)
    .sort((a, b) => b.saving - a.saving);
  // A setting has one value, so only its best is given.
  const isBest = (grounds: Grounds) =>
    grounds.remedy === "unused-server" ||
    grounds ===
      ranked.find(({ format, remedy }) => format === grounds.format && remedy === grounds.remedy);
  return ranked.filter(isBest).map((grounds) => {
    const { text, ...rest } = WORDINGS[grounds.remedy](grounds);
    return { advice: { text, saving: grounds.saving, ...rest }, effects: grounds.effects };
  });
}
